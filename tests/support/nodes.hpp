#pragma once

#include <deque>

#include "support/jobs.hpp"
#include "support/process.hpp"

namespace mr::test {

/// Waits for it, and throws if that takes far too long.
void await(const std::function<bool()>& condition, const std::string& what);

/// An `mr node` with a scratch directory of its own.
struct Node {
  /// `prefix` is a command that runs the rest of its arguments.
  Node(const std::string& credentials, const std::string& listen, const Lines& options, Lines prefix);

  TempDir scratch;
  Process process;
  std::string address;
};

/// Runs the program of support/node_jobs.cpp on nodes, and compares it with a run in one process.
class NodeTest : public ::testing::Test {
 protected:
  NodeTest();

  Node& add_node(const std::string& listen = "127.0.0.1:0", const Lines& options = {}, const Lines& prefix = {});
  /// The options that name all nodes.
  [[nodiscard]] Lines on_nodes() const;

  /// The command that writes `output`, and its counters beside it.
  [[nodiscard]] Lines job(const Lines& options, const std::string& output = "out") const;
  /// The same on all nodes, with the library that they lack. Its workers stop at the gate if it is `gated`.
  [[nodiscard]] Lines job_on_nodes(Lines options = {}, bool gated = false, const std::string& output = "out") const;

  /// Returns their process ids.
  std::vector<pid_t> await_workers_at_gate(std::size_t count) const;
  void open_gate() const { dir.write("gate/open", ""); }

  /// Returns what the job wrote to stderr.
  std::string expect_local_result(Process& driver, const std::string& output = "out") const;
  static std::string failure_of(const Lines& command);

  TempDir dir;
  const std::string credentials = dir / "credentials";
  std::deque<Node> nodes;
  Lines driver_prefix;
};

Lines operator+(Lines first, const Lines& second);

}  // namespace mr::test
