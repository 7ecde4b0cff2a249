/// The only view of CAF that the actors have.
#pragma once

#include <boost/mp11/algorithm.hpp>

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

/// A frame that has arrived. One that is only passed on is never decoded.
class Envelope {
 public:
  Envelope(Address from, Frame arrived) : sender(std::move(from)), frame(std::move(arrived)) {}

  [[nodiscard]] Message& message() const { return message_ ? *message_ : message_.emplace(from_frame(frame)); }
  template <class T>
  [[nodiscard]] bool is() const {
    return kind_ == boost::mp11::mp_find<Message, T>::value;
  }
  /// Null if it is another message.
  template <class T>
  [[nodiscard]] T* as() const {
    return is<T>() ? &std::get<T>(message()) : nullptr;
  }

  Address sender;
  Frame frame;

 private:
  std::size_t kind_ = kind_of(frame);
  mutable std::optional<Message> message_;
};

class Threads;

/// An actor's own handle. Every actor has a thread, so that user code and disks hold up nobody else.
class Self {
 public:
  using Body = std::function<void(Self&)>;
  using Filter = std::function<bool(const Envelope&)>;

  Self(caf::blocking_actor& actor, Threads& threads) : actor_(actor), threads_(threads) {}

  [[nodiscard]] Address address() const;
  /// Starts an actor that lives until `body` returns. That reports its own failures, and throws none.
  Address spawn(Body body) const;  // NOLINT(modernize-use-nodiscard): some are never spoken to

  void send(const Address& to, const Message& message) const { send(to, to_frame(message)); }
  void send(const Address& to, const Frame& frame) const;

  /// The first message that passes the filter. The others wait their turn.
  [[nodiscard]] Envelope receive(const Filter& filter = {});
  [[nodiscard]] Envelope receive_from(const Address& sender) {
    return receive([&](const Envelope& envelope) { return envelope.sender == sender; });
  }
  [[nodiscard]] std::optional<Envelope> receive_within(Time time);
  /// Leaves it to be received.
  [[nodiscard]] bool has_mail();

  template <class Answer>
  Answer ask(const Address& to, const Message& request) {
    send(to, request);
    return expect<Answer>(std::move(receive_from(to).message()));
  }

 private:
  std::optional<Envelope> take_from_mailbox(std::optional<Time> within) const;

  caf::blocking_actor& actor_;
  Threads& threads_;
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
