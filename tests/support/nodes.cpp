#include "support/nodes.hpp"

#include <boost/filesystem/operations.hpp>
#include <fmt/format.h>

#include <thread>

namespace mr::test {
namespace {

/// The counters that do not depend on how the work was cut.
Lines exact_counters(const std::string& json) {
  Lines found;
  for (const char* start :
       {R"("orders by tag":{)", R"("JOIN_MATCHED_LEFT_ROWS")", R"("JOIN_MATCHED_RIGHT_ROWS")",
        R"("JOIN_UNMATCHED_LEFT_ROWS")", R"("JOIN_UNMATCHED_RIGHT_ROWS")", R"("MAP_INPUT_RECORDS")"}) {
    const std::string rest = json.substr(json.find(start));
    found.push_back(rest.substr(0, rest.find_first_of(std::string_view(start).ends_with('{') ? "}" : ",}")));
  }
  return found;
}

}  // namespace

Lines operator+(Lines first, const Lines& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void await(const std::function<bool()>& condition, const std::string& what) {
  for (int waits = 0; !condition(); ++waits) {
    if (waits == 12'000) throw std::runtime_error("gave up waiting for " + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

Node::Node(const std::string& credentials, const std::string& listen, const Lines& options, Lines prefix)
    : process(
          std::move(prefix) +
          Lines{program("mr"), "node", "--listen", listen, "--credentials", credentials, "--scratch", scratch.path()} +
          options) {
  await([this] { return process.errors().ends_with('\n'); }, "a node to start");
  const std::string line = process.errors();
  if (!line.starts_with("Listening on ")) throw std::runtime_error(line);
  address = line.substr(13, line.find(" with") - 13);
}

NodeTest::NodeTest() {
  Process({program("mr"), "cluster", "init", credentials}).finish();
  std::string customers;
  std::string orders;
  Random random(1);
  for (int id = 0; id < 3000; ++id) customers += fmt::format("{},name{},region\n", id, id % 1000);
  for (int id = 0; id < 5000; ++id) orders += fmt::format("{},{},{}\n", id, random.below(3500), random.below(10'000));
  dir.write("data/customers", customers);
  dir.write("data/orders", orders);
  boost::filesystem::create_directory(dir / "gate");
}

Node& NodeTest::add_node(const std::string& listen, const Lines& options, const Lines& prefix) {
  return nodes.emplace_back(credentials, listen, options, prefix);
}

Lines NodeTest::on_nodes() const {
  Lines options{"--credentials", credentials};
  for (const Node& node : nodes) options = options + Lines{"--nodes", node.address};
  return options;
}

Lines NodeTest::job(const Lines& options, const std::string& output) const {
  return driver_prefix +
         Lines{program("node-jobs"), "--reducers=6", "--split-size=8K", "--counters", dir / (output + ".json")} +
         options + Lines{dir / "data/customers", dir / "data/orders", dir / output};
}

Lines NodeTest::job_on_nodes(Lines options, bool gated, const std::string& output) const {
  if (gated) options.push_back("-Dgate=" + dir / "gate");
  return job(options + on_nodes() + Lines{"--threads=1", "--libs", program("libmr-test-tags.so")}, output);
}

std::vector<pid_t> NodeTest::await_workers_at_gate(std::size_t count) const {
  await([&] { return names_in(dir / "gate").size() >= count; }, "workers at the gate");
  std::vector<pid_t> workers;
  for (const std::string& name : names_in(dir / "gate")) workers.push_back(std::stoi(name));
  return workers;
}

std::string NodeTest::expect_local_result(Process& driver, const std::string& output) const {
  const Process::Ending ending = driver.finish();
  if (ending.status != 0) throw std::runtime_error(ending.err);
  Process(job({"--overwrite"}, "local")).finish();
  EXPECT_TRUE(read_parts(dir / output) == read_parts(dir / "local"));
  EXPECT_EQ(exact_counters(read_file(dir / (output + ".json"))), exact_counters(read_file(dir / "local.json")));
  return ending.err;
}

std::string NodeTest::failure_of(const Lines& command) {
  const Process::Ending ending = Process(command).finish();
  EXPECT_GT(ending.status, 0);
  return ending.err;
}

}  // namespace mr::test
