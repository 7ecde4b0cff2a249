#include "task/open_folders.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <mr/detail/hash.hpp>

#include <deque>

namespace mr::detail {
namespace {

class FirstFolders final : public OpenFolders {
 public:
  FirstFolders(const OutputPart& part, std::size_t most_files, std::size_t memory_share,
               std::unique_ptr<LocalSort> backlog)
      : part_(part), most_files_(most_files), memory_share_(memory_share), backlog_(std::move(backlog)) {}

  std::optional<std::size_t> number_of(std::string_view folder) override {
    if (const auto found = numbers_.find(folder); found != numbers_.end()) return found->second;
    if (!names_.empty() && (names_.size() >= most_files_ || part_.writers_memory >= memory_share_)) return std::nullopt;
    numbers_.emplace(names_.emplace_back(folder), numbers_.size());
    return numbers_.size() - 1;
  }

  BatchWriter& backlog() override { return *backlog_; }
  RecordStream* sorted_backlog() override { return backlog_->finish(); }

 private:
  struct Hash {
    std::size_t operator()(std::string_view name) const { return hash_bytes(name); }
  };

  const OutputPart& part_;
  std::size_t most_files_;
  std::size_t memory_share_;
  std::unique_ptr<LocalSort> backlog_;
  std::deque<std::string> names_;
  boost::unordered_flat_map<std::string_view, std::size_t, Hash> numbers_;
};

}  // namespace

std::unique_ptr<OpenFolders> make_open_folders(const OutputPart& part, std::size_t most_files, std::size_t memory_share,
                                               std::unique_ptr<LocalSort> backlog) {
  return std::make_unique<FirstFolders>(part, most_files, memory_share, std::move(backlog));
}

}  // namespace mr::detail
