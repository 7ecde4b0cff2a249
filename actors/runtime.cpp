#include "runtime.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/after.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/blocking_actor.hpp>
#include <caf/scoped_actor.hpp>

#include "threads.hpp"

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mr::detail::Frame)

namespace mr::actors {
namespace {

Address address_of(caf::actor actor) { return {actor.id(), std::make_shared<caf::actor>(std::move(actor))}; }

}  // namespace

Address Self::address() const { return address_of(caf::actor_cast<caf::actor>(&actor_)); }

Address Self::spawn(Body body) const try {
  auto actor = std::make_shared<caf::scoped_actor>(actor_.system());
  Address address = address_of(caf::actor_cast<caf::actor>(*actor));
  threads_.start([actor = std::move(actor), body = std::move(body), &threads = threads_]() mutable {
    Self self(**actor, threads);
    std::exchange(body, {})(self);
  });
  return address;
} catch (const std::system_error&) {
  throw RelayedFailure(current_failure());
}

void Self::send(const Address& to, const Frame& frame) const { actor_.send(*to.actor, frame); }

Envelope Self::receive(const Filter& filter) {
  const auto passes = [&](const Envelope& envelope) { return !filter || filter(envelope); };
  auto found = std::find_if(passed_over_.begin(), passed_over_.end(), passes);
  while (found == passed_over_.end()) {
    Envelope envelope = take_from_mailbox(std::nullopt).value();
    if (passes(envelope)) return envelope;
    passed_over_.push_back(std::move(envelope));
    found = passed_over_.end();
  }
  Envelope envelope = std::move(*found);
  passed_over_.erase(found);
  return envelope;
}

std::optional<Envelope> Self::receive_within(Time time) {
  return passed_over_.empty() ? take_from_mailbox(time) : receive();
}

bool Self::has_mail() {
  if (std::optional<Envelope> envelope = take_from_mailbox(Time{})) passed_over_.push_back(*std::move(envelope));
  return !passed_over_.empty();
}

std::optional<Envelope> Self::take_from_mailbox(std::optional<Time> within) const {
  std::optional<Envelope> envelope;
  const auto take = [&](const Frame& frame) {
    envelope.emplace(address_of(caf::actor_cast<caf::actor>(actor_.current_sender())), frame);
  };
  within ? actor_.receive(
               take, caf::after(*within) >> [] {})
         : actor_.receive(take);
  return envelope;
}

struct ActorSystem::State {
  struct SystemConfig : caf::actor_system_config {
    SystemConfig() {
      // The scheduler runs only CAF's own actors. Under work stealing it would poll while idle.
      set("scheduler.policy", caf::atom("sharing"));
      set("scheduler.max-threads", 1);
    }
  };

  SystemConfig config;
  caf::actor_system system{config};
  Threads threads;
  caf::scoped_actor actor{system};
  Self self{*actor, threads};
};

ActorSystem::ActorSystem() : state_(std::make_unique<State>()) {}
ActorSystem::~ActorSystem() = default;

Self& ActorSystem::self() { return state_->self; }

}  // namespace mr::actors
