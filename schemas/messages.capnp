@0xd3f1a6c58b27e94d;
# Everything that actors say to each other. A frame is one Message and the blocks of records that it describes,
# which travel beside it so that they are never copied within a process.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("mr::wire");

struct Message {
  union {
    stop @0 :Void;
    # To any actor that serves others, once nothing more will be asked of it.

    done @1 :Void;
    # The answer to a request that has nothing else to say.

    failure @2 :Failure;
    # The answer to any request that could not be served.

    jobSpec @3 :JobSpec;
    # Driver to a new worker process. Answered by `done` once the worker has built the same plan.

    startAttempt @4 :TaskSpec;
    # Coordinator to worker, for a free slot. Answered by `attemptEnded`.

    attemptEnded @5 :AttemptReport;
    # Mapper or reducer to coordinator, once its runs are stored and its files are durable.
    # A report on an attempt that is not running is ignored.

    cancel @6 :Void;
    # Coordinator to worker: running attempts are to end soon. They still report.

    verdict @7 :Verdict;
    # Coordinator to shuffle, for every attempt, before any reader of its runs starts.

    dropShuffle @8 :UInt32;
    # Coordinator to shuffle, after the last reader of that shuffle is committed.

    batch @9 :Batch;
    # Mapper or reducer to its combiner, with one block. Answered by `batchOutcome`.

    batchOutcome @10 :BatchOutcome;

    addRun @11 :AddRun;
    # Combiner to shuffle, with one block for each header; a spilled one is empty. Answered by `done`.

    listRuns @12 :ListRuns;
    # Reducer to shuffle. Answered by `runList`.

    runList @13 :List(RunSlice);
    # Every committed run, in upstream order.

    fetch @14 :Fetch;
    # Reducer to shuffle: one credit for each block. Answered by `blocks`.

    blocks @15 :List(FetchedBlock);
    # With the stored bytes of each.

    borrowStore @16 :AttemptId;
    # Mapper or reducer to shuffle, for a large record. Answered by `done` when it is the attempt's turn and the
    # store's memory is free. The loan ends with the attempt's verdict.

    evictStore @17 :Void;
    # Mapper or reducer to shuffle, to make room for a join's table. Answered by `done`.
  }
}

struct Failure {
  kind @0 :Kind;
  message @1 :Data;

  enum Kind {
    error @0;
    usage @1;
    transient @2;  # Worth another attempt.
  }
}

struct JobSpec {
  name @0 :Data;
  arguments @1 :Data;  # Encoded as a value.
  paths @2 :List(Data);
  settings @3 :List(Setting);
  fingerprint @4 :UInt64;  # Of the driver's plan.

  struct Setting {
    name @0 :Data;
    value @1 :Data;
  }
}

struct Counter {
  group @0 :Data;
  name @1 :Data;
  value @2 :Int64;
}

struct AttemptId {
  stage @0 :UInt32;
  task @1 :UInt32;
  attempt @2 :UInt32;
}

struct RunId {
  attempt @0 :AttemptId;
  sequence @1 :UInt32;
}

struct BlockId {
  run @0 :RunId;
  index @1 :UInt32;
}

struct BlockHeader {
  partition @0 :UInt32;
  records @1 :UInt32;
  size @2 :UInt32;    # Bytes of records.
  spill @3 :Spill;    # Absent while the block is in memory.

  struct Spill {
    file @0 :UInt32;
    offset @1 :UInt64;
    size @2 :UInt64;      # LZ4 if less than the block's.
    checksum @3 :UInt64;  # XXH3 of the stored bytes.
  }
}

struct RunSlice {
  run @0 :RunId;
  first @1 :UInt32;
  end @2 :UInt32;
  largestBlock @3 :UInt32;  # Bytes.
}

struct RunSummary {
  bytes @0 :UInt64;
  fences @1 :List(Fence);  # If partitions are cut by rank.
  digest @2 :UInt64;       # The sum of the records' hashes, if they are cut by rank in a user's order.
  records @3 :UInt64;
  largestBlock @4 :UInt32;

  struct Fence {
    key @0 :Data;  # The first key of the blocks, or its start. Absent if it is only known to precede the next.
    records @1 :UInt64;
    blocks @2 :UInt32;
    largestBlock @3 :UInt32;
  }
}

struct Segment {
  # The lines of a file that begin after `start` and at or before `end`, and the first if `start` is 0.

  name @0 :Data;
  path @1 :Data;
  compression @2 :Compression;
  isStream @3 :Bool;
  size @4 :UInt64;
  modifiedNs @5 :Int64;  # With the size, what the driver saw. A file that differs fails the job.
  start @6 :UInt64;
  end @7 :UInt64;

  enum Compression {
    none @0;
    gzip @1;
  }
}

struct TaskInput {
  shuffle @0 :UInt32;  # For a key partition or a rank range.

  union {
    split @1 :List(Segment);
    keyPartition @2 :KeyPartition;
    rankRange @3 :RankRange;
    rowRange @4 :RowRange;
  }

  struct RowRange {
    first @0 :UInt64;
    end @1 :UInt64;
  }

  struct KeyPartition {
    partition @0 :UInt32;
    runs @1 :UInt32;  # How many the shuffle has to list.
  }

  struct RankRange {
    # Merge the slices, pass over `skip` records, and take `count`.

    slices @0 :List(RunSlice);
    skip @1 :UInt64;
    count @2 :UInt64;
  }
}

enum CombinerRuns {
  never @0;
  once @1;
  twice @2;
}

struct TaskSpec {
  id @0 :AttemptId;
  inputs @1 :List(TaskInput);
  shuffles @2 :List(ShuffleTarget);
  files @3 :List(FileTarget);
  stageBytes @4 :UInt64;
  stageTasks @5 :UInt32;
  nodes @6 :List(UInt32);  # The plan's nodes that the stage runs, its source first.
  probes @7 :List(Probe);

  struct Probe {
    # A join that the task runs against a table of one side, in place of shuffling the other.

    join @0 :UInt32;
    tableSide @1 :UInt32;
    partitions @2 :UInt32;
    runs @3 :UInt32;
  }

  struct ShuffleTarget {
    shuffle @0 :UInt32;
    partitions @1 :UInt32;
    readers @2 :UInt32;
    combinerRuns @3 :CombinerRuns;
    inPlace @4 :Bool;
  }

  struct FileTarget {
    output @0 :UInt32;
    path @1 :Data;
  }
}

struct AttemptReport {
  id @0 :AttemptId;
  failure @1 :Failure;  # Absent on success.
  shuffles @2 :List(ShuffleOutput);
  tally @3 :List(UInt64);  # The built-in counters, in the order of mr::Builtin.
  counters @4 :List(Counter);
  inputDigest @5 :UInt64;  # Of the records that it read, to be checked against those of the runs.
  tables @6 :List(TableUse);

  struct TableUse {
    shuffle @0 :UInt32;
    matchedRows @1 :UInt64;  # By all of the worker's attempts so far.
  }

  struct ShuffleOutput {
    shuffle @0 :UInt32;
    runs @1 :List(RunSummary);
  }
}

struct Verdict {
  attempt @0 :AttemptId;
  committed @1 :Bool;
}

struct Batch {
  shuffle @0 :UInt32;
  run @1 :RunId;
  partitionRecords @2 :List(UInt32);
  size @3 :UInt64;  # Bytes of records; the rest of the block is room for sorting.
  blockBytes @4 :UInt64;
  combinerRuns @5 :CombinerRuns;
  stageTasks @6 :UInt32;
}

struct BatchOutcome {
  summary @0 :RunSummary;
  tally @1 :List(UInt64);
  counters @2 :List(Counter);
}

struct AddRun {
  shuffle @0 :UInt32;
  run @1 :RunId;
  blocks @2 :List(BlockHeader);
}

struct ListRuns {
  shuffle @0 :UInt32;
  partition @1 :UInt32;
}

struct Fetch {
  shuffle @0 :UInt32;
  blocks @1 :List(BlockId);
}

struct FetchedBlock {
  id @0 :BlockId;
  header @1 :BlockHeader;
}
