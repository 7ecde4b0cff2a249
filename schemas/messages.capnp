@0xd3f1a6c58b27e94d;
# Everything that actors say to each other. A frame is one Message and the blocks of records that it describes,
# which travel beside it so that they are never copied within a process.
#
# Each struct and union has a twin in actors/messages.hpp, with the same members in the same order. Any change here
# raises Channel::kProtocolVersion.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("mr::wire");

using Attached = UInt32;
# The number of one of the frame's blocks.

using WorkerId = UInt32;
using ShuffleKey = UInt64;

struct Message {
  union {
    stop @0 :Void;
    # To any actor that serves others, once nothing more will be asked of it.

    done @1 :Void;
    # The answer to a request that has nothing else to say.

    failure @2 :Failure;
    # The answer to any request that could not be served.

    disconnected @3 :Disconnected;
    # A link to its owner, as its last message.

    # ---- Within a worker

    batch @4 :Batch;
    # Mapper or reducer to its combiner. Answered by `batchOutcome`.

    batchOutcome @5 :BatchOutcome;

    addRun @6 :AddRun;
    # Combiner or copier to shuffle. Answered by `runAdded`.

    borrowStore @7 :Void;
    # Mapper or reducer to shuffle, for a large record. Answered by `done` when it is the attempt's turn and the
    # store's memory is free.

    returnStore @8 :Void;
    # From the same, as it ends, also if it is still waiting.

    evictStore @9 :Void;
    # Mapper or reducer to shuffle, to make room for a join's table. Answered by `done`.

    # ---- Any reader to the shuffle of any worker

    runQuery @10 :RunQuery;
    # Answered by `runList`.

    runList @11 :RunList;

    fetch @12 :Fetch;
    # One credit for each block. Answered by `blocks`.

    blocks @13 :Blocks;

    # ---- Coordinator and worker

    attach @14 :Void;
    # The driver's first message to a worker process, which ends when that connection does.

    jobSpec @15 :JobSpec;
    # Answered by `jobAnswer`. All that follows is of this job.

    jobAnswer @16 :JobAnswer;

    taskSpec @17 :TaskSpec;
    # For a free slot or, in a stage of brief tasks, for the next one. Answered by `attemptReport`.

    attemptReport @18 :AttemptReport;
    # Once its runs are stored and its files are durable. A report on an attempt that is not running is ignored.

    cancel @19 :Cancel;
    # The attempt is to end soon. It still reports.

    discard @20 :Discard;
    # Frees the runs of an attempt that does not count.

    spent @21 :Spent;
    # After the last reader of a shuffle is committed.

    copyRuns @22 :CopyRuns;
    # For the second copy of a cached dataset. Answered by `copyEnded`.

    copyEnded @23 :CopyEnded;

    endJob @24 :EndJob;
    # Cancels what still runs, and frees all but the cached datasets.

    # ---- Coordinator and the agent that runs one worker for it

    workerJoined @25 :WorkerJoined;
    # The agent's first message. If there is no worker, its only one is a `failure`.

    workerLost @26 :Loss;
    # The agent's last message, or that of a worker whose scratch disk hangs.

    lease @27 :Lease;
    # Before the first attempt on the worker that uses these files. The agent passes it on to a node, which leases
    # those that it has and answers by `missing`. A lease ends with the connection at the latest.

    endLease @28 :Contents;
    # After the last such attempt. The agent passes it on, and it has no answer.

    # ---- Agent and node

    missing @29 :Contents;

    chunk @30 :Chunk;
    # The next bytes of a missing file, which is leased with its last chunk. Answered by `done`.

    startWorker @31 :StartWorker;
    # At most once on a connection, and the worker is killed when that ends. Answered by `workerJoined`.

    slots @32 :Slots;
    # Node to agent to coordinator, whenever the worker's share of the node's threads changes.

    autopsy @33 :Void;
    # When the connection to the worker has ended. Answered by `workerLost`, with no cause if it is still alive.

    statusQuery @34 :Void;
    # Answered by `nodeStatus`.

    nodeStatus @35 :NodeStatus;

    # ---- To a new worker process, over a socket that it inherits

    workerSetup @36 :WorkerSetup;
    # Answered by `workerJoined`.

    # ---- Mapper or reducer to coordinator

    progress @37 :Progress;
    # A few times a second at most, while it gets on.

    # ---- Within a worker

    runAdded @38 :RunAdded;
  }
}

struct Failure {
  kind @0 :Kind;
  message @1 :Data;
  culprit @2 :WorkerId;

  enum Kind {
    error @0;
    usage @1;
    transient @2;    # Worth another attempt.
    storage @3;      # Of the sender's disk, mounts or way to a store.
    unreachable @4;  # The culprit did not deliver its runs.
    damaged @5;      # The culprit's copy of a block is not what was written.
    busy @6;         # A node has no room for a worker until another job ends.
  }
}

struct Disconnected {
  reason @0 :Data;
}

# ---- Blocks and runs

struct AttemptId {
  stage @0 :UInt32;
  task @1 :UInt32;
  attempt @2 :UInt32;  # Never reused within a job, which is how a late report is recognized.
}

struct RunId {
  attempt @0 :AttemptId;
  sequence @1 :UInt32;
}

struct BlockId {
  run @0 :RunId;
  index @1 :UInt64;  # Among all of the shuffle's blocks that the holder has.
}

struct Block {
  partition @0 :UInt32;
  records @1 :UInt32;
  size @2 :UInt32;  # Bytes of records.
  checksum :group {
    # CRC-64/XZ of the records, going on from `seed`. Both are 0 if it has none.
    seed @3 :UInt64;
    value @4 :UInt64;
  }
  spill @5 :ScratchRange;  # Absent while the block is in memory.
  bytes @6 :Attached;      # LZ4 if they are fewer than `size`. None for a spilled block that was not read back.

  struct ScratchRange {
    file @0 :UInt32;
    offset @1 :UInt64;
    size @2 :UInt64;
  }
}

struct RunSlice {
  run @0 :RunId;
  first @1 :UInt64;
  end @2 :UInt64;
  largestBlock @3 :UInt32;  # Bytes.
  holder @4 :WorkerId;
}

struct RunSummary {
  bytes @0 :UInt64;
  fences @1 :List(Fence);  # If partitions are cut by rank.
  digest @2 :UInt64;       # The sum of the records' hashes, if they are cut by rank in a user's order.
  records @3 :UInt64;
  largestBlock @4 :UInt32;
  checksum @5 :UInt64;  # From a worker process. A rerun with another one has written something else.
  firstBlock @6 :UInt64;
  count @7 :UInt32;  # Of the runs that it stands for. Several have no fences.

  struct Fence {
    key @0 :Data;  # The first key of the blocks, or its start. Absent if it is only known to precede the next.
    records @1 :UInt64;
    blocks @2 :UInt32;
    largestBlock @3 :UInt32;
  }
}

struct Counter {
  group @0 :Data;
  name @1 :Data;
  value @2 :Int64;
}

struct Tally {
  values @0 :List(UInt64);  # The built-in counters, in the order of mr::Builtin.
}

enum CombinerRuns {
  never @0;
  once @1;
  twice @2;
}

struct Batch {
  shuffle @0 :UInt32;
  key @1 :ShuffleKey;
  run @2 :RunId;
  partitionRecords @3 :List(UInt32);
  size @4 :UInt64;  # Bytes of records; the rest of the memory is room for sorting.
  memory @5 :Attached;
  blockBytes @6 :UInt64;
  combinerRuns @7 :CombinerRuns;
  stageTasks @8 :UInt32;
}

struct BatchOutcome {
  summary @0 :RunSummary;
  tally @1 :Tally;
  counters @2 :List(Counter);
  hotKeys @3 :List(HotKey);
}

struct HotKey {
  hash @0 :UInt64;
  partition @1 :UInt32;
  records @2 :UInt64;  # Estimated from samples.
  text @3 :Data;
}

struct Progress {
  soFar @0 :AttemptReport;
  share @1 :Float64;  # Of its input, from 0 to 1.
}

struct AddRun {
  shuffle @0 :ShuffleKey;
  origin @1 :WorkerId;  # The worker that wrote it first.
  run @2 :RunId;
  blocks @3 :List(Block);
}

struct CommittedAttempts {
  reruns @0 :List(AttemptId);  # Sorted. For any other task, the first attempt counts.
}

struct RunQuery {
  shuffle @0 :ShuffleKey;
  origin @1 :WorkerId;
  firstPartition @2 :UInt32;
  endPartition @3 :UInt32;
  committed @4 :CommittedAttempts;
  credit @5 :UInt32;  # If the blocks have no more bytes than this, they come with the list.
  firstRun @6 :UInt64;  # The `nextRun` of the last page.
  mostSlices @7 :UInt32;
}

struct RunList {
  origin @0 :WorkerId;
  runs @1 :UInt32;  # With those that have nothing in the partitions, so that a missing one is noticed.
  slices @2 :List(RunSlice);
  blocks @3 :List(FetchedBlock);
  nextRun @4 :UInt64;  # 0 on the last page.
}

struct RunAdded {
  firstBlock @0 :UInt64;
}

struct Fetch {
  shuffle @0 :ShuffleKey;
  blocks @1 :List(BlockId);
  compress @2 :Bool;  # The link is slow.
}

struct Blocks {
  shuffle @0 :ShuffleKey;
  blocks @1 :List(FetchedBlock);
}

struct FetchedBlock {
  id @0 :BlockId;
  block @1 :Block;
}

struct Peer {
  id @0 :WorkerId;
  endpoint :group {
    host @1 :Data;
    port @2 :UInt16;
  }
}

struct Whereabouts {
  key @0 :ShuffleKey;
  holdings @1 :List(Holding);
  committed @2 :CommittedAttempts;

  struct Holding {
    holder @0 :Peer;
    origin @1 :WorkerId;
    runs @2 :UInt32;
  }
}

# ---- Jobs and tasks

struct Setting {
  name @0 :Data;
  value @1 :Data;
}

struct InputFile {
  name @0 :Data;
  path @1 :Data;
  compression @2 :Compression;
  isStream @3 :Bool;
  version :group {
    # What the driver saw. A file that differs fails the job.
    size @4 :UInt64;
    modifiedNs @5 :Int64;
    tag @9 :Data;
  }

  encoding @6 :Data;  # Empty for UTF-8.
  isWhole @7 :Bool;
  contentSize @8 :UInt64;
  isText @10 :Bool;  # Then its first bytes tell its codec, whatever its name says.
}

enum Compression {
  none @0;
  gzip @1;
  bzip2 @2;
  zstd @3;
  lz4 @4;
  snappy @5;
  deflate @6;
  xz @7;
}

struct JobSpec {
  name @0 :Data;
  arguments @1 :Data;  # Encoded as a value.
  paths @2 :List(Data);
  settings @3 :List(Setting);
  fingerprint @4 :UInt64;  # Of the driver's plan.
  number @5 :UInt32;
  sideFiles @6 :List(Setting);  # The content of each, by name.
  checkViews @7 :Bool;
  compression @8 :Compression;
  maxBadRecords @9 :UInt64;

  # What a worker process has to see as the driver does.
  directory @10 :Data;
  inputs @11 :List(InputFile);  # The first file of each.
  workspaces @12 :List(Setting);  # By output.

  id @13 :Data;
  s3 @14 :S3Account;  # If the driver has used one.

  struct S3Account {
    endpoint @0 :Data;
    region @1 :Data;
    keyId @2 :Data;
    secret @3 :Data;
    sessionToken @4 :Data;
    caBundle @5 :Data;
    hasBucketInHost @6 :Bool;
  }
}

struct JobAnswer {
  job @0 :UInt32;
  failure @1 :Failure;  # Absent if the worker has built the same plan, and sees the job's files.
}

struct Segment {
  # The lines of a file that begin after `start` and at or before `end`, and the first if `start` is 0.

  file @0 :InputFile;
  start @1 :UInt64;
  end @2 :UInt64;
}

struct TaskInput {
  union {
    split @0 :List(Segment);
    shuffle @1 :ShuffleInput;
    rows @2 :RowRange;
  }

  struct ShuffleInput {
    shuffle @0 :UInt32;
    part :union {
      keyPartition @1 :KeyPartition;
      rankRange @2 :RankRange;
    }
  }

  struct KeyPartition {
    partition @0 :UInt32;
  }

  struct RankRange {
    # Merge the slices, pass over `skip` records, and take `count`.

    slices @0 :List(RunSlice);
    skip @1 :UInt64;
    count @2 :UInt64;
    isOfAllRuns @3 :Bool;  # In place of slices.
  }

  struct RowRange {
    first @0 :UInt64;
    end @1 :UInt64;
  }
}

struct TaskSpec {
  id @0 :AttemptId;
  nodes @1 :List(UInt32);  # The plan's nodes that the stage runs, its source first.
  inputs @2 :List(TaskInput);
  shuffles @3 :List(ShuffleTarget);
  files @4 :List(FileTarget);
  probes @5 :List(Probe);
  stageBytes @6 :UInt64;
  stageTasks @7 :UInt32;
  slotBytes @8 :UInt64;
  sites @9 :List(ShuffleSite);
  faults @10 :List(Fault);  # For tests.
  slots @11 :UInt32;  # The worker starts it once it runs fewer attempts than this.

  struct ShuffleTarget {
    shuffle @0 :UInt32;
    key @1 :ShuffleKey;
    partitions @2 :UInt32;
    readers @3 :UInt32;
    combinerRuns @4 :CombinerRuns;
    inPlace @5 :Bool;
  }

  struct FileTarget {
    output @0 :UInt32;
    path @1 :Data;
    part @2 :PartName;  # Absent while an earlier stage that may write to the output has no shape.
  }

  struct PartName {
    prefix @0 :Data;
    number @1 :UInt64;
  }

  struct Probe {
    # A join that the task runs against a table of one side, in place of shuffling the other.

    join @0 :UInt32;
    tableSide @1 :UInt32;
    partitions @2 :UInt32;
    edition @3 :UInt32;  # Goes up when a rerun changes that side's records.
  }

  struct ShuffleSite {
    shuffle @0 :UInt32;
    whereabouts @1 :Whereabouts;
  }

  struct Fault {
    kind @0 :Kind;
    stage @1 :UInt32;
    task @2 :UInt32;
    moment @3 :Moment;
    job @4 :UInt32;

    enum Kind {
      kill @0;
      freeze @1;
      hang @2;
      corrupt @3;
    }
    enum Moment {
      start @0;
      end @1;
    }
  }
}

struct AttemptReport {
  id @0 :AttemptId;
  failure @1 :Failure;  # Absent on success.
  shuffles @2 :List(ShuffleOutput);
  tally @3 :Tally;
  counters @4 :List(Counter);
  inputDigest @5 :UInt64;  # Of the records that it read, to be checked against those of the runs.
  tables @6 :List(TableUse);
  files @7 :List(WrittenFile);
  settingsRead @8 :List(Data);  # By the worker process, so far.
  log @9 :Data;
  status @10 :Data;
  peakMemory @11 :UInt64;  # Of the worker's pool.
  findings @12 :Findings;

  struct Findings {
    # What its readers took on trust.

    headers @0 :List(Header);  # CSV rows that were taken for such although no names said so.
    absentMembers @1 :List(Data);  # Asked for, and in no line of JSON that it read.

    struct Header {
      row @0 :Data;
      file @1 :Data;
    }
  }

  struct WrittenFile {
    output @0 :UInt32;
    number @1 :UInt32;
    folder @2 :Data;
    suffix @3 :Data;
    isPart @4 :Bool;  # Then it becomes FOLDER/part-r-00000SUFFIX in its output, and otherwise FOLDER/SUFFIX.
  }

  struct ShuffleOutput {
    shuffle @0 :UInt32;
    runs @1 :List(RunSummary);
    hotKeys @2 :List(HotKey);
  }

  struct TableUse {
    shuffle @0 :UInt32;
    matchedRows @1 :List(UInt64);  # A bit for each row that any of the worker's attempts has matched.
  }
}

struct Cancel {
  worker @0 :WorkerId;
  attempt @1 :AttemptId;
}

struct Discard {
  worker @0 :WorkerId;
  attempt @1 :AttemptId;
  shuffles @2 :List(ShuffleKey);
}

struct Spent {
  shuffle @0 :UInt32;
  key @1 :ShuffleKey;
  dropRuns @2 :Bool;  # Not only its table.
}

struct CopyRuns {
  worker @0 :WorkerId;
  ticket @1 :UInt64;
  source @2 :Whereabouts;
}

struct CopyEnded {
  ticket @0 :UInt64;
  failure @1 :Failure;  # Absent on success.
}

struct EndJob {
  datasets @0 :List(ShuffleKey);
}

# ---- Workers and nodes

struct WorkerJoined {
  peer @0 :Peer;
  threads @1 :UInt32;
  memory @2 :UInt64;
  slots @3 :UInt32;  # How many of its threads it may use now.
}

struct Loss {
  isCrash @0 :Bool;
  cause @1 :Data;
  isOfDisk @2 :Bool;
}

struct SideFile {
  path @0 :Data;  # On the driver's host. A node uses it only in messages.
  isArchive @1 :Bool;
  content @2 :Data;  # Its kind and its hash, in lower-case letters, digits and dashes.
  origin @3 :Data;   # As the user named it.
}

struct Lease {
  files @0 :List(SideFile);
}

struct Contents {
  contents @0 :List(Data);
}

struct Chunk {
  file @0 :SideFile;
  offset @1 :UInt64;
  bytes @2 :Attached;
  isLast @3 :Bool;
}

struct WorkerSetup {
  id @0 :WorkerId;
  credentials :group {
    # PEM. They are made for the session, and only its own processes get them.
    authority @1 :Data;
    certificate @2 :Data;
    key @3 :Data;
  }
  threads @4 :UInt32;  # 0 leaves these two to the node.
  memory @5 :UInt64;
  peerTimeoutMs @6 :Int64;
  taskTimeoutMs @7 :Int64;
  tinyBuffers @8 :Bool;

  # A node sets these itself.
  scratch @9 :Data;
  host @10 :Data;
  ports :group {
    first @11 :UInt16;
    last @12 :UInt16;
  }

  cacheSize @13 :UInt64;  # For the node of a Slurm step, which has no options of its own.
  workers @14 :UInt32;    # Of the session.
}

struct StartWorker {
  name @0 :Data;     # Of the program, for people.
  program @1 :Data;  # Its content, and that of each library by file name. All are leased. Empty for the node's own.
  libraries @2 :List(Setting);
  setup @3 :WorkerSetup;
}

struct Slots {
  slots @0 :UInt32;
}

struct NodeStatus {
  jobs @0 :UInt32;
  threads @1 :UInt32;
  memory @2 :UInt64;
  freeMemory @3 :UInt64;
}
