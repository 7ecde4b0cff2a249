#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <boost/filesystem/path.hpp>
#include <fmt/core.h>
#include <mr/error.hpp>
#include <mr/options.hpp>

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

Options parse_command_line(int argc, const char* const* argv) {
  Options options;
  std::vector<std::string> settings;
  CLI::App app("Reads each INPUT (a file, directory, glob or comma list) and writes the new directory OUTPUT.",
               boost::filesystem::path(argv[0]).filename().string());
  // CLI11 would read 010 as octal.
  const auto decimal = [](std::string text) {
    while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.erase(0, 1);
    return text;
  };
  const auto add_count = [&](const char* name, auto& value, const char* help) {
    app.add_option(name, value, help)->transform(decimal)->type_name("N");
  };
  const auto add_size = [&](const char* name, auto& value, const char* help) {
    app.add_option(name, value, help)
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
        ->transform(decimal)
        ->type_name("SIZE");
  };
  add_count("--threads", options.threads, "Tasks to run at once (default: the cores that it may use)");
  add_size("--memory", options.memory, "The engine's budget, such as 256M (default: half of the memory)");
  app.add_option("--scratch", options.scratch, "Where to spill (default: $TMPDIR, or /tmp)")->type_name("DIR");
  add_count("--reducers", options.reducers, "Partitions of each shuffle (default: by the size of the data)");
  add_size("--split-size", options.split_size, "Input for each map task (default: by the size of the data)");
  app.add_option("-D", settings, "A setting of the job; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE");
  app.add_option("--files", options.files, "Side data for the tasks")
      ->allow_extra_args(false)
      ->type_name("PATH[#NAME],...");
  app.add_option("--archives", options.archives, "The same, unpacked: zip, jar, tar or tar.gz")
      ->allow_extra_args(false)
      ->type_name("PATH[#NAME],...");
  add_size("--cache-size", options.cache_size, "Side data to keep between jobs (default: 10G)");
  app.add_flag("--explain", options.explain, "Print the stages and shuffles, and run nothing");
  app.add_flag("--overwrite", options.overwrite, "Replace an earlier job's output, once the new one is complete");
  app.add_option("--counters", options.counters_file, "Write the counters as JSON")->type_name("FILE");
  app.add_flag("--quiet", options.quiet, "Print no summary");
  // The paths are taken as they come: a positional option would read a glob such as [ab]*[cd] as a list.
  app.allow_extras();
  app.formatter(std::make_shared<JobFormatter>());
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    std::exit(0);  // NOLINT(concurrency-mt-unsafe): no thread has started
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  options.paths = paths_among(app.remaining());
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos || equals == 0)
      throw UsageError(fmt::format("-D {} is not of the form NAME=VALUE.", setting));
    options.settings[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  return options;
}

}  // namespace mr
