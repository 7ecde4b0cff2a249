@0xb8a41e6c97d35f02;
# A job's record in the history: the 8 bytes "mr-job1\n", whose digit is the format's version, and then a Status, a
# Counts and a Details, each as one message of a stream.
#
# Each struct has a twin in mr/history.hpp or libmr/history/job_record.hpp, with the same members in the same order.
# Fields may be added at the end of a struct. Times are milliseconds, since the job's start unless noted.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("mr::history");

struct Status {
  id @0 :Data;
  name @1 :Data;
  state @2 :State;
  startedMs @3 :Int64;  # Since 1970, in UTC.
  elapsedMs @4 :Int64;
  outputs @5 :List(Data);
  error @6 :Data;
  stages @7 :List(Stage);
  hints @8 :List(Data);
  notes @9 :List(Data);  # What the readers of its input took on trust.

  enum State {
    running @0;
    succeeded @1;
    failed @2;
    cancelled @3;
    lost @4;
  }
}

struct Stage {
  name @0 :Data;
  state @1 :State;
  tasks @2 :UInt32;
  tasksDone @3 :UInt32;
  tasksRunning @4 :UInt32;
  progress @5 :Float64;
  startMs @6 :Int64;
  elapsedMs @7 :Int64;
  inputBytes @8 :UInt64;
  recordsIn @9 :UInt64;
  recordsOut @10 :UInt64;
  spilledBytes @11 :UInt64;

  enum State {
    waiting @0;
    running @1;
    done @2;
    skipped @3;
    stopped @4;
  }
}

struct Counts {
  totals @0 :List(Counter);
  displayNames @1 :List(DisplayName);

  struct Counter {
    group @0 :Data;
    name @1 :Data;
    value @2 :Int64;
  }

  struct DisplayName {
    group @0 :Data;
    name @1 :Data;  # Empty for the group's own.
    shown @2 :Data;
  }
}

struct Details {
  workers @0 :List(Worker);
  attempts @1 :List(Attempt);
  flows @2 :List(Flow);
  hotKeys @3 :List(HotKey);
  sideData @4 :List(SideEntry);
}

struct Worker {
  name @0 :Data;
  slots @1 :UInt32;
  memory @2 :UInt64;  # Its budget.
  peakMemory @3 :UInt64;
  loss @4 :Data;      # Why it was given up, if it was.
}

struct Attempt {
  stage @0 :UInt32;   # From 1.
  task @1 :UInt32;
  attempt @2 :UInt32;
  worker @3 :UInt32;  # An index into `workers`.
  outcome @4 :Outcome;
  speculative @5 :Bool;
  startMs @6 :Int64;
  endMs @7 :Int64;
  recordsIn @8 :UInt64;
  bytesIn @9 :UInt64;
  input @10 :Data;
  status @11 :Data;
  error @12 :Data;
  log @13 :Data;

  enum Outcome {
    running @0;
    succeeded @1;
    failed @2;
    killed @3;     # Overtaken, or the job ended.
    lost @4;       # With its worker.
    discarded @5;  # It succeeded, and its task had to run again.
  }
}

struct Flow {
  # An edge of the stage graph.
  kind @0 :Kind;
  from @1 :UInt32;  # A stage from 1, or 0 for what lies outside the job.
  to @2 :UInt32;
  name @3 :Data;    # Of what lies outside.
  records @4 :UInt64;
  bytes @5 :UInt64;

  enum Kind {
    files @0;
    shuffle @1;
    broadcast @2;
    memory @3;
  }
}

struct HotKey {
  stage @0 :UInt32;  # The one that reads it.
  partition @1 :UInt32;
  key @2 :Data;
  records @3 :UInt64;  # Estimated from samples.
}

struct SideEntry {
  name @0 :Data;
  path @1 :Data;
  references @2 :UInt32;  # The running attempts that use it.
  mostReferences @3 :UInt32;
  leases @4 :UInt32;      # The workers that those run on.
}
