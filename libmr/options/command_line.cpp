#include <boost/filesystem/path.hpp>
#include <fmt/core.h>
#include <mr/error.hpp>
#include <mr/options.hpp>

#include "options/option_adders.hpp"

namespace mr {
namespace {

struct JobFormatter : CLI::Formatter {
  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return fmt::format("Usage: {} [OPTIONS] INPUT... OUTPUT\n", name);
  }
};

std::vector<std::string> paths_among(std::vector<std::string> arguments) {
  const auto end_of_options = std::find(arguments.begin(), arguments.end(), "--");
  for (auto argument = arguments.begin(); argument != end_of_options; ++argument) {
    if (argument->starts_with('-')) throw UsageError(fmt::format("there is no option {}.", *argument));
  }
  if (end_of_options != arguments.end()) arguments.erase(end_of_options);
  return arguments;
}

}  // namespace

std::string_view version() { return MR_VERSION; }

Options parse_command_line(int argc, const char* const* argv) {
  Options options;
  std::vector<std::string> settings;
  CLI::App app("Reads each INPUT (a file, directory, glob or comma list) and writes the new directory OUTPUT.",
               boost::filesystem::path(argv[0]).filename().string());
  detail::add_count(app, "--threads", options.threads,
                    "Tasks to run at once in each worker (default: its share of the cores)");
  detail::add_size(app, "--memory", options.memory,
                   "Each worker's budget, such as 256M (default: its share of half the memory)");
  app.add_option("--scratch", options.scratch, "Where to spill (default: $TMPDIR, or /tmp)")->type_name("DIR");
  detail::add_count(app, "--reducers", options.reducers,
                    "Partitions of each shuffle (default: by the size of the data)");
  detail::add_size(app, "--split-size", options.split_size,
                   "Input for each map task (default: by the size of the data)");
  detail::add_list(app, "-D", settings, "NAME=VALUE", "A setting of the job; may be repeated");
  app.add_option("--encoding", options.encoding, "Of text input that is not UTF-8, as `iconv -l` names it")
      ->type_name("NAME");
  app.add_option_function<std::string>(
         "--compress", [&](const std::string& name) { options.compress = compression_named(name); },
         "Compress the output: gzip, bzip2, zstd, lz4, snappy, deflate or xz")
      ->type_name("CODEC");
  detail::add_count(app, "--max-bad-records", options.max_bad_records,
                    "Skip up to so many, and list them in OUTPUT/_rejects");
  detail::add_list(app, "--files", options.files, "PATH[#NAME],...", "Side data for the tasks");
  detail::add_list(app, "--archives", options.archives, "PATH[#NAME],...",
                   "The same, unpacked: zip, jar, tar or tar.gz");
  detail::add_size(app, "--cache-size", options.cache_size, "Side data to keep between jobs (default: 10G)");
  detail::add_count(app, "--workers", options.workers, "Run on that many worker processes of this host");
  detail::add_list(app, "--nodes", options.nodes, "HOST:PORT,...", "Run on these `mr node` daemons");
  app.add_flag("--slurm", options.slurm, "Run on the nodes of this Slurm allocation");
  app.add_option("--credentials", options.credentials, "For --nodes: what `mr cluster init` made")->type_name("DIR");
  detail::add_list(app, "--libs", options.libs, "PATH,...", "Shared libraries that the nodes lack");
  detail::add_seconds(app, "--peer-timeout", options.peer_timeout,
                      "Give up a worker or node that is silent (default: 8)");
  detail::add_seconds(app, "--task-timeout", options.task_timeout,
                      "End a worker whose task makes no progress (default: 600)");
  app.add_flag_callback(
      "--no-speculation", [&] { options.speculate = false; }, "Give a task that lags no second attempt");
  app.add_flag("--explain", options.explain, "Print the stages and shuffles, and run nothing");
  app.add_flag("--overwrite", options.overwrite, "Replace an earlier job's output, once the new one is complete");
  app.add_option("--counters", options.counters_file, "Write the counters as JSON")->type_name("FILE");
  app.add_option("--name", options.name, "What `mr job list` calls the job")->type_name("NAME");
  app.add_flag_callback(
      "--no-history", [&] { options.history = false; }, "Keep no record of the job");
  app.add_flag("--quiet", options.quiet, "Print no progress and no summary");
  detail::add_version(app);
  // The paths are taken as they come: a positional option would read a glob such as [ab]*[cd] as a list.
  app.allow_extras();
  app.formatter(std::make_shared<JobFormatter>());
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::exit(app.exit(request));  // NOLINT(concurrency-mt-unsafe): no thread has started
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  options.paths = paths_among(app.remaining());
  for (const std::string& setting : settings) {
    auto [name, value] = detail::name_and_value("-D", setting);
    options.settings[name] = std::move(value);
  }
  return options;
}

}  // namespace mr
