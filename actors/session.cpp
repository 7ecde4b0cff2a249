#include <boost/filesystem/operations.hpp>
#include <fmt/format.h>
#include <mr/session.hpp>

#include <fstream>

#include "built_job.hpp"
#include "coordinator.hpp"
#include "counters/summary.hpp"
#include "options/checked.hpp"
#include "plan/explain.hpp"
#include "report.hpp"
#include "worker_entry.hpp"

namespace mr {

using namespace actors;  // NOLINT(google-build-using-namespace)

namespace {

void check_not_an_input(const std::string& counters_file, const std::vector<std::vector<InputFile>>& inputs) {
  for (const std::vector<InputFile>& files : inputs) {
    for (const InputFile& file : files) {
      boost::system::error_code absent;
      if (file.is_stream || !boost::filesystem::equivalent(counters_file, file.path, absent)) continue;
      throw UsageError(fmt::format("--counters would overwrite the input {}.", file.name));
    }
  }
}

std::vector<SideFileList> side_files_of(const Plan& plan, const Options& options) {
  std::vector<SideFileList> lists = plan.side_files;
  for (const std::string& list : options.files) lists.push_back({list, false});
  for (const std::string& list : options.archives) lists.push_back({list, true});
  return lists;
}

MemoryLimits limits_of(const Options& options) {
  MemoryLimits limits(*options.memory, *options.threads);
  if (options.shape.tiny_buffers) limits.use_tiny_buffers();
  return limits;
}

void print_summary(const BuiltJob& job, const Result& result) {
  report(fmt::format("Wrote {} in {:.2f} s.\n{}", fmt::join(job.plan().outputs, ", "), result.elapsed.count(),
                     format_counters(result.counters, job.plan().display_names)));
}

}  // namespace

struct Session::State {
  explicit State(Options given) : options(checked(std::move(given))) {}

  /// Runs the job on the actors and returns its counters.
  Counters execute(const BuiltJob& job) {
    const Plan& plan = job.plan();
    Sources sources(plan);
    if (options.explain) {
      report(explain(plan, broadcast_candidates(plan, sources.bytes, options.shape.join_strategy)), stdout);
      throw Explained();
    }
    SideLeases side_data(side_files_of(plan, options), *options.scratch, options.cache_size);
    std::vector<std::vector<InputFile>> inputs = sources.files;
    inputs.push_back(side_data.originals());
    if (options.counters_file) check_not_an_input(*options.counters_file, inputs);
    JobOutputs outputs(plan.outputs, options.overwrite ? IfExists::replace : IfExists::refuse, inputs);
    const std::vector<File> spools = spool_shared_streams(sources.files, *options.scratch);
    offer_cached_datasets(plan);

    Scheduler scheduler(plan, sources, options, limits);
    Workspace workspace{plan, {job.config(), side_data.paths(), options.shape.check_views}, limits, pool, scratch};
    system.run(
        [&](Self& self) { run_coordinator(self, scheduler, outputs, side_data, Worker(self, store, workspace)); });
    if (const std::optional<Failure>& failure = scheduler.failure()) {
      if (failure->kind == Failure::Kind::usage) throw UsageError(failure->message);
      throw Error(failure->message);
    }
    Counters totals = scheduler.totals();
    fill_handles(plan, scheduler);
    outputs.publish();
    for (const Shuffle& shuffle : plan.shuffles) {
      if (shuffle.kept) shuffle.kept->ready = true;
    }
    return totals;
  }

  void offer_cached_datasets(const Plan& plan) {
    store.clear([](std::uint64_t dataset) { return KeptShuffle::find(dataset) != nullptr; });
    for (ShuffleId id = 0; id < plan.shuffles.size(); ++id) {
      if (plan.shuffles[id].earlier && !store.offer(plan.shuffles[id].earlier->id, id))
        throw Error("a cached dataset can be read only in the session that made it.");
    }
  }

  void fill_handles(const Plan& plan, const Scheduler& scheduler) {
    for (ShuffleId id = 0; id < plan.shuffles.size(); ++id) {
      KeptShuffle* const kept = plan.shuffles[id].kept.get();
      if (kept == nullptr) continue;
      kept->partitions = scheduler.partitions_of(id);
      kept->size = scheduler.size_of(id);
      if (kept->where == KeptShuffle::Where::workers) {
        store.keep(id, kept->id);
      } else {
        kept->records = store.records_of(id);
      }
    }
  }

  const Options options;
  const Config config{options.settings};
  const MemoryLimits limits = limits_of(options);
  MemoryPool pool{limits.budget};
  Scratch scratch{*options.scratch};
  RunStore store{limits, pool, scratch};
  std::mutex one_job;

  bool any_summary = false;
  ActorSystem system;
};

Session::Session(Options options) : state_(std::make_unique<State>(std::move(options))) {}

Session::~Session() {
  if (!state_->any_summary) return;
  for (const std::string& name : state_->config.unread())
    report(fmt::format("Note: the job never read -D {}.\n", name));
}

Result Session::build_and_run(JobAddress function, PlanBuilder builder, std::string arguments) try {
  const std::scoped_lock lock(state_->one_job);
  const auto start = std::chrono::steady_clock::now();
  const Options& options = state_->options;
  const BuiltJob job(std::move(builder),
                     {registered_name(function), std::move(arguments), options.paths, options.settings},
                     state_->config);
  Result result{state_->execute(job)};
  result.elapsed = std::chrono::steady_clock::now() - start;
  if (options.counters_file) {
    std::ofstream out(*options.counters_file);
    if (!(out << result.counters.to_json() << '\n' << std::flush))
      fail_io(*options.counters_file, "write the counters of the finished job");
  }
  // A job that writes no files is a step of a driver program, which speaks for itself.
  if (!options.quiet && !job.plan().outputs.empty()) {
    print_summary(job, result);
    state_->any_summary = true;
  }
  return result;
} catch (const boost::filesystem::filesystem_error& error) {
  throw Error(fmt::format("{}: {}.", error.path1().string(), error.code().message()));
}

const Config& Session::config() const { return state_->config; }

}  // namespace mr
