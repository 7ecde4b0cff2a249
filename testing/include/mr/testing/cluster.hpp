/// Jobs on real worker processes, with faults.
#pragma once

#include <mr/testing.hpp>

namespace mr::testing {

/// The first call of a test program that uses a LocalCluster, whose workers are that same program. The `main` of
/// mr::testing_main makes it. `jobs` are for tests that drive a Session themselves.
void init(int argc, const char* const* argv, std::vector<NamedJob> jobs = {});

struct LocalCluster {
  std::uint32_t workers = 3;
  std::vector<Fault> faults{};

  /// `base` with these workers and faults. Unless it says otherwise, there is one thread in each worker, and enough
  /// splits and reducers for all. Timeouts are short, so that a freeze or a hang takes about a second.
  [[nodiscard]] Options options(Options base = {}) const;

  /// As testing::run, for a function or a lambda without captures.
  Outcome run(void (*job)(Job&), const Given& given = {}, Options base = {}) const;  // NOLINT(modernize-use-nodiscard)
};

}  // namespace mr::testing
