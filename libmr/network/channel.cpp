#include "network/channel.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace mr::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kGreeting = "libmr";

std::span<char> bytes_of(std::span<std::uint32_t> numbers) {
  return {reinterpret_cast<char*>(numbers.data()), numbers.size_bytes()};
}

}  // namespace

Channel::Channel(std::unique_ptr<TlsStream> stream, MemoryPool& pool)
    : stream_(std::move(stream)), pool_(&pool), stays_on_host_(stays_on_host(stream_->socket())) {
  while (const short events = stream_->shake_hands()) stream_->network().wait(stream_->socket().descriptor(), events);
  std::array<char, kGreeting.size() + sizeof kProtocolVersion> theirs{};
  std::array ours = theirs;
  store(std::copy(kGreeting.begin(), kGreeting.end(), ours.data()), kProtocolVersion);
  // The client listens first: that is how it learns that its certificate was refused.
  const auto listen = [&] { stream_->read({theirs.data(), theirs.size() - 1}); };
  if (stream_->side() == TlsStream::Side::client) listen();
  stream_->write({ours.data(), ours.size() - 1});
  stream_->flush();
  if (stream_->side() == TlsStream::Side::server) listen();
  if (!std::equal(kGreeting.begin(), kGreeting.end(), theirs.begin())) throw Rejected("it is no libmr node or worker.");
  if (theirs != ours) {
    throw Rejected(
        fmt::format("it speaks version {} of libmr's protocol, and this program version {}.\n"
                    "Build the job and `mr` from the same release of libmr.",
                    load<std::uint32_t>(theirs.data() + kGreeting.size()), kProtocolVersion));
  }
}

Channel Channel::dial(const Network& network, const Endpoint& endpoint, MemoryPool& pool) {
  File socket = connect_to(endpoint, [&](int descriptor, short events) { network.wait(descriptor, events); });
  return {std::make_unique<TlsStream>(network, std::move(socket), TlsStream::Side::client), pool};
}

void Channel::send(const Frame& frame) {
  std::vector<std::uint32_t> header{static_cast<std::uint32_t>(1 + frame.blocks.size()),
                                    static_cast<std::uint32_t>(frame.message.size())};
  std::size_t total = frame.message.size();
  for (const Buffer& block : frame.blocks) {
    header.push_back(static_cast<std::uint32_t>(block.size()));
    total += block.size();
  }
  const auto check = [](std::size_t amount, std::size_t limit, const char* unit) {
    if (amount <= limit) return;
    throw Error(fmt::format("a message of {} {} is too large to send; the limit is {}.", amount, unit, limit));
  };
  check(frame.message.size(), kMaxMessageBytes, "bytes");
  check(total, kMaxFrameBytes, "bytes with its blocks");
  check(frame.blocks.size(), kMaxParts - 1, "blocks");
  stream_->write({bytes_of(header).data(), bytes_of(header).size()});
  stream_->write(frame.message.view());
  for (const Buffer& block : frame.blocks) stream_->write(block.view());
  stream_->flush();
}

void Channel::send_heartbeat() {
  stream_->write({"\0\0\0\0", sizeof(std::uint32_t)});
  stream_->flush();
}

Frame Channel::receive(bool patient) {
  std::uint32_t parts = 0;
  while (parts == 0) stream_->read(bytes_of({&parts, 1}), patient);
  if (parts > kMaxParts) throw NetworkError("it sent a frame with too many parts.");
  std::vector<std::uint32_t> sizes(parts);
  stream_->read(bytes_of(sizes));
  std::size_t total = 0;
  for (const std::uint32_t size : sizes) total += size;
  if (sizes[0] > kMaxMessageBytes || total > max_frame_bytes_) throw NetworkError("it sent a frame that is too large.");

  Frame frame;
  std::chrono::duration<double> waited{};
  for (std::size_t part = 0; part < parts; ++part) {
    const Buffer& into = (part == 0 ? frame.message : frame.blocks.emplace_back()) = pool_->allocate(sizes[part]);
    waited += stream_->read({into.data(), into.size()});
  }
  constexpr double kRemembered = 8 << 20;
  const double fading = kRemembered / (kRemembered + static_cast<double>(total));
  recent_bytes_ = recent_bytes_ * fading + static_cast<double>(total);
  recent_seconds_ = recent_seconds_ * fading + waited.count();
  return frame;
}

bool Channel::is_slow() const {
  // LZ4 takes about 500 MB a second, and usually saves half.
  constexpr double kWorthCompressing = 250e6;
  return !stays_on_host_ && recent_bytes_ < kWorthCompressing * recent_seconds_;
}

}  // namespace mr::detail
