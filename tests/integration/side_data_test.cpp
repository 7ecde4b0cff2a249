#include <boost/filesystem/operations.hpp>

#include <atomic>

#include "schedule/side_references.hpp"
#include "side_data/side_cache.hpp"
#include "support/jobs.hpp"
#include "support/process.hpp"

namespace mr::test {
namespace {

namespace fs = boost::filesystem;

class SideDataTest : public JobTest {
 protected:
  SideDataTest() { options.scratch = scratch.path(); }

  /// Runs shell commands in the test's directory.
  void shell(const std::string& commands) {
    const Process::Ending ending = Process({"sh", "-ec", "cd \"$0\"; " + commands, dir.path()}).finish();
    ASSERT_EQ(ending.status, 0) << ending.err;
  }

  /// For each "name" or "name/inner" in the input, the content of that side file.
  static void print_side_files(Job& job) {
    job.read_lines(job.inputs())
        .map([](std::string_view line, Context& context) {
          const std::string_view name = line.substr(0, line.find('/'));
          return read_file(context.side_file(name) + std::string(line.substr(name.size())));
        })
        .write_text(job.output());
  }

  std::string refusal_of(const std::string& archive) {
    options.archives = {dir / archive};
    return failure_of("", print_side_files);
  }

  TempDir scratch;
};

TEST_F(SideDataTest, FilesAndArchivesAreFoundByName) {
  dir.write("a.txt", "A");
  dir.write("b.txt", "B");
  dir.write("tree/sub/é", "X");
  shell("cd tree; ln -s sub/é link; ln sub/é hard; tar cf ../t.tar .; tar czf ../t.tgz .; zip -qr ../t.jar .");
  options.files = {dir / "a.txt," + dir.path() + "/b.txt#other"};
  options.archives = {dir / "t.tar", dir / "t.jar#jar"};
  const Lines lines = run("a.txt\nother\nt.tar/sub/é\nt.tar/link\nt.tar/hard\njar/sub/é\ngz/hard\n", [&](Job& job) {
    job.add_archives(dir / "t.tgz#gz");
    print_side_files(job);
    job.from({0})
        .map([](int /*row*/, Context& context) { return context.side_files().size(); })
        .write_text(dir / "count");
  });
  EXPECT_THAT(lines, ElementsAre("A", "B", "X", "X", "X", "X", "X"));
  EXPECT_THAT(read_output(dir / "count"), ElementsAre("5"));
  EXPECT_THAT(failure_of("absent\n", print_side_files), HasSubstr("pass --files PATH#absent"));
}

TEST_F(SideDataTest, AChangedFileIsNeverServedStale) {
  options.files = {dir.write("side", "old")};
  EXPECT_THAT(run("side\n", print_side_files), ElementsAre("old"));
  shell("cp -p side before; printf new > side; touch -r before side");
  EXPECT_THAT(run(print_side_files), ElementsAre("new"));
}

TEST_F(SideDataTest, MissingAndAmbiguousFilesAreRefusedBeforeAnyWork) {
  options.files = {dir / "absent"};
  EXPECT_THAT(failure_of("", print_side_files), HasSubstr("absent: cannot open"));
  options.files = {dir.write("x/same", "1"), dir.write("y/same", "2")};
  EXPECT_THAT(failure_of(print_side_files), HasSubstr("both called same"));
}

TEST_F(SideDataTest, ASideFileIsProtectedAsAnInputIs) {
  run("a\n", copy_lines);
  options.files = {out + "/part-m-00000"};
  options.overwrite = true;
  EXPECT_THAT(failure_of(copy_lines), HasSubstr("--overwrite would remove the input out/part-m-00000"));
  options.files = {*(options.counters_file = dir.write("side", "mine"))};
  EXPECT_THAT(failure_of(copy_lines), HasSubstr("--counters would overwrite the input side"));
  EXPECT_EQ(read_file(dir / "side"), "mine");
}

TEST_F(SideDataTest, ATypedFormIsParsedOnceForAllTasks) {
  options.files = {dir.write("factor", "3")};
  options.split_size = 2;
  std::atomic<int> parses = 0;
  const Lines lines = run("1\n2\n3\n4\n", [&](Job& job) {
    const auto factor =
        job.side_data("factor", [&](const std::string& path) { return ++parses, parse<int>(read_file(path)); });
    job.read_lines(in)
        .map([factor](std::string_view line, Context& context) { return parse<int>(line) * factor.get(context); })
        .write_text(out);
  });
  EXPECT_THAT(lines, ElementsAre("3", "6", "9", "12"));
  EXPECT_EQ(parses, 1);
}

TEST_F(SideDataTest, AnArchiveThatLeadsOutsideExpandsTooFarOrIsDamagedIsRefused) {
  shell(
      "mkdir d; echo x > f; cd d; tar cPf ../up.tar ../f; tar cPf ../root.tar \"$PWD/../f\"; ln -s .. up; tar cf "
      "../link.tar up;"
      "rm up; ln -s . self; ln -s self/.. sneaky; tar cf ../chain.tar self sneaky;"
      "mkdir ../target e; ln -s \"$PWD/../target\" door; ln -s /x e/l; tar cf ../through.tar door; tar rf "
      "../through.tar --transform s,^e,door, e/l;"
      "truncate -s 1T hole; tar cSf ../bomb.tar hole; rm hole; seq 100000 > n; tar czf ../whole.tgz n; head -c 9000 "
      "../whole.tgz > ../cut.tgz");
  for (const char* archive : {"up.tar", "root.tar", "link.tar", "chain.tar", "through.tar"})
    EXPECT_THAT(refusal_of(archive), HasSubstr("leads outside its folder")) << archive;
  EXPECT_THAT(refusal_of("bomb.tar"), HasSubstr("bomb.tar: the archive expands past its limit"));
  EXPECT_THAT(refusal_of("cut.tgz"), HasSubstr("cut.tgz: the archive cannot be read"));
}

TEST_F(SideDataTest, OnlyUnleasedCopiesAreEvictedAndTheLeastRecentlyUsedFirst) {
  const detail::SideCache cache(scratch.path(), 250);
  std::map<std::string, detail::SideFile> files;
  for (const char* name : {"a", "b", "c", "d"})
    files.merge(detail::resolve_side_files({{dir.write(name, std::string(100, *name)), false}}));
  const auto cached = [&] {
    std::string names;
    for (const auto& [name, file] : files)
      names += fs::exists(detail::SideCache::path_of(scratch.path(), file.content)) ? name : "";
    return names;
  };
  const detail::File leased = cache.lease(files["a"], files["a"].path);
  for (const char* name : {"b", "c", "d", "b"}) static_cast<void>(cache.lease(files[name], files[name].path));
  EXPECT_EQ(cached(), "abcd");
  cache.evict();
  EXPECT_EQ(cached(), "ab");
}

TEST_F(SideDataTest, AJobHoldsItsCopiesWhileItRunsAndNoLonger) {
  options.files = {dir.write("side", "content")};
  options.cache_size = 0;
  const Lines paths = run("x\n", [&](Job& job) {
    job.read_lines(in)
        .map([&](std::string_view /*line*/, Context& context) {
          detail::SideCache(scratch.path(), 0).evict();
          return read_file(context.side_file("side")) == "content" ? context.side_file("side") : "/";
        })
        .write_text(out);
  });
  EXPECT_FALSE(fs::exists(paths.at(0)));
}

TEST(SideReferences, ALeaseLastsFromAWorkersFirstAttemptToItsLast) {
  detail::SideReferences references;
  EXPECT_EQ(references.start({0, 0, 0}, 1, {"f"}), Lines{"f"});
  EXPECT_EQ(references.start({0, 1, 0}, 1, {"f"}), Lines{});
  EXPECT_EQ(references.start({0, 2, 0}, 2, {"f"}), Lines{"f"});
  EXPECT_EQ(references.end({0, 0, 0}), Lines{});
  EXPECT_EQ(references.end({0, 0, 0}), Lines{}) << "a repeated report releases nothing";
  EXPECT_EQ(references.end({0, 1, 0}), Lines{"f"});
  EXPECT_THAT(references.holders(), ElementsAre(std::pair{detail::AttemptId{0, 2, 0}, 2}));
}

}  // namespace
}  // namespace mr::test
