#include "runtime.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/blocking_actor.hpp>
#include <caf/scoped_actor.hpp>
#include <fmt/core.h>

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mr::actors::Frame)

namespace mr::actors {
namespace {

class BodyActor final : public caf::blocking_actor {
 public:
  BodyActor(caf::actor_config& config, Self::Body body) : caf::blocking_actor(config), body_(std::move(body)) {}

  /// Bodies report their failures. CAF would swallow any other exception, and the job would hang.
  void act() noexcept override {  // NOLINT(bugprone-exception-escape)
    Self self(*this);
    std::exchange(body_, {})(self);
  }

 private:
  Self::Body body_;
};

struct SystemConfig : caf::actor_system_config {
  SystemConfig() {
    // The scheduler runs only CAF's own actors. Under work stealing it would poll while idle.
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", 1);
  }
};

}  // namespace

Address Self::spawn(Body body) const try {
  return std::make_shared<caf::actor>(actor_.system().spawn<BodyActor>(std::move(body)));
} catch (const std::system_error& error) {
  // CAF has counted the thread already, and would wait for it for ever.
  actor_.system().dec_detached_threads();
  throw PlacedError(
      fmt::format("cannot start a thread: {}.\nLower --threads, or raise the process's limits.", error.what()));
}

void Self::send(const Address& to, const Message& message) const { actor_.send(*to, to_frame(message)); }

Envelope Self::receive() const {
  Envelope envelope;
  actor_.receive([&](const Frame& frame) {
    envelope = {std::make_shared<caf::actor>(caf::actor_cast<caf::actor>(actor_.current_sender())), from_frame(frame)};
  });
  return envelope;
}

struct ActorSystem::State {
  SystemConfig config;
  caf::actor_system system{config};
};

ActorSystem::ActorSystem() : state_(std::make_unique<State>()) {}
ActorSystem::~ActorSystem() = default;

void ActorSystem::run(const Self::Body& body) {
  const caf::scoped_actor actor(state_->system);
  Self self(*actor);
  try {
    body(self);
  } catch (...) {
    actor->await_all_other_actors_done();
    throw;
  }
  actor->await_all_other_actors_done();
}

}  // namespace mr::actors
