#include "streaming/properties.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>
#include <mr/error.hpp>
#include <re2/re2.h>

#include <pugixml.hpp>

#include "process/environment.hpp"

namespace mr::streaming {
namespace {

struct Property {
  std::string_view name;
  std::string_view old_name{};
};

constexpr Property kSupported[] = {
    {"mapreduce.job.name", "mapred.job.name"},
    {"mapreduce.job.reduces", "mapred.reduce.tasks"},
    {"mapreduce.job.maps", "mapred.map.tasks"},
    {"mapreduce.task.timeout", "mapred.task.timeout"},
    {"mapred.input.format.class"},
    {"mapred.output.format.class"},
    {"mapred.partitioner.class"},
    {"mapreduce.map.output.key.field.separator", "map.output.key.field.separator"},
    {"mapreduce.partition.keypartitioner.options", "mapred.text.key.partitioner.options"},
    {"num.key.fields.for.partition"},
    {"mapreduce.partition.keycomparator.options", "mapred.text.key.comparator.options"},
    {"mapreduce.job.output.key.comparator.class", "mapred.output.key.comparator.class"},
    {"mapreduce.output.textoutputformat.separator", "mapred.textoutputformat.separator"},
    {"mapreduce.output.fileoutputformat.compress", "mapred.output.compress"},
    {"mapreduce.output.fileoutputformat.compress.codec", "mapred.output.compression.codec"},
    {"mapreduce.output.fileoutputformat.compress.type", "mapred.output.compression.type"},
    {"mapreduce.output.lazy"},
    {"mapreduce.input.keyvaluelinerecordreader.key.value.separator", "key.value.separator.in.input.line"},
    {"mapreduce.input.lineinputformat.linespermap", "mapred.line.input.format.linespermap"},
    {"mapreduce.input.fileinputformat.split.minsize", "mapred.min.split.size"},
    {"mapreduce.input.fileinputformat.input.dir.recursive", "mapred.input.dir.recursive"},
    {"mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs"},
    {"dfs.blocksize", "dfs.block.size"},
    {"textinputformat.record.delimiter"},
    {"mapreduce.fieldsel.data.field.separator", "mapred.data.field.separator"},
    {"mapreduce.fieldsel.map.output.key.value.fields.spec", "map.output.key.value.fields.spec"},
    {"mapreduce.fieldsel.reduce.output.key.value.fields.spec", "reduce.output.key.value.fields.spec"},
    {"mapreduce.mapper.regex", "mapred.mapper.regex"},
    {"mapreduce.mapper.regexmapper..group", "mapred.mapper.regex.group"},
    {"stream.map.input.ignoreKey"},
    {"stream.non.zero.exit.is.failure"},
    {"stream.stderr.reporter.prefix"},
};

bool is_supported(const std::string& name) {
  static const RE2 of_a_command(
      R"(stream\.((map|reduce)\.(in|out)put(\.field\.separator)?|num\.(map|reduce)\.output\.key\.fields))");
  return std::ranges::count(kSupported, name, &Property::name) != 0 || RE2::FullMatch(name, of_a_command);
}

/// No value of these changes the output of a job that succeeds.
bool only_tunes(const std::string& name) {
  static const RE2 tuning(
      R"((yarn|dfs|hadoop|ipc|tez)\..*|fs\.(trash|permissions|s3a\.(connection|threads|attempts|retry|multipart|fast|buffer|block|readahead|committer))\..*|io\.(sort\..*|file\.buffer\.size|compression\.codecs|seqfile\..*))"
      R"(|stream\.(minRecWrittenToEnableSkip_|joindelay\.milli|tmpdir|jobconf\.truncate\.limit))"
      R"(|mapred(uce)?\.(.*\.)?(java\.opts|memory(\.mb)?|vcores|ulimit|log\.level|speculative(\..*)?|max\.?attempts)"
      R"(|queue\.?name|priority|pool(\.name)?|tags|acl-.*|jvm\..*|ubertask\..*|slowstart\..*|shuffle\..*|io\.sort\..*)"
      R"(|sort\.spill\.percent|merge\..*|buffer\.percent|running\..*\.limit|counters\..*(max|limit)|framework\.name)"
      R"(|split\.(maxsize|metainfo\.maxsize)|max\.split\.size|node-label-expression|classpath.*|create\.symlink)"
      R"(|fileoutputcommitter\.algorithm\.version|failures\.(max)?percent|profile(\..*)?|job\.tracker)"
      R"(|(local|temp|tmp|system|staging)[.-]dir|parallel\.?copies|userlog\..*|end\.?-?notification\..*|submit\.(file\.)?replication)"
      R"(|map\.output\.compress(ion)?(\.codec)?|compress\.map\.output))"
      R"(|mapred(uce)?\.(jobhistory|jobtracker|tasktracker|cluster|client|admin)\..*)");
  return RE2::FullMatch(name, tuning);
}

/// True where a setting that libmr lacks only says what it does anyway.
bool is_default(const std::string& name, const std::string& value) {
  if (name == "fs.defaultFS" || name == "fs.default.name") return value == "local" || value.starts_with("file:");
  if (name == "mapreduce.fileoutputcommitter.marksuccessfuljobs")
    return boost::to_lower_copy(boost::trim_copy(value)) == "true";
  static const RE2 class_of_records(R"(mapred(uce)?\.(job\.|map\.?)?output\.(key|value)\.class)");
  return RE2::FullMatch(name, class_of_records) && hadoop_class(value) == "Text";
}

}  // namespace

void set_property(Settings& properties, std::string_view name, std::string value) {
  const auto* const renamed = std::ranges::find(kSupported, name, &Property::old_name);
  properties[std::string(renamed == std::end(kSupported) ? name : renamed->name)] = std::move(value);
}

void load_properties(Settings& properties, const std::string& path) {
  pugi::xml_document document;
  const pugi::xml_parse_result read =
      document.load_file(path.c_str(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (!read) throw UsageError(fmt::format("-conf {}: {}, at byte {}.", path, read.description(), read.offset));
  const pugi::xml_node root = document.child("configuration");
  if (!root) throw UsageError(fmt::format("-conf {}: it has no <configuration>.", path));
  for (const pugi::xml_node property : root.children()) {
    if (property.type() != pugi::node_element) continue;
    const auto field = [&](const char* name) -> std::string {
      return property.child(name) ? property.child_value(name) : property.attribute(name).value();
    };
    if (std::string_view(property.name()) != "property" || field("name").empty())
      throw UsageError(fmt::format("-conf {}: the <{}> at byte {} is no <property> with a name.", path, property.name(),
                                   property.offset_debug()));
    if (!field("value").empty()) set_property(properties, boost::trim_copy(field("name")), field("value"));
  }
}

void expand_properties(Settings& properties) {
  constexpr int kMostExpansions = 20;
  constexpr std::size_t kLongest = 1 << 17;
  const Settings given = properties;
  for (auto& [name, value] : properties) {
    int count = 0;
    for (std::size_t at = 0, end = 0; (end = value.find('}', at = value.find("${", at))) != std::string::npos;) {
      const std::string other = value.substr(at + 2, end - at - 2);
      const std::optional<std::string> text = given.contains(other)       ? given.at(other)
                                              : other.starts_with("env.") ? detail::variable(other.c_str() + 4)
                                                                          : std::nullopt;
      if (text && (++count > kMostExpansions || value.size() > kLongest))
        throw UsageError(fmt::format("-D {} refers to itself, or to too much.", name));
      text ? static_cast<void>(value.replace(at, end + 1 - at, *text)) : static_cast<void>(at = end);
    }
  }
}

std::vector<std::string> check_properties(const Settings& properties) {
  static const RE2 of_hadoop(R"((mapreduce|mapred|stream|io|fs|aggregate|aggregator)\..*)");
  std::vector<std::string> ignored;
  for (const auto& [name, value] : properties) {
    if (is_supported(name) || is_default(name, value)) continue;
    if (only_tunes(name)) {
      ignored.push_back(name);
    } else if (RE2::FullMatch(name, of_hadoop)) {
      // Its value may be a secret.
      if (name.starts_with("fs.s3"))
        throw UsageError(fmt::format("-D {} is not supported.\nSet up S3 with the AWS_ variables.", name));
      throw UsageError(fmt::format("-D {}{} is not supported, and could change the result.", name,
                                   name.starts_with("fs.") ? "" : "=" + value));
    }
  }
  return ignored;
}

Settings as_environment(const Settings& properties) {
  Settings variables;
  const auto add = [&variables](std::string name, const std::string& value) {
    std::ranges::replace_if(
        name, [](unsigned char c) { return c > 0x7F || std::isalnum(c) == 0; }, '_');
    if (!name.empty()) variables[name] = value;
  };
  for (const auto& [name, value] : properties) {
    add(name, value);
    const auto* const known = std::ranges::find(kSupported, name, &Property::name);
    if (known != std::end(kSupported)) add(std::string(known->old_name), value);
  }
  return variables;
}

std::optional<std::string> hadoop_class(std::string_view name) {
  if (!name.starts_with("org.apache.hadoop.") || name.find(' ') != std::string_view::npos) return std::nullopt;
  return std::string(name.substr(name.rfind('.') + 1));
}

bool flag(const Config& properties, std::string_view name, bool fallback) {
  const std::string text = boost::to_lower_copy(boost::trim_copy(properties.get(name, fallback ? "true" : "false")));
  if (text != "true" && text != "false") throw UsageError(fmt::format("-D {} is true or false.", name));
  return text == "true";
}

std::string class_in(const Config& properties, std::string_view name, const char* fallback) {
  const std::string given = boost::trim_copy(properties.get(name, fallback));
  return hadoop_class(given).value_or(given);
}

void refuse_class(std::string_view role, std::string_view name) {
  throw UsageError(fmt::format("the {} {} has no counterpart without a JVM.", role, name));
}

}  // namespace mr::streaming
