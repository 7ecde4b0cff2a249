/// What is kept of a job. The structs are the twins of those in schemas/history.capnp, which documents them.
#pragma once

#include <mr/history.hpp>

namespace mr::detail {

struct DisplayName {
  std::string group;
  std::string name;
  std::string shown;
};

struct JobCounts {
  Counters totals;
  std::vector<DisplayName> display_names;
};

struct WorkerRecord {
  std::string name;
  std::uint32_t slots = 0;
  std::uint64_t memory = 0;
  std::uint64_t peak_memory = 0;
  std::string loss{};
};

struct AttemptRecord {
  enum class Outcome { running, succeeded, failed, killed, lost, discarded };

  std::uint32_t stage = 0;
  std::uint32_t task = 0;
  std::uint32_t attempt = 0;
  std::uint32_t worker = 0;
  Outcome outcome = Outcome::running;
  bool is_speculative = false;
  std::chrono::milliseconds start{};
  std::chrono::milliseconds end{};
  std::uint64_t records_in = 0;
  std::uint64_t bytes_in = 0;
  std::string input{};
  std::string status{};
  std::string error{};
  std::string log{};
};

struct Flow {
  enum class Kind { files, shuffle, broadcast, memory };
  static constexpr std::uint32_t kOutside = 0;

  Kind kind = Kind::files;
  std::uint32_t from = kOutside;
  std::uint32_t to = kOutside;
  std::string name{};
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;
};

struct HotKeyRecord {
  std::uint32_t stage = 0;
  std::uint32_t partition = 0;
  std::string key;
  std::uint64_t records = 0;
};

struct SideEntry {
  std::string name;
  std::string path;
  std::uint32_t references = 0;
  std::uint32_t most_references = 0;
  std::uint32_t leases = 0;
};

struct JobDetails {
  std::vector<WorkerRecord> workers;
  std::vector<AttemptRecord> attempts;
  std::vector<Flow> flows;
  std::vector<HotKeyRecord> hot_keys;  ///< The hottest first.
  std::vector<SideEntry> side_data;
};

struct JobRecord {
  /// Nothing in it is running afterwards.
  void end(JobState state, std::string error);

  JobStatus status;
  JobCounts counts{};
  JobDetails details{};
};

}  // namespace mr::detail
