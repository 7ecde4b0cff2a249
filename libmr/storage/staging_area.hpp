#pragma once

#include <boost/filesystem/path.hpp>

#include <optional>

#include "storage/file.hpp"
#include "storage/interrupt.hpp"

namespace mr::detail {

/// A hidden directory that lasts as long as this object. Ctrl-C removes it too. If the process is killed, `sweep` on
/// the same host removes it.
class StagingArea {
 public:
  /// Errors are reported under `name`.
  StagingArea(const boost::filesystem::path& parent, const std::string& name);
  StagingArea(const StagingArea&) = delete;
  StagingArea& operator=(const StagingArea&) = delete;
  ~StagingArea();

  /// Removes the areas in `parent` whose owners are certainly gone, and puts back what any has left aside.
  static void sweep(const boost::filesystem::path& parent);

  [[nodiscard]] const boost::filesystem::path& path() const { return path_; }

  /// Lets other users write here if they could anyway, by replacing the area in its parent.
  void open_to_parents_writers() const;

  /// Moves an entry of the parent into the area. If its name is still free when the area goes, it is put back.
  void set_aside(const boost::filesystem::path& entry) const;

 private:
  void remove() const;

  boost::filesystem::path path_;
  std::optional<File> lock_;
  InterruptGuard guard_{[this] { remove(); }};
};

}  // namespace mr::detail
