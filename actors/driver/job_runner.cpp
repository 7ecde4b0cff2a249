#include "driver/job_runner.hpp"

#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>

#include "driver/coordinator.hpp"
#include "plan/explain.hpp"
#include "process/console.hpp"
#include "storage/interrupt.hpp"

namespace mr::actors {
namespace {

/// Refuses now what would fail, or do harm, at the job's end.
void check_counters_file(const std::string& path, const JobInputs& inputs, const std::vector<std::string>& outputs) {
  namespace fs = boost::filesystem;
  boost::system::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (fs::exists(status) && !fs::is_regular_file(status)) return;
  for (const InputList* files : fs::exists(status) ? inputs : JobInputs()) {
    for (const InputFile& file : *files) {
      if (!file.is_stream && fs::equivalent(path, file.path, absent))
        throw UsageError(fmt::format("--counters would overwrite the input {}.", file.name));
    }
  }
  for (const std::string& output : outputs) {
    const fs::path directory = fs::canonical(output, absent);
    if (!absent && fs::weakly_canonical(fs::absolute(path), absent).string().starts_with(directory.string() + "/"))
      throw UsageError(fmt::format("--counters {} lies in the output {}, which the job replaces.", path, output));
  }
  static_cast<void>(File(path, O_WRONLY | O_CREAT, "--counters " + path));
  if (!fs::exists(status)) fs::remove(fs::canonical(path));
}

void write_counters(const std::string& path, const Counters& counters) {
  std::ofstream out(path);
  if (!(out << counters.to_json() << '\n' << std::flush)) fail_io(path, "write the counters");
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
    const std::vector<std::string> workspaces = outputs.workspaces();
    const auto shared = std::ranges::find_if_not(workspaces, is_in_s3);
    if (shared == workspaces.end())
      throw Error(
          "nodes cannot read a pipe in a job that writes to no shared directory.\nSave it as a file that all hosts "
          "share.");
    const std::string path = fmt::format("{}/pipe-{}", *shared, count++);
    return Spool{File(path, O_WRONLY | O_CREAT | O_EXCL, path), path};
  };
}

/// Adds what a worker needs beside the plan.
JobSpec completed(JobSpec spec, const Plan& plan, const Sources& sources,
                  const std::map<std::string, SideFile>& side_files, const JobOutputs& outputs) {
  for (const auto& [name, file] : side_files) spec.side_files[name] = file.content;
  boost::system::error_code removed;
  spec.directory = boost::filesystem::current_path(removed).string();
  for (const InputList& files : sources.files) {
    if (!files.empty()) spec.inputs.push_back(files[0]);
  }
  const std::vector<std::string> workspaces = outputs.workspaces();
  for (OutputId output = 0; output < workspaces.size(); ++output)
    spec.workspaces[plan.outputs[output]] = workspaces[output];
  return spec;
}

}  // namespace

Counters JobRunner::run(const BuiltJob& job, JobMonitor& monitor) {
  const Plan& plan = job.plan();
  Sources sources = checking_paths([&] { return Sources(plan, options_.encoding); });
  if (options_.explain) {
    report(explain(plan, broadcast_candidates(plan, sources.bytes, options_.shape.join_strategy)), stdout);
    throw Explained();
  }
  if (options_.is_distributed() && job.spec().name.empty())
    throw UsageError("a worker could not find this job.\nMake it a function, and pass that to mr::init or mr::main.");
  std::list<Spool> downloads;
  const std::map<std::string, SideFile> side_files =
      resolve_side_files(side_files_of(plan, options_),
                         [&]() -> const Spool& { return downloads.emplace_back(spool_in(*options_.scratch)()); });
  InputList side_inputs;
  for (const auto& [name, file] : side_files) side_inputs.push_back({file.origin, file.path});
  JobInputs inputs{&side_inputs};
  for (const InputList& files : sources.files) inputs.push_back(&files);
  if (options_.counters_file) check_counters_file(*options_.counters_file, inputs, plan.outputs);
  JobOutputs outputs = checking_paths(
      [&] { return JobOutputs(plan.outputs, options_.overwrite ? IfExists::replace : IfExists::refuse, inputs); });
  if (options_.is_on_nodes()) outputs.open_to_parents_writers();
  const std::vector<Spool> spools =
      prepare_inputs(sources.files, options_.is_distributed() ? Readers::other_processes : Readers::this_process,
                     options_.is_on_nodes() ? spool_beside(outputs) : spool_in(*options_.scratch), monitor.pulse);
  sources.count_lines(plan);
  JobSpec spec = completed(job.spec(), plan, sources, side_files, outputs);
  spec.number = ++jobs_run_;
  spec.id = monitor.id();
  if (options_.is_distributed()) spec.s3_account = s3::account_for_workers();
  spec.check_views = options_.shape.check_views;
  spec.compression = options_.compress;
  spec.max_bad_records = options_.max_bad_records;

  running_ = &job;
  Counters totals = run_coordinator(cluster_, {job, spec, sources, side_files, outputs, monitor}, options_);
  outputs.seal();
  // Nothing may fail once the outputs are published.
  if (options_.counters_file) write_counters(*options_.counters_file, totals);
  {
    const auto no_interrupt = InterruptGuard::postpone();
    if (monitor.is_cancelled()) throw Cancelled();
    outputs.publish();
    monitor.end(JobState::succeeded);
  }
  for (const Shuffle& shuffle : plan.shuffles) {
    if (shuffle.kept) shuffle.kept->ready = true;
  }
  return totals;
}

}  // namespace mr::actors
