#pragma once

#include <map>
#include <string>
#include <vector>

#include "shuffle/whereabouts.hpp"

namespace mr::detail {

/// Counts how many running attempts use each side file on each worker. The coordinator holds a lease on the copy in
/// the worker's host while the count is above zero. Does no I/O.
class SideReferences {
 public:
  /// Returns the contents that need a lease now.
  [[nodiscard]] std::vector<std::string> start(const AttemptId& attempt, WorkerId worker,
                                               const std::vector<std::string>& contents);
  /// For an attempt that has ended or is lost. Returns the contents whose lease can go; none if it is not running.
  [[nodiscard]] std::vector<std::string> end(const AttemptId& attempt);

  /// The attempts that hold references, and their workers.
  [[nodiscard]] std::vector<std::pair<AttemptId, WorkerId>> holders() const;

  struct Use {
    std::uint32_t attempts = 0;
    std::uint32_t most_attempts = 0;
    std::uint32_t workers = 0;
  };
  [[nodiscard]] Use use_of(const std::string& content) const {
    return uses_.contains(content) ? uses_.at(content) : Use{};
  }

 private:
  struct Held {
    WorkerId worker;
    std::vector<std::string> contents;
  };

  std::map<AttemptId, Held> held_;
  std::map<std::pair<WorkerId, std::string>, std::size_t> counts_;
  std::map<std::string, Use> uses_;
};

}  // namespace mr::detail
