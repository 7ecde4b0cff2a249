#pragma once

#include <mr/detail/task.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace mr::detail {

/// Counts how many running attempts use each side file on each host. The coordinator holds a lease on the host's
/// copy while the count is above zero. Does no I/O.
class SideReferences {
 public:
  using HostId = std::uint32_t;
  /// A host, and the name of a file's content in its cache.
  using Copy = std::pair<HostId, std::string>;

  /// Returns the copies that need a lease now.
  [[nodiscard]] std::vector<Copy> start(const AttemptId& attempt, HostId host,
                                        const std::vector<std::string>& contents);
  /// For an attempt that has ended or is lost. Returns the copies whose lease can go; none if it is not running.
  [[nodiscard]] std::vector<Copy> end(const AttemptId& attempt);

  [[nodiscard]] std::size_t count(const Copy& copy) const { return counts_.contains(copy) ? counts_.at(copy) : 0; }

 private:
  std::map<AttemptId, std::vector<Copy>> held_;
  std::map<Copy, std::size_t> counts_;
};

}  // namespace mr::detail
