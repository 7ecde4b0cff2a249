#include <mr/error.hpp>
#include <mr/handles.hpp>

#include <map>
#include <mutex>

#include "encoding/random_token.hpp"

namespace mr::detail {
namespace {

/// Handles travel in job arguments as numbers.
struct Registry {
  std::mutex mutex;
  std::map<std::uint64_t, std::weak_ptr<KeptShuffle>> by_id;
  /// Ids differ between processes, and by their top bit from the keys of other shuffles.
  std::uint64_t last_id = std::uint64_t{1} << 63 | std::uint64_t{random_bits()} << 30;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

}  // namespace

std::shared_ptr<KeptShuffle> KeptShuffle::make(Where where) {
  const std::scoped_lock lock(registry().mutex);
  std::erase_if(registry().by_id, [](const auto& entry) { return entry.second.expired(); });
  auto kept = std::make_shared<KeptShuffle>(KeptShuffle{++registry().last_id, where});
  registry().by_id[kept->id] = kept;
  return kept;
}

std::shared_ptr<KeptShuffle> KeptShuffle::find(std::uint64_t id) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().by_id.find(id);
  return found == registry().by_id.end() ? nullptr : found->second.lock();
}

std::shared_ptr<KeptShuffle> KeptShuffle::find(const Summary& summary) {
  if (std::shared_ptr<KeptShuffle> kept = find(summary.id)) return kept;
  return std::make_shared<KeptShuffle>(
      KeptShuffle{summary.id, Where::workers, summary.ready, summary.partitions, summary.size});
}

void KeptShuffle::check_ready() const {
  if (!ready)
    throw Error(
        "what a job collects or caches is there only once that job has succeeded.\nUse it after Session::run, or in a "
        "later job.");
}

}  // namespace mr::detail
