#pragma once

#include <mr/detail/parse.hpp>

#include <functional>
#include <map>
#include <memory>

namespace mr {

using Settings = std::map<std::string, std::string, std::less<>>;

/// A job's `-D name=value` settings, read as types. Thread-safe.
class Config {
 public:
  explicit Config(const Settings& settings);
  Config(const Config&) = delete;
  Config& operator=(const Config&) = delete;
  ~Config();

  /// The setting, if it was given. Throws UsageError if it is no T.
  template <class T = std::string>
  [[nodiscard]] std::optional<T> find(std::string_view name) const {
    const std::string* text = find_text(name);
    if (text == nullptr) return std::nullopt;
    T value{};
    if (!detail::parse_into<false>(*text, value)) fail_malformed(name, detail::expectation<T>());
    return value;
  }

  template <class T>
  [[nodiscard]] T get(std::string_view name, T fallback) const {
    return find<T>(name).value_or(std::move(fallback));
  }
  [[nodiscard]] std::string get(std::string_view name, const char* fallback) const {
    return get<std::string>(name, fallback);
  }

  /// Throws UsageError if the setting was not given.
  template <class T = std::string>
  [[nodiscard]] T require(std::string_view name) const {
    std::optional<T> value = find<T>(name);
    if (!value) fail_missing(name);
    return *std::move(value);
  }

  /// The settings that nothing has asked for, which are probably misspelled.
  [[nodiscard]] std::vector<std::string> unread() const;

 private:
  struct Entry;

  [[nodiscard]] const std::string* find_text(std::string_view name) const;
  [[noreturn]] void fail_malformed(std::string_view name, const std::string& expected) const;
  [[noreturn]] static void fail_missing(std::string_view name);

  std::map<std::string, std::unique_ptr<Entry>, std::less<>> entries_;
};

}  // namespace mr
