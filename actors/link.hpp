#pragma once

#include "runtime.hpp"

namespace mr::actors {

/// A connection between its owner and one actor of another process, with heartbeats both ways. It is two actors: one
/// takes what is to go out, and one brings the owner what comes in, and Disconnected at the end.
class Link {
 public:
  Link(Self& owner, Channel channel);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  /// What has not gone out by then is dropped.
  ~Link() { channel_->close(); }

  [[nodiscard]] const Address& out() const { return writer_.address(); }
  [[nodiscard]] bool brought(const Envelope& envelope) const { return envelope.sender == reader_; }

 private:
  std::shared_ptr<Channel> channel_;
  Service writer_;
  Address reader_;
};

}  // namespace mr::actors
