#include "side_data/side_leases.hpp"

namespace mr::detail {

SideLeases::SideLeases(const std::vector<SideFileList>& lists, const std::string& scratch, std::uint64_t cache_size)
    : by_name_(resolve_side_files(lists)) {
  for (const auto& [name, file] : by_name_) {
    if (by_content_.try_emplace(file.content, file).second) contents_.push_back(file.content);
  }
  if (!by_name_.empty()) cache_.emplace(scratch, cache_size);
}

Settings SideLeases::paths() const {
  Settings paths;
  for (const auto& [name, file] : by_name_) paths[name] = cache_->path_of(file.content);
  return paths;
}

std::vector<InputFile> SideLeases::originals() const {
  std::vector<InputFile> files;
  for (const auto& [name, file] : by_name_) files.push_back({file.path, file.path});
  return files;
}

void SideLeases::start(const AttemptId& attempt) {
  constexpr SideReferences::HostId kThisHost = 0;
  for (const auto& [host, content] : references_.start(attempt, kThisHost, contents_))
    leases_.emplace(content, cache_->lease(by_content_.at(content)));
}

void SideLeases::end(const AttemptId& attempt) {
  const std::vector<SideReferences::Copy> unused = references_.end(attempt);
  for (const auto& [host, content] : unused) leases_.erase(content);
  try {
    if (!unused.empty()) cache_->evict();
  } catch (const std::exception&) {
    // A cache that cannot be trimmed now is no reason to fail a job, and the next one tries again.
  }
}

}  // namespace mr::detail
