#pragma once

#include "schedule/side_references.hpp"
#include "side_data/side_cache.hpp"
#include "storage/input_files.hpp"

namespace mr::detail {

/// Keeps a job's side data in this host's cache while any of its attempts is running.
class SideLeases {
 public:
  SideLeases(const std::vector<SideFileList>& lists, const std::string& scratch, std::uint64_t cache_size);

  /// Where each file is while it is leased, by name.
  [[nodiscard]] Settings paths() const;

  /// The files as the user named them.
  [[nodiscard]] std::vector<InputFile> originals() const;

  /// Throws Error if a copy cannot be made; `end` is due even then.
  void start(const AttemptId& attempt);
  void end(const AttemptId& attempt);

 private:
  std::map<std::string, SideFile> by_name_;
  std::map<std::string, SideFile> by_content_;
  std::vector<std::string> contents_;
  std::optional<SideCache> cache_;  ///< Only if there is side data.
  SideReferences references_;
  std::map<std::string, File> leases_;
};

}  // namespace mr::detail
