#include <boost/filesystem/operations.hpp>

#include <csignal>

#include "support/jobs.hpp"
#include "support/process.hpp"

namespace mr::test {
namespace {

class Output : public JobTest {
 protected:
  /// Starts a job on a pipe, and waits until it has staged its output.
  std::unique_ptr<Process> start_stuck_job(const std::string& output) {
    const std::size_t before = names_in(dir.path()).size();
    auto job = std::make_unique<Process>(Lines{program("wordcount"), "--overwrite", "/dev/stdin", output});
    job->feed(std::string(1 << 20, '\n'));  // More than a pipe holds, so the job is reading.
    EXPECT_EQ(names_in(dir.path()).size(), before + 1);
    return job;
  }
};

TEST_F(Output, AnExistingOneIsRefusedBeforeAnyWork) {
  dir.write("in", "a\n");
  boost::filesystem::create_directory(out);
  const auto never = [](std::string_view /*line*/) -> bool { throw std::logic_error("the job ran"); };
  EXPECT_THAT(failure_of([&](Job& job) { job.read_lines(in).filter(never).write_text(out); }),
              HasSubstr("out: the output already exists"));
}

TEST_F(Output, OverwriteSwapsOnlyOnSuccess) {
  options.reducers = 3;
  run("old\n", count_words);
  options.overwrite = true;
  dir.write("in", "\xFF\xFE");
  EXPECT_THAT(failure_of(count_words), HasSubstr("UTF-16"));
  EXPECT_THAT(read_output(out), ElementsAre("old\t1"));

  options.reducers = 1;
  EXPECT_THAT(run("new\n", count_words), ElementsAre("new\t1"));
  EXPECT_THAT(names_in(out), ElementsAre("_SUCCESS", "part-r-00000"));
  EXPECT_THAT(names_in(dir.path()), ElementsAre("in", "out"));
}

TEST_F(Output, OverwriteRefusesWhatIsNotJustAJobsOutput) {
  run("a\n", count_words);
  options.overwrite = true;
  boost::filesystem::create_symlink(out + "/part-r-00000", dir / "link");
  options.paths = {dir / "link", out + "/"};
  EXPECT_THAT(failure_of(count_words), HasSubstr("would remove the input link"));
  options.paths = {in, in};
  EXPECT_THAT(failure_of(count_words), HasSubstr("is no directory"));
  options.paths = {in, out};
  boost::filesystem::remove(out + "/_SUCCESS");
  EXPECT_THAT(failure_of(count_words), HasSubstr("has no _SUCCESS"));
  dir.write("out/_SUCCESS", "");
  dir.write("out/notes.txt", "mine");
  EXPECT_THAT(failure_of(count_words), HasSubstr("holds notes.txt"));
}

TEST_F(Output, MissingParentsAreMadeOnlyForAJobThatSucceeds) {
  options.paths = {in, dir / "x/y/z"};
  EXPECT_THAT(failure_of("\xFF\xFE", copy_lines), HasSubstr("UTF-16"));
  dir.write("in", "a\n");
  Session(options).run(copy_lines);
  EXPECT_THAT(read_output(dir / "x/y/z"), ElementsAre("a"));
}

TEST_F(Output, TwoOutputsMayNotOverlap) {
  const auto job = [this](Job& plan) {
    plan.read_lines(in).write_text(out);
    plan.read_lines(in).write_text(out + "/inner");
  };
  EXPECT_THAT(failure_of("a\n", job), HasSubstr("overlaps"));
}

TEST_F(Output, AnInterruptedJobLeavesOnlyTheOldOutput) {
  run("old\n", count_words);
  for (const int signal : {SIGINT, SIGTERM}) {
    const auto job = start_stuck_job(out);
    job->signal(signal);
    EXPECT_EQ(job->wait().status, -signal);
    EXPECT_THAT(names_in(dir.path()), ElementsAre("in", "out"));
    EXPECT_THAT(read_output(out), ElementsAre("old\t1"));
  }
}

TEST_F(Output, TheNextRunRemovesWhatAKilledOneLeftButNotWhatALiveOneUses) {
  const auto alive = start_stuck_job(dir / "alive");
  const auto killed = start_stuck_job(dir / "killed");
  killed->signal(SIGKILL);
  killed->wait();

  run("a\n", count_words);

  EXPECT_EQ(alive->feed("still here\n").finish().status, 0);
  EXPECT_THAT(sorted(read_output(dir / "alive")), ElementsAre("here\t1", "still\t1"));
  EXPECT_THAT(names_in(dir.path()), ElementsAre("alive", "in", "out"));
}

TEST_F(Output, AnOutputThatACrashLeftSetAsideComesBack) {
  const std::string of_another_host = ".mr-staging-0123456789abcdef-1-1-1-0";
  dir.write(of_another_host + "/aside/out/part-r-00000", "old\n");
  dir.write(of_another_host + "/aside/out/_SUCCESS", "");
  dir.write(".mr-staging-notes/mine", "");
  dir.write("in", "a\n");
  EXPECT_THROW(Session(options).run(copy_lines), Error) << "the output exists again";
  EXPECT_THAT(read_output(out), ElementsAre("old"));
  EXPECT_THAT(names_in(dir.path()), ElementsAre(of_another_host, ".mr-staging-notes", "in", "out"));
}

TEST_F(Output, AFailedJobLeavesNoParentThatItMadeForTwoOutputs) {
  dir.write("in", "a\n");
  const auto failing = [&](Job& job) {
    const auto numbers = job.read_lines(job.input(0)).map(parse<int>);
    numbers.write_text(dir / "new/a");
    numbers.write_text(dir / "new/b");
  };
  EXPECT_THROW(Session(options).run(failing), Error);
  EXPECT_THAT(names_in(dir.path()), ElementsAre("in"));
}

}  // namespace
}  // namespace mr::test
