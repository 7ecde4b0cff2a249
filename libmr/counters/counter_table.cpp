#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <mr/detail/counter_table.hpp>
#include <mr/detail/hash.hpp>

#include <deque>
#include <mutex>

namespace mr::detail {

class CounterNames {
 public:
  /// Returns how many there are, at least.
  std::size_t add(std::size_t hash) {
    const std::scoped_lock lock(mutex_);
    hashes_.insert(hash);
    return hashes_.size();
  }

 private:
  std::mutex mutex_;
  boost::unordered_flat_set<std::size_t> hashes_;
};

std::shared_ptr<CounterNames> make_counter_names() { return std::make_shared<CounterNames>(); }

struct CounterTable::Entries {
  struct Entry {
    std::string group;
    std::string name;
    std::int64_t value = 0;
  };
  using Names = std::pair<std::string_view, std::string_view>;
  struct Hash {
    std::size_t operator()(const Names& names) const { return hash_bytes(names.first) * 31 + hash_bytes(names.second); }
  };

  std::deque<Entry> all;  // Never moves them.
  boost::unordered_flat_map<Names, Entry*, Hash> by_names;
};

CounterTable::CounterTable(CounterNames* of_job) : entries_(std::make_unique<Entries>()), of_job_(of_job) {}
CounterTable::~CounterTable() = default;

CounterTable::Cached CounterTable::look_up(std::string_view group, std::string_view name) {
  auto found = entries_->by_names.find({group, name});
  if (found == entries_->by_names.end()) {
    if (!is_builtin_group(group))
      check_counter_count(of_job_ != nullptr ? of_job_->add(Entries::Hash()({group, name})) : entries_->all.size() + 1,
                          group);
    Entries::Entry& entry = entries_->all.emplace_back(Entries::Entry{std::string(group), std::string(name)});
    found = entries_->by_names.emplace(Entries::Names(entry.group, entry.name), &entry).first;
  }
  return {found->first.first, found->first.second, &found->second->value};
}

std::size_t CounterTable::size() const { return entries_->all.size(); }

void CounterTable::add_to(Counters& totals) const {
  for (const Entries::Entry& entry : entries_->all) totals.add(entry.group, entry.name, entry.value);
}

}  // namespace mr::detail
