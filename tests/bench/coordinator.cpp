// The time and memory that the scheduler, with its simulated workers, takes for ever more tasks on 1,000 workers.
#include <fmt/core.h>
#include <sys/resource.h>

#include "simulation/simulation.hpp"

int main() try {
  fmt::print("{:>8} {:>9} {:>7} {:>8} {:>12} {:>9}\n", "tasks", "attempts", "losses", "seconds", "us/attempt",
             "peak MiB");
  for (const std::uint32_t tasks : {12'500U, 25'000U, 50'000U, 100'000U, 200'000U}) {
    const auto start = std::chrono::steady_clock::now();
    const mr::Counters counters = mr::test::simulate(mr::test::large_scenario(1000, tasks));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    const std::int64_t attempts =
        counters.get(mr::Builtin::TOTAL_LAUNCHED_MAPS) + counters.get(mr::Builtin::TOTAL_LAUNCHED_REDUCES);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("{:>8} {:>9} {:>7} {:>8.2f} {:>12.1f} {:>9}\n", tasks, attempts, counters.get(mr::Builtin::LOST_WORKERS),
               time.count(), 1e6 * time.count() / static_cast<double>(attempts), usage.ru_maxrss >> 10);
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
