#include <boost/unordered/unordered_flat_map.hpp>
#include <mr/detail/counter_table.hpp>
#include <mr/detail/hash.hpp>

#include <deque>

namespace mr::detail {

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

CounterTable::CounterTable() : entries_(std::make_unique<Entries>()) {}
CounterTable::~CounterTable() = default;

CounterTable::Cached CounterTable::look_up(std::string_view group, std::string_view name) {
  auto found = entries_->by_names.find({group, name});
  if (found == entries_->by_names.end()) {
    check_counter_count(entries_->all.size() + 1, group);
    Entries::Entry& entry = entries_->all.emplace_back(Entries::Entry{std::string(group), std::string(name)});
    found = entries_->by_names.emplace(Entries::Names(entry.group, entry.name), &entry).first;
  }
  return {found->first.first, found->first.second, &found->second->value};
}

void CounterTable::add_to(Counters& totals) const {
  for (const Entries::Entry& entry : entries_->all) totals.add(entry.group, entry.name, entry.value);
}

}  // namespace mr::detail
