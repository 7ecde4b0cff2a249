#include <gmock/gmock.h>

#include <future>

#include "network/channel.hpp"
#include "network/listener.hpp"
#include "node/node_capacity.hpp"
#include "support/files.hpp"

namespace mr::test {
namespace {

using namespace actors;  // NOLINT(google-build-using-namespace)
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::chrono::seconds kTimeout(30);

TEST(Endpoints, AreNamesOrAddressesWithAPort) {
  EXPECT_EQ(parse_endpoint("[::1]:7100").host, "::1");
  for (const char* text : {"host-1.example:1", "10.0.0.1:65535", "[fe80::1%eth0]:7100"})
    EXPECT_EQ(to_string(parse_endpoint(text)), text);
  for (const char* text : {"", "host", "7100", ":7100", "host:", "host:65536", "host:-1", "::1:7100", "[::1]", "a b:1"})
    EXPECT_THROW(parse_endpoint(text), UsageError) << text;
  EXPECT_EQ(parse_port_range("7101-7108").last, 7108);
  EXPECT_THROW(parse_port_range("9-8"), UsageError);
}

class Channels : public ::testing::Test {
 protected:
  static std::string new_credentials(const std::string& directory) {
    create_cluster_credentials(directory);
    return directory;
  }

  /// Has the listener give its next trusted client to `serve`.
  std::future<void> accept(std::function<void(std::unique_ptr<TlsStream>)> serve) {
    return std::async(std::launch::async, [this, serve = std::move(serve)] { serve(listener.accept()); });
  }
  Channel dial(const Network& from) { return Channel::dial(from, {"127.0.0.1", listener.port()}, pool); }

  Buffer buffer_of(const std::string& text) {
    Buffer buffer = pool.allocate(text.size());
    text.copy(buffer.data(), text.size());
    return buffer;
  }

  const TempDir dir;
  const std::string credentials = new_credentials(dir / "ours");
  const Network node{load_credentials(credentials, ClusterRole::node), kTimeout};
  const Network driver{load_credentials(credentials, ClusterRole::driver), kTimeout};
  MemoryPool pool{64 << 20};
  Listener listener{node, "127.0.0.1", {}};
};

TEST_F(Channels, CarryFramesUpToTheirLimit) {
  auto echo = accept([this](std::unique_ptr<TlsStream> stream) {
    Channel channel(std::move(stream), pool);
    channel.limit_frames(4 << 20);
    while (true) channel.send(channel.receive());
  });
  Channel channel = dial(driver);
  const std::string large = Random(1).text(3 << 20, "abcdef");
  channel.send_heartbeat();
  channel.send({buffer_of("message"), {buffer_of(large), {}}});
  const Frame answer = channel.receive();
  EXPECT_EQ(answer.message.view(), "message");
  EXPECT_TRUE(answer.blocks.at(0).view() == large);
  EXPECT_TRUE(answer.blocks.at(1).empty());

  EXPECT_THROW((channel.send({{}, {buffer_of(large), buffer_of(large)}}), channel.receive()), NetworkError);
  EXPECT_THAT([&] { echo.get(); }, ThrowsMessage<NetworkError>(HasSubstr("too large")));
}

TEST_F(Channels, OnlyTheClustersDriversGetIn) {
  auto server = accept([this](std::unique_ptr<TlsStream> stream) { Channel(std::move(stream), pool); });
  Credentials stranger = load_credentials(new_credentials(dir / "theirs"), ClusterRole::driver);
  EXPECT_THAT([&] { dial(Network(stranger, kTimeout)); },
              ThrowsMessage<Rejected>(HasSubstr("its certificate is not trusted")));
  stranger.authority = load_credentials(credentials, ClusterRole::driver).authority;
  EXPECT_THAT([&] { dial(Network(stranger, kTimeout)); },
              ThrowsMessage<Rejected>(HasSubstr("it refused this end's certificate")));
  EXPECT_THAT([&] { dial(node); }, ThrowsMessage<Rejected>(HasSubstr("it refused this end's certificate")));

  dial(driver);
  EXPECT_NO_THROW(server.get());
}

TEST_F(Channels, AnotherProtocolVersionIsNamed) {
  std::promise<void> refused;
  auto server = accept([&](std::unique_ptr<TlsStream> stream) {
    stream->write({"libmr\x63\0\0", 8});
    stream->flush();
    refused.get_future().wait();
  });
  EXPECT_THAT([&] { dial(driver); }, ThrowsMessage<Rejected>(HasSubstr("it speaks version 99 of libmr's protocol")));
  refused.set_value();
}

TEST_F(Channels, APeerThatSaysNothingIsGivenUp) {
  const Network impatient(load_credentials(credentials, ClusterRole::driver), std::chrono::milliseconds(100));
  EXPECT_THAT([&] { dial(impatient); }, ThrowsMessage<NetworkError>(HasSubstr("no answer")));
}

TEST(NodeCapacity, ThreadsAreDividedAnewAndMemoryIsNot) {
  NodeCapacity node(8, 80 << 20);
  const NodeCapacity::Share first(node, 0, 0);
  EXPECT_EQ(first.slots(), 8);
  EXPECT_EQ(first.memory(), 20 << 20);
  {
    const NodeCapacity::Share modest(node, 1, 0);
    const NodeCapacity::Share third(node, 100, 30 << 20);
    EXPECT_EQ(modest.slots(), 1);
    EXPECT_EQ(first.slots() + third.slots(), 7);
    EXPECT_THAT([&] { NodeCapacity::Share(node, 0, 0); }, ThrowsMessage<Error>(HasSubstr("busy")));
  }
  EXPECT_EQ(first.slots(), 8);
  EXPECT_EQ(node.status().free_memory, 60 << 20);
}

}  // namespace
}  // namespace mr::test
