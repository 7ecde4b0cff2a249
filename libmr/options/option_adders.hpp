/// The kinds of command-line option that jobs and the `mr` tool share.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>
#include <mr/error.hpp>
#include <mr/options.hpp>

#include <chrono>

namespace mr::detail {

/// CLI11 would read 010 as octal.
inline std::string without_leading_zeros(std::string text) {
  while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.erase(0, 1);
  return text;
}

inline std::pair<std::string, std::string> name_and_value(std::string_view option, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0)
    throw UsageError(fmt::format("{} {} is not of the form NAME=VALUE.", option, text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void add_count(CLI::App& app, const char* name, auto& value, const char* help) {
  app.add_option(name, value, help)->transform(without_leading_zeros)->type_name("N");
}

void add_size(CLI::App& app, const char* name, auto& value, const char* help) {
  app.add_option(name, value, help)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->transform(without_leading_zeros)
      ->type_name("SIZE");
}

inline void add_seconds(CLI::App& app, const char* name, std::chrono::milliseconds& value, const char* help) {
  const auto set = [&value](double seconds) {
    value = std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double>(seconds > 0 ? std::min(seconds, 1e9) : 0));
  };
  app.add_option_function<double>(name, set, help)->type_name("SECONDS");
}

inline void add_version(CLI::App& app) { app.set_version_flag("--version", "libmr " + std::string(version())); }

/// One that may be repeated.
inline CLI::Option* add_list(CLI::App& app, const char* name, std::vector<std::string>& values, const char* form,
                             const char* help) {
  return app.add_option(name, values, help)->allow_extra_args(false)->type_name(form);
}

}  // namespace mr::detail
