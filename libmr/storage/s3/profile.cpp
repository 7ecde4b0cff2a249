#include "storage/s3/profile.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>
#include <re2/re2.h>

#include <fstream>

#include "process/environment.hpp"
#include "storage/file.hpp"

namespace mr::detail::s3 {
namespace {

using Sections = std::map<std::string, Settings>;

/// As in Python's configparser, a line that is indented deeper than the last setting belongs to it.
Sections parse_sections(std::istream& in, const std::string& path) {
  static const RE2& heading =
      *new RE2(R"re(\[\s*(?:(profile|services)\s+)?["']?(.*?)["']?\s*\]\s*(?:[#;].*)?)re", RE2::Latin1);
  static const RE2& setting = *new RE2(R"((.*?)\s*[=:]\s*(.*?)(?:\s+[#;].*)?)", RE2::Latin1);
  Sections sections;
  Settings* section = nullptr;
  std::string parent;
  std::size_t parent_indent = 0;
  std::size_t number = 0;
  for (std::string line; std::getline(in, line);) {
    if (++number == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    const std::size_t indent = line.find_first_not_of(" \t");
    boost::trim(line);
    if (line.empty() || line.front() == '#' || line.front() == ';') continue;
    const bool is_nested = !parent.empty() && indent > parent_indent;
    std::string name;
    std::string value;
    if (std::string kind; !is_nested && RE2::FullMatch(line, heading, &kind, &name)) {
      section = &sections[kind.empty() ? name : fmt::format("{} {}", kind, name)];
      parent.clear();
    } else if (section != nullptr && RE2::FullMatch(line, setting, &name, &value)) {
      boost::to_lower(name);
      if (is_nested && !section->at(parent).empty())
        throw PlacedError(
            fmt::format("{}:{}: this setting is indented under {}, which has a value.", path, number, parent));
      (*section)[is_nested ? fmt::format("{}.{}", parent, name) : name] = value;
      if (is_nested) continue;
      parent = name;
      parent_indent = indent;
    } else if (!is_nested) {
      throw PlacedError(fmt::format("{}:{}: this is neither a [section] nor a setting within one.", path, number));
    }
  }
  return sections;
}

Sections read_sections(const char* path_variable, const char* usual_path) {
  std::string path = variable(path_variable).value_or(usual_path);
  if (path.starts_with("~/")) path.replace(0, 1, variable("HOME").value_or(""));
  std::ifstream in(path);
  if (!in && errno != ENOENT && errno != ENOTDIR) fail_io(path, "read");
  return parse_sections(in, path);
}

}  // namespace

Profile read_profile() {
  Profile profile{variable("AWS_PROFILE").value_or(variable("AWS_DEFAULT_PROFILE").value_or("default")), {}};
  Sections config = read_sections("AWS_CONFIG_FILE", "~/.aws/config");
  Sections credentials = read_sections("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials");
  const bool is_default = profile.name == "default";
  if (!is_default && !credentials.contains(profile.name) && !config.contains("profile " + profile.name)) {
    throw PlacedError(fmt::format(
        "there is no AWS profile {0}.\nIt is [profile {0}] in ~/.aws/config, or [{0}] in ~/.aws/credentials.",
        profile.name));
  }
  // The first to have a setting counts.
  profile.settings.merge(credentials[profile.name]);
  profile.settings.merge(config["profile " + profile.name]);
  if (is_default) profile.settings.merge(config["default"]);
  if (!profile.settings.contains("services")) return profile;
  const std::string services = "services " + profile.settings["services"];
  if (!config.contains(services))
    throw PlacedError(fmt::format("the AWS profile {} names [{}], which ~/.aws/config lacks.", profile.name, services));
  for (const auto& [name, value] : config[services]) profile.settings["services." + name] = value;
  return profile;
}

}  // namespace mr::detail::s3
