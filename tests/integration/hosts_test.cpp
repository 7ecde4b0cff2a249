// Nodes with a network or a file system of their own, as on separate hosts. Only root can make those.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "support/nodes.hpp"

namespace mr::test {
namespace {

/// Hosts 1 to 3 have a node each. Host 0 has the driver and the switch.
class Hosts : public NodeTest, public ::testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (geteuid() != 0 || Process({"unshare", "--net", "--mount", "true"}).finish().status != 0)
      GTEST_SKIP() << "namespaces need root";
    // Each namespace lasts as long as a process that is in it, so a test that is killed leaves none behind.
    for (int host = 0; host < 4; ++host) {
      const Process& keeper = keepers_.emplace_back(Lines{"unshare", "--net", "sh", "-c", "echo >&2; exec cat"});
      await([&] { return !keeper.errors().empty(); }, "a namespace");
      on(host, "ip link set lo up");
    }
    on(0, "ip link add switch type bridge; ip addr add 10.77.0.10/24 dev switch; ip link set switch up");
    for (int host = 1; host <= 3; ++host) {
      on(0, fmt::format("ip link add port{0} type veth peer name eth0 netns {1}; ip link set port{0} master switch up",
                        host, keeper(host)));
      on(host, fmt::format("ip addr add 10.77.0.{}/24 dev eth0; ip link set eth0 up", host));
    }
    driver_prefix = enter(0);
  }

  [[nodiscard]] pid_t keeper(int host) const { return keepers_.at(static_cast<std::size_t>(host)).pid(); }
  [[nodiscard]] Lines enter(int host) const { return {"nsenter", "--net", "--target", std::to_string(keeper(host))}; }
  void on(int host, const std::string& script) const {
    const Process::Ending ending = Process(enter(host) + Lines{"sh", "-ec", script}).finish();
    if (ending.status != 0) throw std::runtime_error(script + "\n" + ending.err);
  }

  /// `mounts` is a script that changes the files of that host alone. It finds the node's scratch directory in $8.
  Node& start_node(int host, const std::string& mounts = "true") {
    return add_node(fmt::format("10.77.0.{}:7100", host), {},
                    enter(host) + Lines{"unshare", "--mount", "sh", "-ec", mounts + "; exec \"$@\"", "sh"});
  }

  /// Runs the job on three nodes, with `strike` at a point where each holds runs that the others still need.
  std::string run_with(const std::function<void(const std::vector<pid_t>&)>& strike) {
    for (int host = 1; host <= 3; ++host) start_node(host);
    Process driver(
        job_on_nodes({"--peer-timeout=1.5", "--no-speculation", std::string("-Dstrategy=") + GetParam()}, true));
    strike(await_workers_at_gate(3));
    open_gate();
    return expect_local_result(driver);
  }

 private:
  std::deque<Process> keepers_;
};

TEST_P(Hosts, AKilledWorker) {
  EXPECT_THAT(run_with([](const std::vector<pid_t>& workers) { kill(workers[0], SIGKILL); }), HasSubstr("SIGKILL"));
}

TEST_P(Hosts, AFrozenWorker) {
  EXPECT_THAT(run_with([](const std::vector<pid_t>& workers) { kill(workers[1], SIGSTOP); }),
              HasSubstr("no answer for 1.5 s"));
}

TEST_P(Hosts, AHostThatVanishes) {
  EXPECT_THAT(run_with([this](const auto& /*workers*/) { on(0, "ip link set port2 nomaster"); }),
              HasSubstr("lost node 10.77.0.2:7100"));
}

TEST_P(Hosts, ACutLinkBetweenTwoWorkers) {
  const auto cut = [this](const auto& /*workers*/) {
    // Their packets for each other go to a hardware address that nobody has.
    on(1, "ip neigh replace 10.77.0.3 lladdr 02:00:00:00:00:99 dev eth0 nud permanent");
    on(3, "ip neigh replace 10.77.0.1 lladdr 02:00:00:00:00:99 dev eth0 nud permanent");
  };
  EXPECT_THAT(run_with(cut),
              ::testing::ContainsRegex("node 10.77.0.[13]:7100 cannot fetch from node 10.77.0.[13]:7100"));
}

TEST_P(Hosts, ANodeThatRestartsJoinsAgain) {
  const auto restart = [this](const auto& /*workers*/) {
    nodes[0].process.signal(SIGKILL);
    nodes[0].process.wait();
    start_node(1);
    await_workers_at_gate(4);
  };
  EXPECT_THAT(run_with(restart), HasSubstr("node 10.77.0.1:7100 has joined"));
}

INSTANTIATE_TEST_SUITE_P(Join, Hosts, ::testing::Values("shuffle", "broadcast"),
                         [](const auto& strategy) { return strategy.param; });

using HostFiles = Hosts;

TEST_F(HostFiles, ANodeThatDoesNotShareTheDriversFilesIsNamed) {
  const auto failure_with = [&](const std::string& mounts) {
    nodes.clear();
    start_node(1);
    start_node(2, mounts);
    return failure_of(job_on_nodes({}, false, "results/out"));
  };
  dir.write("results/old", "");
  EXPECT_THAT(failure_with("mount -t tmpfs none " + dir / "data"),
              HasSubstr("node 10.77.0.2:7100: cannot read the input"));
  EXPECT_THAT(failure_with("mount --bind " + dir.write("other", "1,2,3\n") + " " + dir / "data/orders"),
              ::testing::ContainsRegex("node 10.77.0.2:7100: .*/orders is not the file that the driver sees"));
  EXPECT_THAT(failure_with("mount -t tmpfs none " + dir / "results"),
              HasSubstr("node 10.77.0.2:7100: cannot write the output"));
  EXPECT_THAT(failure_with("mount -t tmpfs -o noexec none $8"),
              AllOf(HasSubstr("node 10.77.0.2:7100: cannot run"), HasSubstr("noexec")));
}

TEST_F(HostFiles, AFullScratchDiskIsWorkedAround) {
  start_node(1);
  const Node& small = start_node(2, "mount -t tmpfs -o size=500M none $8");
  const std::string numbers = dir / "data/numbers";
  on(0, "seq 600000 > " + numbers);
  const Lines sort = enter(0) +
                     Lines{program("sort-lines"), "--memory=1M", "--threads=1", "--overwrite", numbers, dir / "out"} +
                     on_nodes();
  ASSERT_EQ(Process(sort).finish().status, 0);
  const Lines expected = read_output(dir / "out");
  // What it has cached stays, and nothing more fits.
  on(0, fmt::format("nsenter --mount --target {0} sh -c 'mount -o remount,size=$(du -sk {1} | cut -f1)k {1}'",
                    small.process.pid(), small.scratch.path()));

  const Process::Ending ending = Process(sort).finish();
  ASSERT_EQ(ending.status, 0) << ending.err;
  EXPECT_THAT(ending.err, HasSubstr("failed attempts"));
  EXPECT_TRUE(read_output(dir / "out") == expected);
}

}  // namespace
}  // namespace mr::test
