/// The messages of schemas/messages.capnp, which documents them, as plain values.
#pragma once

#include <mr/config.hpp>

#include <variant>

#include "shuffle/batch.hpp"
#include "task/task_spec.hpp"

namespace mr::actors {

using namespace detail;  // NOLINT(google-build-using-namespace): the actors are the engine's other half

struct Stop {};
struct Done {};
struct Cancel {};
struct EvictStore {};

struct JobSpec {
  std::string name;
  std::string arguments;
  std::vector<std::string> paths;
  Settings settings;
  std::uint64_t fingerprint = 0;
};

struct Verdict {
  AttemptId attempt;
  bool committed = false;
};

struct DropShuffle {
  ShuffleId shuffle = 0;
};

struct AddRun {
  ShuffleId shuffle = 0;
  RunId run;
  std::vector<Block> blocks;
};

struct ListRuns {
  ShuffleId shuffle = 0;
  std::uint32_t partition = 0;
};

struct RunList {
  std::vector<RunSlice> slices;
};

struct Fetch {
  ShuffleId shuffle = 0;
  std::vector<BlockId> blocks;
};

struct FetchedBlock {
  BlockId id;
  Block block;
};

struct Blocks {
  std::vector<FetchedBlock> blocks;
};

struct BorrowStore {
  AttemptId attempt;
};

using Message = std::variant<Stop, Done, Failure, JobSpec, TaskSpec, AttemptReport, Cancel, Verdict, DropShuffle, Batch,
                             BatchOutcome, AddRun, ListRuns, RunList, Fetch, Blocks, BorrowStore, EvictStore>;

/// The one type that CAF carries. Copies share their bytes.
struct Frame {
  Buffer message;  ///< Cap'n Proto, flat and word-aligned.
  std::vector<Buffer> blocks{};
};

Frame to_frame(const Message& message);
/// Throws if the frame is malformed.
Message from_frame(const Frame& frame);

/// Writes a message without blocks to a pipe, and reads one.
void write_message(int descriptor, const Message& message);
Message read_message(int descriptor);

}  // namespace mr::actors
