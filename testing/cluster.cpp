#include <dlfcn.h>
#include <mr/testing/cluster.hpp>

#include "run_in_session.hpp"

namespace mr::testing {
namespace {

/// A worker is the same executable, so a function lies at the same distance from this one there.
void job_at(Job& job, std::uintptr_t distance) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  reinterpret_cast<void (*)(Job&)>(reinterpret_cast<std::uintptr_t>(&job_at) + distance)(job);
}

template <class Function>
std::uintptr_t module_of(Function* function) {
  Dl_info info{};
  dladdr(reinterpret_cast<const char*>(function), &info);
  return reinterpret_cast<std::uintptr_t>(info.dli_fbase);
}

}  // namespace

void init(int argc, const char* const* argv, std::vector<NamedJob> jobs) {
  jobs.emplace_back("under test", job_at);
  mr::init(argc, argv, std::move(jobs));
}

Options LocalCluster::options(Options base) const {
  const Options defaults;
  const auto has = [this](Fault::Kind kind) { return std::ranges::count(faults, kind, &Fault::kind) != 0; };
  base.workers = workers;
  base.shape.faults = faults;
  if (!base.threads) base.threads = 1;
  if (!base.reducers) base.reducers = workers;
  if (base.peer_timeout == defaults.peer_timeout && has(Fault::Kind::freeze))
    base.peer_timeout = std::chrono::seconds(1);
  if (base.task_timeout == defaults.task_timeout && has(Fault::Kind::hang)) base.task_timeout = std::chrono::seconds(1);
  return base;
}

Outcome LocalCluster::run(void (*job)(Job&), const Given& given, Options base) const {
  if (module_of(job) != module_of(&job_at))
    throw UsageError("a worker could not find a job in a shared library.\nCall it from a lambda in the test.");
  if (!base.split_size) base.split_size = 1 + input_bytes(given) / (2 * std::max(workers, 1U));
  const std::uintptr_t distance = reinterpret_cast<std::uintptr_t>(job) - reinterpret_cast<std::uintptr_t>(&job_at);
  return run_in_session(given, options(std::move(base)),
                        [&](Session& session) { return session.run(job_at, distance); });
}

}  // namespace mr::testing
