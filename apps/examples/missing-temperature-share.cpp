// The share of records with no temperature, from the counters of a max-temperature job, running or finished.
#include <mr/history.hpp>

#include <cstdio>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fputs("Usage: missing-temperature-share JOB-ID\n", stderr);
    return 2;
  }
  const mr::Counters counters = mr::job_counters(argv[1]);
  const auto missing = static_cast<double>(counters.get("Temperature", "MISSING"));
  const auto records = static_cast<double>(counters.get(mr::Builtin::MAP_INPUT_RECORDS));
  std::printf("Records with missing temperature fields: %.2f%%\n", records == 0 ? 0 : 100 * missing / records);
} catch (const std::exception& error) {
  std::fprintf(stderr, "missing-temperature-share: %s\n", error.what());
  return 1;
}
