// Jobs that are started without waiting, their history, and what the terminal shows of them.
#include <boost/filesystem/operations.hpp>

#include <csignal>
#include <thread>

#include "history/hints.hpp"
#include "history/history_folder.hpp"
#include "support/nodes.hpp"

namespace mr::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::Field;
using ::testing::SizeIs;
using ::testing::StartsWith;

/// Each test has a history of its own.
class Watching : public JobTest {
 protected:
  Watching() { keep_history_in(state.path()); }

  // NOLINTNEXTLINE(concurrency-mt-unsafe): no job runs
  static void keep_history_in(const std::string& folder) { setenv("XDG_STATE_HOME", folder.c_str(), 1); }

  static std::string mr_job(const Lines& arguments) {
    const Process::Ending ending = Process(Lines{program("mr"), "job"} + arguments).finish();
    EXPECT_EQ(ending.status, 0) << ending.err;
    return ending.out;
  }

  /// Counts its rows, and stays at the row "wait" until `is_open`.
  JobFunction waiting_job() {
    return [this](Job& job) {
      job.read_lines(job.inputs())
          .map([this](std::string_view row, Context& context) {
            ++context.counter("rows", "seen");
            while (row == "wait" && !is_open) context.progress();
            return row;
          })
          .sort()
          .write_text(job.output());
    };
  }

  /// A program that runs until its input is closed.
  static std::string await_running_job() {
    await([] { return !list_jobs().empty(); }, "a job");
    return job_status("last").id;
  }

  TempDir state;
  std::atomic<bool> is_open = false;
};

TEST_F(Watching, CountersAndProgressShowWhileTheJobRuns) {
  dir.write("in", "1234\nwait\n");
  Session session(options);
  const auto job = session.start(waiting_job());
  EXPECT_EQ(job_status(job.id()).state, JobState::running);
  await([&] { return job_counters(job.id()).get("rows", "seen") == 2; }, "the counters");
  EXPECT_EQ(job.counters().get("rows", "seen"), 2);
  EXPECT_EQ(job.status().stages.at(0).progress, 0.5);
  EXPECT_EQ(job.status().stages.at(1).state, StageStatus::State::waiting);
  EXPECT_THAT(mr_job({"status", job.id()}), HasSubstr("stage 1/2 [##########..........]  50%"));
  EXPECT_FALSE(job.wait_for({}));

  is_open = true;
  const Result result = job.wait();
  EXPECT_EQ(result.id, job.id());
  EXPECT_EQ(job_counters("last"), result.counters);
  EXPECT_EQ(job_status("last").state, JobState::succeeded);
  EXPECT_EQ(job_status("last").stages.at(1).records_out, 2U);
}

TEST_F(Watching, StartedJobsRunInOrderAndOutliveTheirHandles) {
  std::vector<int> order;
  const auto numbered = [&order](int number) {
    return [&order, number](Job& job) {
      order.push_back(number);
      return job.from(std::vector{number}).collect();
    };
  };
  std::optional<Session> session(options);
  for (int number = 0; number < 4; ++number) static_cast<void>(session->start(numbered(number)));
  session->run(numbered(4));
  const auto last = session->start(numbered(5));
  session.reset();
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(last.wait().value.rows(), ElementsAre(5));
  EXPECT_THAT(list_jobs(), SizeIs(6));
  EXPECT_EQ(list_jobs().front().id, last.id());
}

TEST_F(Watching, ACancelledJobLeavesNothingAndTheSessionGoesOn) {
  dir.write("in", join_lines(Lines(100'000, "row")));
  Session session(options);
  const auto slow = session.start([](Job& job) {
    job.read_lines(job.inputs())
        .filter(
            [](std::string_view /*row*/) { return std::this_thread::sleep_for(std::chrono::milliseconds(20)), true; })
        .write_text(job.output());
  });
  const auto queued = session.start(copy_lines);
  await([&] { return slow.status().progress() > 0; }, "progress");
  EXPECT_EQ(kill_job(queued.id()).state, JobState::cancelled);
  EXPECT_THROW(queued.wait(), Cancelled);
  EXPECT_EQ(slow.status().state, JobState::running);
  slow.cancel();
  EXPECT_THROW(slow.wait(), Cancelled);
  EXPECT_THAT(list_jobs(), ::testing::Each(Field(&JobStatus::state, JobState::cancelled)));
  EXPECT_THAT(names_in(dir.path()), ElementsAre("in"));
  EXPECT_EQ(session.run(copy_lines).counters.get(Builtin::MAP_INPUT_RECORDS), 100'000);
}

TEST_F(Watching, AJobFunctionCannotRunAJob) {
  Session session(options);
  EXPECT_THROW(session.run([&](Job& /*job*/) { session.run(copy_lines); }), UsageError);
  dir.write("in", "a");
  EXPECT_NO_THROW(session.run(copy_lines));
}

TEST_F(Watching, KillEndsAJobOfAnotherProcess) {
  Process driver({program("wordcount"), "/dev/stdin", out});
  const std::string id = await_running_job();
  EXPECT_THAT(mr_job({"list"}), ContainsRegex(id + " +running .* wordcount"));
  EXPECT_THAT(mr_job({"kill", id, "--json"}), HasSubstr(R"("state":"cancelled")"));
  EXPECT_THAT(driver.wait().err, HasSubstr("the job was cancelled"));
  EXPECT_THAT(names_in(dir.path()), IsEmpty());
}

TEST_F(Watching, KillEndsADriverWhoseTaskIsStuck) {
  dir.write("gate/.keep", "");
  Process driver({program("node-jobs"), dir.write("customers", "1,a,b\n"), dir.write("orders", "1,1,1\n"), out, "-D",
                  "gate=" + dir / "gate"});
  const std::string id = await_running_job();
  await([&] { return names_in(dir / "gate").size() == 2; }, "the task");
  EXPECT_EQ(kill_job(id).state, JobState::cancelled);
  EXPECT_EQ(driver.wait().status, -SIGTERM);
  EXPECT_THAT(names_in(dir.path()), ElementsAre("customers", "gate", "orders"));
}

TEST_F(Watching, ADriverThatIsKilledShowsAsLost) {
  Process driver({program("wordcount"), "/dev/stdin", out});
  const std::string id = await_running_job();
  driver.signal(SIGKILL);
  driver.wait();
  EXPECT_EQ(job_status(id).state, JobState::lost);
}

TEST_F(Watching, NamesAndLogsStayTextInATerminal) {
  const std::string text = "\x1b[2J\a\xff";
  const auto job = [&](Job& plan) {
    plan.read_lines(plan.inputs())
        .filter([&](std::string_view row, Context& context) {
          ++context.counter(text, text);
          context.log(text);
          return row != "bad" ? true : throw Error(text);
        })
        .write_text(plan.output());
  };
  options.name = text;
  run("good", job);
  const std::string succeeded = job_status("last").id;
  failure_of("bad", job);
  for (const Lines& command : std::vector<Lines>{
           {"list"}, {"status", "last"}, {"status", succeeded}, {"counters", succeeded}, {"logs", "last"}}) {
    EXPECT_THAT(mr_job(command), AllOf(HasSubstr(R"(\x1b[2J\x07\xff)"), Not(HasSubstr("\x1b"))));
    Process parser({"python3", "-m", "json.tool"});
    EXPECT_EQ(parser.feed(mr_job(command + Lines{"--json"})).finish().status, 0) << command[0];
  }
}

TEST_F(Watching, TheSummaryFitsOneScreenAndTheExampleReadsItsCounters) {
  std::string records;
  for (char quality = 'A'; quality < 'A' + 40; ++quality)
    records += std::string(87, '0') + (quality % 8 == 0 ? "+9999" : "+0010") + quality + "\n";
  const std::string summary = Process({program("max-temperature"), dir.write("in", records), out}).finish().err;
  const std::string id = job_status("last").id;
  EXPECT_THAT(summary,
              AllOf(StartsWith("Job " + id + " (max-temperature) succeeded in"), EndsWith("Wrote " + out + "\n")));
  EXPECT_LT(lines_of(summary).size(), 24U);
  EXPECT_THAT(Process({program("missing-temperature-share"), id}).finish().out, EndsWith(" 12.50%\n"));
  EXPECT_THAT(Process({program("missing-temperature-share"), "../x"}).finish().err, HasSubstr("there is no job"));
}

TEST_F(Watching, ATerminalGetsBarsAndThenTheSummaryInTheirPlace) {
  const std::string in_terminal = R"(
import os, pty, sys
pipe, feed = os.pipe()
child, terminal = pty.fork()
if child == 0:
    os.dup2(pipe, 0)
    os.execve(sys.argv[1], sys.argv[1:], {**os.environ, "TERM": "xterm"})
shown = b""
while b"stage 1/2 [" not in shown: shown += os.read(terminal, 999)
os.close(feed)
while b"Wrote" not in shown: shown += os.read(terminal, 999)
sys.stdout.buffer.write(shown))";
  const std::string shown =
      Process({"python3", "-c", in_terminal, program("wordcount"), "/dev/stdin", out}).finish().out;
  EXPECT_THAT(shown, AllOf(HasSubstr("read_lines"), HasSubstr("A\x1b[JJob ")));
}

TEST_F(Watching, AHistoryThatCannotBeWrittenFailsNoJob) {
  keep_history_in(state.write("file", ""));
  EXPECT_THAT(run("a\n", copy_lines), ElementsAre("a"));
  EXPECT_THAT(list_jobs(), IsEmpty());
}

TEST_F(Watching, PruningKeepsTheNewestAndTheRunning) {
  const auto add = [](int days_old, JobState end) {
    const std::string id = detail::new_job_id(std::chrono::system_clock::now() - std::chrono::days(days_old));
    detail::HistoryEntry entry(id.substr(0, id.size() - 1) + "1");  // One that does not prune.
    entry.save({{.id = id, .name = std::to_string(days_old), .state = end}});
    return entry;
  };
  const auto names = [] {
    Lines all;
    for (const JobStatus& job : list_jobs()) all.push_back(job.name);
    return all;
  };
  const detail::HistoryEntry running = add(50, JobState::running);
  for (const int days_old : {1, 2, 3, 40}) add(days_old, JobState::succeeded);
  detail::prune_history();
  EXPECT_THAT(names(), ElementsAre("1", "2", "3", "50"));
  detail::prune_history({.jobs = 2});
  EXPECT_THAT(names(), ElementsAre("1", "2", "50"));
  detail::prune_history({.bytes = 1});
  EXPECT_THAT(names(), ElementsAre("1", "50"));
}

TEST_F(Watching, ARecordOfFormat1OpensAndADamagedOneIsNamed) {
  const std::string id = "20270102-120000-00000001";
  const std::string record = read_file(MR_SOURCE_DIR "/tests/fixtures/history-1.job");
  state.write("libmr/jobs/" + id + ".job", record);
  EXPECT_EQ(job_status(id).name, "node-jobs");
  EXPECT_EQ(job_counters(id).get("notes", "hello"), 1);
  EXPECT_THAT(mr_job({"logs", id}), HasSubstr("hello"));
  for (std::size_t size = 0; size < record.size(); size += 97) {
    state.write("libmr/jobs/" + id + ".job", record.substr(0, size));
    EXPECT_THAT([&] { detail::read_job(id, detail::RecordPart::details); },
                ::testing::ThrowsMessage<Error>(HasSubstr(id + ".job is damaged")));
  }
}

/// The hints of a job, had each of its stages taken ten seconds.
Lines hints_if_slow() {
  detail::JobRecord job = detail::read_job("last", detail::RecordPart::details);
  for (StageStatus& stage : job.status.stages) stage.elapsed = std::chrono::seconds(10);
  return detail::hints_for(job.status.stages, job.details, Lines(job.status.stages.size()));
}

TEST_F(Watching, HintsNameAHotKeyAndSpilling) {
  const auto count_groups = [](Job& job) {
    job.read_lines(job.inputs())
        .key_by([](std::string_view row) { return row; })
        .group_by_key()
        .reduce([](std::string_view /*key*/, auto& /*rows*/) { return 1; })
        .write_text(job.output());
  };
  std::string even;
  for (int key = 0; key < 100'000; ++key) even += std::to_string(key) + "\n";
  options.reducers = 4;
  run(even, count_groups);
  EXPECT_THAT(hints_if_slow(), IsEmpty());
  run(even + join_lines(Lines(200'000, "hot")), count_groups);
  EXPECT_THAT(hints_if_slow(),
              ElementsAre(ContainsRegex(R"(holds 7[45]% of its records, about (19.|20.)k .* key "hot")")));
  options.memory = 1 << 20;
  options.threads = 1;
  run(even, count_groups);
  EXPECT_THAT(hints_if_slow(), ElementsAre(HasSubstr("more --memory")));
}

TEST_F(Watching, AHintNamesAFileThatCannotBeSplit) {
  options.paths.front() = dir.write("in.gz", gzip("wait\n"));
  Session session(options);
  const auto job = session.start(waiting_job());
  await([&] { return !job.status().hints.empty(); }, "a hint");
  is_open = true;
  job.wait();
  EXPECT_THAT(job.status().hints, ElementsAre(HasSubstr("in.gz\" cannot be split")));
}

}  // namespace
}  // namespace mr::test
