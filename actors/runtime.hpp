/// The only view of CAF that the actors have.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "messages.hpp"

namespace caf {
class actor;
class blocking_actor;
}  // namespace caf

namespace mr::actors {

/// An actor of this process. What is sent to one that has ended is dropped.
struct Address {
  std::uint64_t id = 0;  ///< Never reused.
  std::shared_ptr<const caf::actor> actor{};

  bool operator==(const Address& other) const { return id == other.id; }
};

struct Envelope {
  Address sender;
  Message message;
  Frame frame;  ///< The same, for passing it on.

  template <class T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<T>(message);
  }
};

/// An actor's own handle. Every actor has a thread, so that user code and disks hold up nobody else.
class Self {
 public:
  using Body = std::function<void(Self&)>;
  using Filter = std::function<bool(const Envelope&)>;

  explicit Self(caf::blocking_actor& actor) : actor_(actor) {}

  [[nodiscard]] Address address() const;
  /// Starts an actor that lives until `body` returns.
  Address spawn(Body body) const;  // NOLINT(modernize-use-nodiscard): some are never spoken to

  void send(const Address& to, const Message& message) const { send(to, to_frame(message)); }
  void send(const Address& to, const Frame& frame) const;

  /// The first message that passes the filter. The others wait their turn.
  [[nodiscard]] Envelope receive(const Filter& filter = {});
  [[nodiscard]] Envelope receive_from(const Address& sender) {
    return receive([&](const Envelope& envelope) { return envelope.sender == sender; });
  }
  [[nodiscard]] std::optional<Envelope> receive_within(Time time);

  template <class Answer>
  Answer ask(const Address& to, const Message& request) {
    send(to, request);
    return expect<Answer>(receive_from(to).message);
  }

 private:
  std::optional<Envelope> take_from_mailbox(std::optional<Time> within) const;

  caf::blocking_actor& actor_;
  std::deque<Envelope> passed_over_;
};

/// An actor that serves until it gets Stop, which it does when this goes.
class Service {
 public:
  Service(const Self& owner, Self::Body body) : owner_(owner), address_(owner.spawn(std::move(body))) {}
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() { owner_.send(address_, Stop{}); }

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  const Self& owner_;
  Address address_;
};

/// Its end waits for all actors to end.
class ActorSystem {
 public:
  ActorSystem();
  ActorSystem(const ActorSystem&) = delete;
  ActorSystem& operator=(const ActorSystem&) = delete;
  ~ActorSystem();

  /// An actor that runs on whichever thread uses it.
  [[nodiscard]] Self& self();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mr::actors
