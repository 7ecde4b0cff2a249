#pragma once

#include <thread>

#include "storage/file.hpp"

namespace mr::actors {

/// Passes on what a child writes to its stderr, and keeps the end of it.
class StderrRelay {
 public:
  void start(detail::File pipe);
  /// For when the child has ended. Returns its last lines.
  std::string finish();

 private:
  void pass_on(const std::stop_token& stop, const detail::File& pipe);

  std::string tail_;  ///< The thread's, until that is joined.
  std::jthread thread_;
};

}  // namespace mr::actors
