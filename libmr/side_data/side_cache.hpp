#pragma once

#include <boost/filesystem/path.hpp>

#include "side_data/side_files.hpp"

namespace mr::detail {

/// A host's copies of side files, by content. All of a user's jobs share it, also from other processes.
class SideCache {
 public:
  /// Creates a directory that only this user can enter, in `scratch`.
  SideCache(const std::string& scratch, std::uint64_t size_limit);

  /// Where a copy is while it is leased. Here and below, throws Error if `content` is not of its form.
  [[nodiscard]] static std::string path_of(const std::string& scratch, const std::string& content);

  /// Makes sure of a copy, which nobody evicts while the result is open. Throws Error if `source` has other content,
  /// and StorageError if the disk is full.
  [[nodiscard]] File lease(const SideFile& file, const std::string& source) const;
  /// The same if there is a copy already.
  [[nodiscard]] std::optional<File> lease_cached(const std::string& content) const;

  /// Removes copies without a lease, least recently used first, until the rest are within the limit.
  void evict() const;

 private:
  [[nodiscard]] bool is_full() const;
  [[noreturn]] void fail_full() const;
  void fill(const SideFile& file, const std::string& source, const boost::filesystem::path& entry) const;

  boost::filesystem::path root_;
  std::uint64_t size_limit_;
};

}  // namespace mr::detail
