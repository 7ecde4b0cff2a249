// `mr node` daemons on loopback.
#include "support/nodes.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <unistd.h>

#include <csignal>

#include "network/socket.hpp"
#include "node/node.hpp"

namespace mr::test {
namespace {

namespace fs = boost::filesystem;
using namespace actors;  // NOLINT(google-build-using-namespace)

class Nodes : public NodeTest {
 protected:
  /// The time at which each copy in the node's cache was made, by its content.
  static std::map<std::string, std::int64_t> cached_in(const Node& node) {
    std::map<std::string, std::int64_t> copies;
    struct stat status {};
    for (const fs::directory_entry& entry :
         fs::directory_iterator(node.scratch / ("libmr-cache-" + std::to_string(geteuid())))) {
      if (stat((entry.path() / "data").c_str(), &status) == 0)
        copies[entry.path().filename().string()] = version_of(status).modified_ns;
    }
    return copies;
  }

  static bool is_running(pid_t process) {
    const std::string state = Process({"cat", "/proc/" + std::to_string(process) + "/stat"}).finish().out;
    return !state.empty() && state.find(") Z") == std::string::npos;
  }

  [[nodiscard]] std::string status() const {
    return Process(Lines{program("mr"), "cluster", "status"} + on_nodes()).finish().out;
  }
};

TEST_F(Nodes, GetTheExecutableLibrariesAndSideDataOnce) {
  const Node& node = add_node();
  add_node("localhost:0");
  const Lines options{"--overwrite", "--files", dir / "data/customers"};
  Process first(job_on_nodes(options));
  expect_local_result(first);
  const auto copies = cached_in(node);
  EXPECT_EQ(copies.size(), 3);

  Process second(job_on_nodes(options));
  expect_local_result(second);
  EXPECT_EQ(cached_in(node), copies);
}

TEST_F(Nodes, EvictOnlyWhatNoJobUses) {
  const Node& node = add_node("127.0.0.1:0", {"--cache-size=0"});
  Process driver(job_on_nodes({"--files", dir / "data/customers"}, true));
  await_workers_at_gate(1);
  EXPECT_EQ(cached_in(node).size(), 3);
  open_gate();
  expect_local_result(driver);
  await([&] { return cached_in(node).empty(); }, "the cache to empty");
}

TEST_F(Nodes, WorkOverIpv6AndOnGivenPorts) {
  if (!fs::exists("/proc/net/if_inet6") || read_file("/proc/net/if_inet6").find(" lo") == std::string::npos)
    GTEST_SKIP() << "no IPv6";
  const std::string port = std::to_string(local_port(listen_on("::1", {})));
  add_node("[::1]:0", {"--worker-ports", port});
  add_node("[::1]:0");
  Process driver(job_on_nodes({}, true));
  await_workers_at_gate(2);
  EXPECT_THAT(failure_of({program("mr"), "node", "--credentials", credentials, "--listen", "[::1]:" + port}),
              HasSubstr("already in use"));
  open_gate();
  expect_local_result(driver);
}

TEST_F(Nodes, ServeJobsSideBySideAndLetTheRestWait) {
  add_node("127.0.0.1:0", {"--threads=2", "--memory=64M"});
  Process first(job_on_nodes({}, true, "first"));
  Process second(job_on_nodes({}, true, "second"));
  await_workers_at_gate(2);
  EXPECT_THAT(status(), ::testing::ContainsRegex("up +2 +2 +64M +0M"));
  Process third(job_on_nodes({}, false, "third"));
  await([&] { return third.errors().find("busy with other jobs") != std::string::npos; }, "the third job to wait");
  EXPECT_THAT(failure_of(job_on_nodes({"--memory=1G"})), HasSubstr("it has 64M of memory for all jobs"));

  open_gate();
  expect_local_result(first, "first");
  expect_local_result(second, "second");
  expect_local_result(third, "third");
}

TEST_F(Nodes, OneThatComesLateJoinsTheRunningJob) {
  add_node();
  const std::string late = "127.0.0.1:" + std::to_string(local_port(listen_on("127.0.0.1", {})));
  Process driver(job_on_nodes({"--nodes", late}, true));
  await_workers_at_gate(1);
  add_node(late);
  await_workers_at_gate(2);
  open_gate();
  EXPECT_THAT(expect_local_result(driver),
              AllOf(HasSubstr("waiting for node " + late), HasSubstr(late + " has joined")));
}

TEST_F(Nodes, WorkersEndWithTheirDriver) {
  add_node();
  for (const Lines& command : {job_on_nodes({}, true), job({"--workers=1", "-Dgate=" + dir / "gate"})}) {
    Process driver(command);
    const pid_t worker = await_workers_at_gate(1).at(0);
    ASSERT_TRUE(is_running(worker));
    kill(worker, SIGSTOP);
    driver.signal(SIGKILL);
    await([&] { return !is_running(worker); }, "the worker to end");
    fs::remove(dir / ("gate/" + std::to_string(worker)));
  }
  await([&] { return names_in(nodes[0].scratch.path()).size() == 1; }, "all but the cache to go");
}

TEST_F(Nodes, OneThatCannotLoadTheExecutableOrIsNotThereIsNamed) {
  const std::string address = add_node().address;
  EXPECT_THAT(failure_of(job(on_nodes())),
              AllOf(HasSubstr("node " + address), HasSubstr("libmr-test-tags.so"), HasSubstr("--libs")));
  const Lines command = job_on_nodes({"--peer-timeout=1"});
  nodes[0].process.signal(SIGKILL);
  EXPECT_THAT(failure_of(command), HasSubstr("no worker to run the job.\nnode " + address + ": cannot connect"));
  EXPECT_THAT(status(), HasSubstr("down"));
}

TEST_F(Nodes, NeedCredentialsThatAreTheirOwnAndPrivate) {
  const Lines node{program("mr"), "node", "--listen=127.0.0.1:0"};
  EXPECT_THAT(failure_of(node), HasSubstr("--credentials is required"));
  EXPECT_THAT(failure_of(node + Lines{"--credentials", dir.path()}), HasSubstr("mr cluster init"));
  EXPECT_THAT(failure_of({program("mr"), "cluster", "init", credentials}), HasSubstr("credentials here already"));

  add_node();
  Process({program("mr"), "cluster", "init", dir / "other"}).finish();
  EXPECT_THAT(failure_of(job({"--nodes", nodes[0].address, "--credentials", dir / "other"})),
              HasSubstr("its certificate is not trusted"));

  EXPECT_EQ(fs::status(credentials + "/node.key").permissions(), fs::owner_read | fs::owner_write);
  fs::permissions(credentials + "/node.key", fs::add_perms | fs::group_read);
  EXPECT_THAT(failure_of(node + Lines{"--credentials", credentials}), HasSubstr("chmod 600"));
}

TEST_F(Nodes, StrangersAtAnyPortDoNotDisturbAJob) {
  const std::uint16_t worker_port = local_port(listen_on("127.0.0.1", {}));
  const Endpoint node =
      parse_endpoint(add_node("127.0.0.1:0", {"--worker-ports", std::to_string(worker_port)}).address);
  add_node();
  Process driver(job_on_nodes({}, true));
  await_workers_at_gate(2);
  const Network stranger(throw_away_credentials(), std::chrono::seconds(30));
  MemoryPool pool(1 << 20);
  std::vector<File> clients;
  for (const Endpoint& port : {node, Endpoint{node.host, worker_port}}) {
    for (int i = 0; i < 300; ++i)
      clients.push_back(connect_to(port, [&](int socket, short events) { stranger.wait(socket, events); }));
    ASSERT_GT(write(clients.back().descriptor(), "GET / HTTP/1.0\r\n\r\n", 18), 0);
    EXPECT_THROW(Channel::dial(stranger, port, pool), Rejected);
  }
  EXPECT_THAT(status(), Not(HasSubstr("down")));
  open_gate();
  EXPECT_THAT(expect_local_result(driver), Not(HasSubstr("lost")));
}

TEST_F(Nodes, NamesFromADriverCannotLeaveTheScratchDirectory) {
  const Network network(load_credentials(credentials, ClusterRole::driver), std::chrono::seconds(30));
  MemoryPool pool(1 << 20);
  Channel channel = Channel::dial(network, parse_endpoint(add_node().address), pool);
  const auto refusal_of = [&](const Message& request) {
    channel.send(to_frame(request));
    return std::get<Failure>(from_frame(channel.receive())).message;
  };
  EXPECT_THAT(refusal_of(Lease{{{"", false, "../x"}}}), HasSubstr("does not name a file's content"));
  EXPECT_THAT(refusal_of(Chunk{{"", false, "../x"}, 0, {}, true}), HasSubstr("does not name a file's content"));
  EXPECT_THAT(refusal_of(StartWorker{"job", "../x", {}, {}}), HasSubstr("does not name a file's content"));
  EXPECT_THAT(refusal_of(StartWorker{"job", "x", {{"../../x", "x"}}, {}}), HasSubstr("a plain file name"));
  EXPECT_THAT(names_in(nodes[0].scratch.path()), Not(::testing::Contains(::testing::StartsWith("x"))));
}

}  // namespace
}  // namespace mr::test
