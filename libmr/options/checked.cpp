#include "options/checked.hpp"

#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>
#include <mr/error.hpp>
#include <unistd.h>

#include "options/machine.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

bool is_writable_directory(const fs::path& path) { return access((path / ".").c_str(), W_OK | X_OK) == 0; }

bool can_write_file(const fs::path& path) {
  boost::system::error_code absent;
  if (!fs::exists(path, absent)) return !path.empty() && is_writable_directory(path.parent_path());
  return !fs::is_directory(path) && access(path.c_str(), W_OK) == 0;
}

void require(bool holds, const std::string& complaint) {
  if (!holds) throw UsageError(complaint);
}

}  // namespace

Options checked(Options options) {
  if (!options.threads) options.threads = std::min(available_threads(), Options::kMaxThreads);
  if (!options.memory) options.memory = available_memory() / 2;
  require(*options.threads >= 1 && *options.threads <= Options::kMaxThreads,
          fmt::format("--threads goes from 1 to {}.", Options::kMaxThreads));
  require(*options.memory >= Options::kMinMemory, "--memory is at least 1M.");
  require(options.reducers.value_or(1) >= 1 && options.reducers <= Options::kMaxReducers,
          fmt::format("--reducers goes from 1 to {}.", Options::kMaxReducers));
  require(options.split_size != 0U, "--split-size is at least 1.");
  if (options.counters_file)
    require(can_write_file(*options.counters_file),
            fmt::format("--counters {} cannot be written.", *options.counters_file));
  if (options.scratch) {
    require(is_writable_directory(*options.scratch),
            fmt::format("--scratch {} is not a writable directory.", *options.scratch));
  } else {
    const char* const temporary = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): libmr never sets one
    options.scratch = temporary != nullptr && *temporary != 0 ? temporary : "/tmp";
  }
  return options;
}

}  // namespace mr::detail
