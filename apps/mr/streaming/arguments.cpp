#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/filesystem/operations.hpp>
#include <fmt/format.h>

#include "options/option_adders.hpp"
#include "process/console.hpp"
#include "streaming/properties.hpp"
#include "streaming/streaming.hpp"
#include "task/failure.hpp"

namespace mr::streaming {
namespace {

constexpr std::string_view kUsage = R"(Usage: mr streaming [OPTIONS] -input PATH... -output DIR

Runs a Hadoop Streaming job.

  -mapper, -combiner, -reducer COMMAND   Or one of Hadoop's classes; the reducer may be NONE or aggregate
  -numReduceTasks N                      Default: 1
  -inputformat, -outputformat, -partitioner CLASS
  -io text|keyonlytext|rawbytes
  -files, -archives PATH[#NAME],...      Linked into each task's directory; also -file, -cacheFile, -cacheArchive
  -cmdenv NAME=VALUE
  -D NAME=VALUE, -conf FILE.xml          Job properties
  -lazyOutput                            No empty part files

Every job's options work too, such as --workers, --nodes, --memory, --counters and --overwrite.
)";

/// A file: URI means the path in it. Hadoop's other file systems are out of reach.
std::string local_paths(const std::string& list) {
  std::vector<std::string> items;
  for (std::string& item : boost::split(items, list, boost::is_any_of(","))) {
    if (item.starts_with("file:/")) item.erase(0, item.starts_with("file:///") ? 7 : 5);
    if (item.starts_with("s3a://") || item.starts_with("s3n://")) item.erase(2, 1);
    if (item.starts_with("hdfs:/"))
      throw UsageError(item + ": there is no HDFS here.\nGive a path that this host has.");
  }
  return fmt::format("{}", fmt::join(items, ","));
}

class ArgumentReader {
 public:
  explicit ArgumentReader(std::span<const char* const> arguments) : rest_(arguments) {}

  Invocation read() && {
    while (!rest_.empty()) {
      const char* const word = take();
      option_ = word;
      if (option_.starts_with("--") && option_ != "--files" && option_ != "--archives") option_.erase(0, 1);
      if (!read_option() && !read_ignored_option()) others_.push_back(word);
    }
    if (spec_.inputs.empty() || spec_.output.empty()) throw UsageError("a job needs -input and -output.");
    Options options = parse_command_line(static_cast<int>(others_.size()), others_.data());
    if (!options.paths.empty())
      throw UsageError(
          fmt::format("{} belongs to no option.\nPut a command with spaces in quotes.", options.paths.front()));
    options.files.insert(options.files.end(), files_.begin(), files_.end());
    options.archives.insert(options.archives.end(), archives_.begin(), archives_.end());
    settle_properties(options);
    for (std::string* command : {&spec_.mapper, &spec_.combiner, &spec_.reducer}) use_shipped_name(*command);
    return {std::move(spec_), std::move(options), std::move(ignored_)};
  }

 private:
  const char* take() {
    if (rest_.empty()) throw UsageError(option_ + " needs a value.");
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  /// Up to the next option.
  std::vector<std::string> take_paths() {
    std::vector<std::string> paths{local_paths(take())};
    while (!rest_.empty() && rest_.front()[0] != '-') paths.push_back(local_paths(take()));
    return paths;
  }

  void define(const std::string& text) {
    auto [name, value] = detail::name_and_value("-D", text);
    set_property(defined_, name, std::move(value));
  }

  bool read_option() {
    const std::map<std::string_view, std::string*> steps{
        {"-mapper", &spec_.mapper}, {"-combiner", &spec_.combiner}, {"-reducer", &spec_.reducer}};
    const std::map<std::string_view, const char*> properties{{"-numReduceTasks", "mapreduce.job.reduces"},
                                                             {"-inputformat", "mapred.input.format.class"},
                                                             {"-outputformat", "mapred.output.format.class"},
                                                             {"-partitioner", "mapred.partitioner.class"},
                                                             {"-fs", "fs.defaultFS"},
                                                             {"-dfs", "fs.defaultFS"}};
    if (steps.contains(option_)) {
      *steps.at(option_) = take();
    } else if (properties.contains(option_)) {
      chosen_[properties.at(option_)] = take();
    } else if (option_ == "-input") {
      std::ranges::move(take_paths(), std::back_inserter(spec_.inputs));
    } else if (option_ == "-output") {
      spec_.output = local_paths(take());
    } else if (option_.starts_with("-D") || option_ == "-jobconf") {
      define(option_ == "-D" || option_ == "-jobconf" ? take() : option_.substr(2));
    } else if (option_ == "-conf" || option_ == "-additionalconfspec") {
      load_properties(spec_.properties, local_paths(take()));
    } else if (option_ == "-files" || option_ == "-archives") {
      (option_ == "-files" ? files_ : archives_).push_back(local_paths(take()));
    } else if (option_ == "-cacheFile" || option_ == "-cacheArchive") {
      std::ranges::move(take_paths(), std::back_inserter(option_ == "-cacheFile" ? files_ : archives_));
    } else if (option_ == "-file") {
      for (const std::string& path : take_paths()) files_.push_back(shipped_.emplace_back(path));
    } else if (option_ == "-cmdenv") {
      auto [name, value] = detail::name_and_value(option_, take());
      spec_.environment[name] = std::move(value);
    } else if (option_ == "-io") {
      const std::string form = take();
      for (const char* side : {"map.input", "map.output", "reduce.input", "reduce.output"})
        chosen_[std::string("stream.") + side] = form;
    } else if (option_ == "-lazyOutput") {
      chosen_["mapreduce.output.lazy"] = "true";
    } else if (option_ == "-inputreader") {
      throw UsageError(
          "-inputreader is not supported.\nFor records between delimiters, set -D textinputformat.record.delimiter.");
    } else if (option_ == "-help" || option_ == "-info" || option_ == "-h") {
      fmt::print("{}", kUsage);
      std::exit(0);  // NOLINT(concurrency-mt-unsafe): no thread has started
    } else {
      return false;
    }
    return true;
  }

  bool read_ignored_option() {
    constexpr std::array kWithValue{"-libjars", "-jt", "-tokenCacheFile", "-mapdebug", "-reducedebug"};
    constexpr std::array kAlone{"-background", "-verbose", "-debug"};
    const auto is_among = [this](const auto& options) {
      return std::count(options.begin(), options.end(), option_) != 0;
    };
    if (!is_among(kWithValue) && !is_among(kAlone)) return false;
    if (is_among(kWithValue)) take();
    ignored_.push_back(option_);
    return true;
  }

  /// An option beats -D, which beats -conf.
  void settle_properties(const Options& options) {
    if (options.reducers) chosen_["mapreduce.job.reduces"] = std::to_string(*options.reducers);
    if (spec_.reducer == "NONE") chosen_["mapreduce.job.reduces"] = "0";
    chosen_.merge(defined_);
    chosen_.merge(spec_.properties);
    chosen_.emplace("mapreduce.job.reduces", "1");
    expand_properties(spec_.properties = std::move(chosen_));
    std::ranges::move(check_properties(spec_.properties), std::back_inserter(ignored_));
  }

  void use_shipped_name(std::string& command) const {
    for (const std::string& path : shipped_) {
      const std::size_t length = command.starts_with(path + " ") || command == path
                                     ? path.size()
                                     : std::min(command.find(' '), command.size());
      const std::string program = command.substr(0, length);
      boost::system::error_code absent;
      if (program == path ||
          (program.find('/') != std::string::npos && boost::filesystem::equivalent(program, path, absent)))
        command.replace(0, length, boost::filesystem::path(path).filename().string());
    }
  }

  std::span<const char* const> rest_;
  std::string option_;
  Spec spec_;
  Settings defined_;
  Settings chosen_;
  std::vector<std::string> files_;
  std::vector<std::string> archives_;
  std::vector<std::string> shipped_;
  std::vector<std::string> ignored_;
  std::vector<const char*> others_{"mr streaming"};
};

}  // namespace

Invocation parse_arguments(std::span<const char* const> arguments) { return ArgumentReader(arguments).read(); }

int run(std::span<const char* const> arguments) try {
  const Invocation call = parse_arguments(arguments);
  if (!call.ignored.empty() && !call.options.quiet)
    detail::report(
        fmt::format("Note: without a JVM or YARN, these have no effect: {}.\n", fmt::join(call.ignored, ", ")));
  Options options = call.options;
  if (const auto name = call.spec.properties.find("mapreduce.job.name");
      name != call.spec.properties.end() && options.name.empty())
    options.name = name->second;
  Session(options).run(build_job, call.spec);
  return 0;
} catch (const Explained&) {
  return 0;
} catch (const std::exception& error) {
  constexpr int kBadPath = 5;
  const bool is_of_usage = dynamic_cast<const UsageError*>(&error) != nullptr;
  detail::report(fmt::format("mr streaming: {}\n{}", detail::current_failure().message,
                             is_of_usage ? "See mr streaming -help.\n" : ""));
  return dynamic_cast<const PathError*>(&error) != nullptr ? kBadPath : 1;
}

}  // namespace mr::streaming
