#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <mr/session.hpp>
#include <unistd.h>

#include <fstream>

#include "counters/summary.hpp"
#include "driver/coordinator.hpp"
#include "options/checked.hpp"
#include "plan/explain.hpp"
#include "report.hpp"
#include "worker/worker_entry.hpp"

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

template <class Make>
auto checking_paths(Make make) try {
  return make();
} catch (const UsageError&) {
  throw;
} catch (const Error& error) {
  throw PathError(error.what());
}

std::vector<SideFileList> side_files_of(const Plan& plan, const Options& options) {
  std::vector<SideFileList> lists = plan.side_files;
  for (const std::string& list : options.files) lists.push_back({list, false});
  for (const std::string& list : options.archives) lists.push_back({list, true});
  return lists;
}

/// Nodes can read a pipe only as a copy on shared storage, where the output is known to be.
MakeSpool spool_beside(const JobOutputs& outputs) {
  return [&outputs, count = 0]() mutable {
    if (outputs.workspaces().empty())
      throw Error("nodes cannot read a pipe in a job that writes no output.\nSave it as a file that all hosts share.");
    const std::string path = fmt::format("{}/pipe-{}", outputs.workspaces().front(), count++);
    return Spool{File(path, O_WRONLY | O_CREAT | O_EXCL, path), path};
  };
}

/// Adds what a worker needs beside the plan.
JobSpec completed(JobSpec spec, const Plan& plan, const Sources& sources,
                  const std::map<std::string, SideFile>& side_files, const JobOutputs& outputs) {
  for (const auto& [name, file] : side_files) spec.side_files[name] = file.content;
  boost::system::error_code removed;
  spec.directory = boost::filesystem::current_path(removed).string();
  for (const std::vector<InputFile>& files : sources.files) {
    if (!files.empty()) spec.inputs.push_back(files.front());
  }
  const std::vector<std::string> workspaces = outputs.workspaces();
  for (OutputId output = 0; output < workspaces.size(); ++output)
    spec.workspaces[plan.outputs[output]] = workspaces[output];
  return spec;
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
    Sources sources = checking_paths([&] { return Sources(plan, options.encoding); });
    if (options.explain) {
      report(explain(plan, broadcast_candidates(plan, sources.bytes, options.shape.join_strategy)), stdout);
      throw Explained();
    }
    if (options.is_distributed() && job.spec().name.empty())
      throw UsageError("a worker could not find this job.\nMake it a function, and pass that to mr::init or mr::main.");
    const std::map<std::string, SideFile> side_files = resolve_side_files(side_files_of(plan, options));
    std::vector<std::vector<InputFile>> inputs = sources.files;
    for (const auto& [name, file] : side_files) inputs.push_back({{file.path, file.path}});
    if (options.counters_file) check_not_an_input(*options.counters_file, inputs);
    JobOutputs outputs = checking_paths(
        [&] { return JobOutputs(plan.outputs, options.overwrite ? IfExists::replace : IfExists::refuse, inputs); });
    if (!options.nodes.empty()) outputs.open_to_parents_writers();
    const std::vector<Spool> spools =
        prepare_inputs(sources.files, options.is_distributed() ? Readers::other_processes : Readers::this_process,
                       options.nodes.empty() ? spool_in(*options.scratch) : spool_beside(outputs));
    sources.count_lines(plan);
    JobSpec spec = completed(job.spec(), plan, sources, side_files, outputs);
    spec.number = ++jobs_run;
    spec.id = std::to_string(getpid());
    spec.check_views = options.shape.check_views;
    spec.compression = options.compress;
    spec.max_bad_records = options.max_bad_records;

    running = &job;
    Counters totals = run_coordinator(cluster, {job, spec, sources, side_files, outputs}, options);
    outputs.publish();
    for (const Shuffle& shuffle : plan.shuffles) {
      if (shuffle.kept) shuffle.kept->ready = true;
    }
    return totals;
  }

  const Options options;
  const Config config{options.settings};
  std::mutex one_job;
  std::uint32_t jobs_run = 0;
  const BuiltJob* running = nullptr;  ///< A worker in this process shares the driver's plan, and never owns it.
  bool any_summary = false;
  Cluster cluster{options, [this](const JobSpec& /*spec*/) {
                    return std::shared_ptr<const BuiltJob>(std::shared_ptr<int>(), running);
                  }};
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
  if (const std::int64_t skipped = result.counters.get(Builtin::MAP_SKIPPED_RECORDS); skipped != 0 && !options.quiet)
    report(fmt::format("Note: skipped {} bad records, which are listed in {}/{}.\n", skipped,
                       job.plan().outputs.front(), kRejectsFolder));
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
