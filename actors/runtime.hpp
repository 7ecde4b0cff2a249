/// The only view of CAF that the actors have.
#pragma once

#include <functional>
#include <memory>

#include "messages.hpp"

namespace caf {
class actor;
class blocking_actor;
}  // namespace caf

namespace mr::actors {

using Address = std::shared_ptr<const caf::actor>;

struct Envelope {
  Address sender;
  Message message;
};

/// An actor's own handle. Every actor has a thread, so that user code and disks hold up nobody else.
class Self {
 public:
  using Body = std::function<void(Self&)>;

  explicit Self(caf::blocking_actor& actor) : actor_(actor) {}

  /// Starts an actor that lives until `body` returns.
  [[nodiscard]] Address spawn(Body body) const;

  void send(const Address& to, const Message& message) const;
  [[nodiscard]] Envelope receive() const;

  /// Sends a request and takes the next message as its answer. Throws a Failure as RelayedFailure.
  template <class Answer>
  Answer ask(const Address& to, const Message& request) const {
    send(to, request);
    return expect<Answer>(receive().message);
  }

  template <class Answer>
  static Answer expect(Message message) {
    if (const auto* failure = std::get_if<Failure>(&message)) throw RelayedFailure(*failure);
    return std::get<Answer>(std::move(message));
  }

 private:
  caf::blocking_actor& actor_;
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

class ActorSystem {
 public:
  ActorSystem();
  ActorSystem(const ActorSystem&) = delete;
  ActorSystem& operator=(const ActorSystem&) = delete;
  ~ActorSystem();

  /// Runs `body` as an actor on the calling thread, then waits for all the actors that were started.
  void run(const Self::Body& body);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// For std::visit.
template <class... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

}  // namespace mr::actors
