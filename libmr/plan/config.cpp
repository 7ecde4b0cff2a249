#include <fmt/core.h>
#include <mr/config.hpp>
#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>

#include <atomic>

namespace mr {

struct Config::Entry {
  std::string text;
  std::atomic<bool> read = false;
};

Config::Config(const Settings& settings) {
  for (const auto& [name, text] : settings) (entries_[name] = std::make_unique<Entry>())->text = text;
}

Config::~Config() = default;

const std::string* Config::find_text(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return nullptr;
  Entry& entry = *found->second;
  if (!entry.read) entry.read = true;  // Tasks may ask for each record, and must not fight over the cache line.
  return &entry.text;
}

std::vector<std::string> Config::unread() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) {
    if (!entry->read) names.push_back(name);
  }
  return names;
}

void Config::fail_malformed(std::string_view name, const std::string& expected) const {
  throw UsageError(fmt::format("-D {} is {}, which is not {}.", name,
                               detail::in_quotes(entries_.find(name)->second->text), expected));
}

void Config::fail_missing(std::string_view name) { throw UsageError(fmt::format("this job needs -D {}=VALUE.", name)); }

}  // namespace mr
