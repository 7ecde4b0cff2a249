#pragma once

#include <memory>

#include "memory/memory_pool.hpp"
#include "network/tls.hpp"

namespace mr::detail {

/// A message and the blocks of records that it describes. Copies share their bytes.
struct Frame {
  Buffer message;  ///< Word-aligned.
  std::vector<Buffer> blocks{};
};

/// Frames over TLS. Blocks go from where they lie into the pool at the other end, and a sender waits for a slow
/// receiver, so nothing piles up between them. One thread may receive while another sends.
///
/// Each end first sends "libmr" and its protocol version in 3 bytes. A frame is then the number of its parts and the
/// size of each, in 4 little-endian bytes each, and the parts. One without parts is a heartbeat.
class Channel {
 public:
  /// Goes up with every change to the messages.
  static constexpr std::uint32_t kProtocolVersion = 3;
  static constexpr std::size_t kMaxMessageBytes = 256 << 20;
  /// With room for the largest record.
  static constexpr std::size_t kMaxFrameBytes = (std::size_t{2} << 30) + kMaxMessageBytes;
  static constexpr std::size_t kMaxParts = 1 << 16;
  static constexpr std::chrono::milliseconds kHeartbeatInterval{250};

  /// Calls throw NetworkError. This and `dial` throw Rejected if the other end is not trusted, or of another version.
  Channel(std::unique_ptr<TlsStream> stream, MemoryPool& pool);
  static Channel dial(const Network& network, const Endpoint& endpoint, MemoryPool& pool);

  /// Throws Error, and sends nothing, if the frame is past the limits.
  void send(const Frame& frame);
  /// Due every kHeartbeatInterval while the other end waits.
  void send_heartbeat();

  /// A patient call lets the other end be silent before the frame begins.
  [[nodiscard]] Frame receive(bool patient = false);
  /// For frames that are received from now on.
  void limit_frames(std::size_t bytes) { max_frame_bytes_ = bytes; }
  /// From now on the other end may be silent for as long as its host answers, as when it is suspended.
  void outwait_suspension() { stream_->outwait_suspension(); }
  /// Makes all calls throw, also those that wait.
  void close() const { stream_->close(); }

  /// True if blocks have lately arrived more slowly than the other end could compress them.
  [[nodiscard]] bool is_slow() const;

 private:
  std::unique_ptr<TlsStream> stream_;
  MemoryPool* pool_;
  std::size_t max_frame_bytes_ = kMaxFrameBytes;
  bool stays_on_host_;
  double recent_bytes_ = 0;
  double recent_seconds_ = 0;
};

}  // namespace mr::detail
