/// Hadoop's job properties.
#pragma once

#include <mr/config.hpp>

#include <vector>

namespace mr::streaming {

/// Sets one under its new name.
void set_property(Settings& properties, std::string_view name, std::string value);

/// Sets those of a -conf file. Throws UsageError if it is none.
void load_properties(Settings& properties, const std::string& path);

/// Replaces each ${name} that is a property or `env.NAME`.
void expand_properties(Settings& properties);

/// Returns those that only tune a JVM or a cluster. Throws UsageError for any other of Hadoop's that libmr lacks.
std::vector<std::string> check_properties(const Settings& properties);

/// As a command sees them, under both names.
Settings as_environment(const Settings& properties);

/// The last part of the name of one of Hadoop's classes; or nothing, as for a command.
std::optional<std::string> hadoop_class(std::string_view name);

/// A property that is true or false, in any letter case.
bool flag(const Config& properties, std::string_view name, bool fallback);

/// The last part of the class that a property names.
std::string class_in(const Config& properties, std::string_view name, const char* fallback);

/// Throws UsageError.
[[noreturn]] void refuse_class(std::string_view role, std::string_view name);

}  // namespace mr::streaming
