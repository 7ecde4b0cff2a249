/// `mr streaming`: Hadoop Streaming's command line, as a job on the public API.
#pragma once

#include <mr/mr.hpp>

namespace mr::streaming {

/// What the command line says of the job. A step that it does not name is empty.
struct Spec {
  std::vector<std::string> inputs;
  std::string output;
  std::string mapper;
  std::string combiner;
  std::string reducer;
  Settings properties;  ///< Under their new names.
  Settings environment;
};

struct Invocation {
  Spec spec;
  Options options;
  std::vector<std::string> ignored;  ///< The options and properties that mean nothing without a JVM.
};

/// Throws UsageError. Prints and exits for -help.
Invocation parse_arguments(std::span<const char* const> arguments);

void build_job(Job& job, const Spec& spec);

/// Returns Hadoop's exit status.
int run(std::span<const char* const> arguments);

}  // namespace mr::streaming
