#include "side_data/side_leases.hpp"

namespace mr::detail {

SideLeases::~SideLeases() {
  if (leases_.empty()) return;
  leases_.clear();
  trim();
}

void SideLeases::lease(const SideFile& file, const std::string& source) {
  leases_.emplace(file.content, cache().lease(file, source));
}

bool SideLeases::lease_cached(const std::string& content) {
  std::optional<File> lease = cache().lease_cached(content);
  if (!lease) return false;
  leases_.emplace(content, *std::move(lease));
  return true;
}

void SideLeases::release(const std::vector<std::string>& contents) {
  for (const std::string& content : contents) leases_.extract(content);
  trim();
}

const SideCache& SideLeases::cache() { return cache_ ? *cache_ : cache_.emplace(scratch_, cache_size_); }

void SideLeases::trim() {
  try {
    if (cache_) cache_->evict();
  } catch (const std::exception&) {
    // A cache that cannot be trimmed now is no reason to fail a job, and the next one tries again.
  }
}

}  // namespace mr::detail
