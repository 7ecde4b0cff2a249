#include <boost/filesystem/operations.hpp>
#include <fmt/format.h>
#include <mr/session.hpp>

#include <fstream>

#include "built_job.hpp"
#include "coordinator.hpp"
#include "counters/summary.hpp"
#include "options/checked.hpp"
#include "worker_entry.hpp"

namespace mr {
namespace actors {
namespace {

using Inputs = std::vector<std::vector<InputFile>>;

Inputs list_inputs(const BuiltJob& job) {
  Inputs inputs;
  for (const Stage& stage : job.stages()) {
    const auto* text = std::get_if<TextSource>(&job.plan().nodes[stage.nodes.front()].work);
    inputs.push_back(text != nullptr ? list_input(text->patterns) : std::vector<InputFile>{});
  }
  return inputs;
}

std::deque<StagedOutput> stage_outputs(const Plan& plan, IfExists if_exists, const Inputs& inputs) {
  std::deque<StagedOutput> outputs;
  for (const std::string& directory : plan.outputs) {
    const std::string target = outputs.emplace_back(directory, if_exists, inputs).target().string() + "/";
    for (std::size_t i = 0; i + 1 < outputs.size(); ++i) {
      const std::string other = outputs[i].target().string() + "/";
      if (target.starts_with(other) || other.starts_with(target)) {
        throw Error(fmt::format("{}: this output overlaps the output {}.\nGive each its own directory.", directory,
                                plan.outputs[i]));
      }
    }
  }
  return outputs;
}

void check_not_an_input(const std::string& counters_file, const Inputs& inputs) {
  for (const std::vector<InputFile>& files : inputs) {
    for (const InputFile& file : files) {
      boost::system::error_code absent;
      if (file.is_stream || !boost::filesystem::equivalent(counters_file, file.path, absent)) continue;
      throw UsageError(fmt::format("--counters would overwrite the input {}.", file.name));
    }
  }
}

/// A closed or full stderr changes nothing about how a job ended.
void report(const std::string& text) { static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr)); }

void print_summary(const BuiltJob& job, const Result& result) {
  report(fmt::format("Wrote {} in {:.2f} s.\n{}", fmt::join(job.plan().outputs, ", "), result.elapsed.count(),
                     format_counters(result.counters, job.plan().display_names)));
  for (const std::string& name : job.config().unread()) report(fmt::format("Note: the job never read -D {}.\n", name));
}

}  // namespace
}  // namespace actors

struct Session::State {
  explicit State(Options given) : options(detail::checked(std::move(given))) {}

  /// Runs the job on the actors and returns its counters.
  Counters execute(const actors::BuiltJob& job) {
    using namespace actors;  // NOLINT(google-build-using-namespace)
    Inputs inputs = list_inputs(job);
    if (options.counters_file) check_not_an_input(*options.counters_file, inputs);
    const std::deque<StagedOutput> outputs =
        stage_outputs(job.plan(), options.overwrite ? IfExists::replace : IfExists::refuse, inputs);
    const std::vector<File> spools = spool_shared_streams(inputs, *options.scratch);
    Scheduler scheduler(job.plan(), job.stages(), inputs, {limits.slots, options.reducers, options.split_size});
    Workspace workspace{job.plan(), job.stages(), job.config(), limits, pool, Scratch(*options.scratch)};

    std::variant<Counters, Failure> ending;
    system.run([&](Self& self) {
      const Worker worker(self, workspace);
      ending = run_coordinator(self, scheduler, job.stages(), outputs, worker);
    });
    if (const auto* failure = std::get_if<Failure>(&ending)) {
      if (failure->kind == Failure::Kind::usage) throw UsageError(failure->message);
      throw Error(failure->message);
    }
    return std::get<Counters>(std::move(ending));
  }

  const Options options;
  const detail::MemoryLimits limits{*options.memory, *options.threads};
  detail::MemoryPool pool{limits.budget};
  std::mutex one_job;
  actors::ActorSystem system;
};

Session::Session(Options options) : state_(std::make_unique<State>(std::move(options))) {}
Session::~Session() = default;

Result Session::run(const std::function<void(Job&)>& job) {
  return build_and_run(nullptr, [&job](Job& plan, std::string_view /*arguments*/) { job(plan); }, {});
}

Result Session::build_and_run(detail::JobAddress function, detail::PlanBuilder builder, std::string arguments) try {
  const std::scoped_lock lock(state_->one_job);
  const auto start = std::chrono::steady_clock::now();
  const Options& options = state_->options;
  const actors::BuiltJob job(
      std::move(builder), {actors::registered_name(function), std::move(arguments), options.paths, options.settings});
  Result result{state_->execute(job)};
  result.elapsed = std::chrono::steady_clock::now() - start;
  if (options.counters_file) {
    std::ofstream out(*options.counters_file);
    if (!(out << result.counters.to_json() << '\n' << std::flush))
      detail::fail_io(*options.counters_file, "write the counters of the finished job");
  }
  if (!options.quiet) actors::print_summary(job, result);
  return result;
} catch (const boost::filesystem::filesystem_error& error) {
  throw Error(fmt::format("{}: {}.", error.path1().string(), error.code().message()));
}

int main(int argc, const char* const* argv, void (*job)(Job&)) {
  init(argc, argv, {{"main", job}});
  const std::string program = boost::filesystem::path(argv[0]).filename().string();
  try {
    Session(parse_command_line(argc, argv)).run(job);
    return 0;
  } catch (const UsageError& error) {
    actors::report(fmt::format("{0}: {1}\nSee {0} --help.\n", program, error.what()));
    return 2;
  } catch (const std::exception& error) {
    actors::report(fmt::format("{}: {}\n", program, error.what()));
    return 1;
  }
}

}  // namespace mr
