/// The messages of schemas/messages.capnp, which documents them, as plain values with the same members in the same
/// order.
#pragma once

#include <mr/config.hpp>

#include <variant>

#include "network/channel.hpp"
#include "schedule/scheduler.hpp"
#include "shuffle/batch.hpp"
#include "side_data/side_cache.hpp"
#include "storage/s3/account.hpp"

namespace mr::actors {

using namespace detail;  // NOLINT(google-build-using-namespace): the actors are the engine's other half

struct Stop {};
struct Done {};
struct BorrowStore {};
struct ReturnStore {};
struct EvictStore {};
struct Attach {};
struct Autopsy {};
struct StatusQuery {};

struct Disconnected {
  std::string reason;
};

struct AddRun {
  ShuffleKey shuffle = 0;
  WorkerId origin = 0;
  RunId run;
  std::vector<Block> blocks;
};

struct RunAdded {
  std::uint64_t first_block = 0;
};

struct Fetch {
  ShuffleKey shuffle = 0;
  std::vector<BlockId> blocks{};
  bool compress = false;
};

struct Blocks {
  ShuffleKey shuffle = 0;
  std::vector<FetchedBlock> blocks{};
};

struct JobSpec {
  std::string name;
  std::string arguments;
  std::vector<std::string> paths;
  Settings settings;
  std::uint64_t fingerprint = 0;
  std::uint32_t number = 0;
  Settings side_files{};
  bool check_views = false;
  Compression compression = Compression::none;
  std::uint64_t max_bad_records = 0;
  std::string directory{};
  std::vector<InputFile> inputs{};
  Settings workspaces{};
  std::string id{};
  std::optional<s3::Account> s3_account{};
};

struct JobAnswer {
  std::uint32_t job = 0;
  std::optional<Failure> failure{};
};

struct CopyEnded {
  std::uint64_t ticket = 0;
  std::optional<Failure> failure{};
};

struct EndJob {
  std::vector<ShuffleKey> datasets;
};

struct WorkerJoined {
  Peer peer;
  std::uint32_t threads = 0;
  std::uint64_t memory = 0;
  std::uint32_t slots = 0;
};

struct Lease {
  std::vector<SideFile> files;
};

struct EndLease {
  std::vector<std::string> contents;
};

struct Missing {
  std::vector<std::string> contents;
};

struct Chunk {
  SideFile file;
  std::uint64_t offset = 0;
  Buffer bytes;
  bool is_last = false;
};

struct WorkerSetup {
  WorkerId id = 0;
  Credentials credentials{};
  std::uint32_t threads = 0;
  std::uint64_t memory = 0;
  Time peer_timeout{};
  Time task_timeout{};
  bool tiny_buffers = false;
  std::string scratch{};
  std::string host{};
  PortRange ports{};
  std::uint64_t cache_size = 0;
  std::uint32_t workers = 1;
};

struct StartWorker {
  std::string name;
  std::string program;
  Settings libraries;
  WorkerSetup setup;
};

struct Slots {
  std::uint32_t slots = 0;
};

struct NodeStatus {
  std::uint32_t jobs = 0;
  std::uint32_t threads = 0;
  std::uint64_t memory = 0;
  std::uint64_t free_memory = 0;
};

using Message =
    std::variant<Stop, Done, Failure, Disconnected, Batch, BatchOutcome, AddRun, BorrowStore, ReturnStore, EvictStore,
                 RunQuery, RunList, Fetch, Blocks, Attach, JobSpec, JobAnswer, TaskSpec, AttemptReport, Cancel, Discard,
                 Spent, CopyRuns, CopyEnded, EndJob, WorkerJoined, Loss, Lease, EndLease, Missing, Chunk, StartWorker,
                 Slots, Autopsy, StatusQuery, NodeStatus, WorkerSetup, Progress, RunAdded>;

Frame to_frame(const Message& message);
/// Throws if the frame is malformed.
Message from_frame(const Frame& frame);
/// The index that its Message would have.
std::size_t kind_of(const Frame& frame);

/// Writes a message without blocks to a local socket, and reads one.
void write_message(int descriptor, const Message& message);
Message read_message(int descriptor);

/// The answer to a request. Throws a Failure as RelayedFailure, and Disconnected as NetworkError.
template <class Answer>
Answer expect(Message message) {
  if (const auto* failure = std::get_if<Failure>(&message)) throw RelayedFailure(*failure);
  if (const auto* end = std::get_if<Disconnected>(&message)) throw NetworkError(end->reason);
  return std::get<Answer>(std::move(message));
}

/// For std::visit.
template <class... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

}  // namespace mr::actors
