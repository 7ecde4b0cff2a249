#include "driver/agent.hpp"

namespace mr::actors {
namespace {

/// Returns how the worker was lost, unless it is told to stop.
std::optional<Loss> serve(Self& self, HostedWorker& worker, const Address& coordinator) {
  std::optional<Failure> failed_lease;
  const std::optional<Envelope> end = worker.serve(self, coordinator, [&](const Envelope& envelope) {
    if (envelope.sender != coordinator) return false;
    if (envelope.is<JobSpec>()) failed_lease.reset();
    if (const auto* lease = envelope.as<Lease>()) {
      try {
        worker.lease(lease->files);
      } catch (const NetworkError&) {
        throw;
      } catch (...) {
        failed_lease = current_failure();
      }
    } else if (const auto* ended = envelope.as<EndLease>()) {
      worker.end_lease(*ended);
    } else if (const auto* task = failed_lease ? envelope.as<TaskSpec>() : nullptr) {
      self.send(coordinator, AttemptReport{task->id, failed_lease});
    } else {
      return false;
    }
    return true;
  });
  if (!end) return std::nullopt;
  Loss loss = worker.autopsy(*end);
  return loss.cause.empty() ? Loss{false, end->as<Disconnected>()->reason} : loss;
}

}  // namespace

std::optional<Envelope> relay(Self& agent, const Address& coordinator, const Intercept& intercept,
                              const Address& launcher) {
  while (true) {
    Envelope envelope = agent.receive();
    if (envelope.is<Stop>()) return std::nullopt;
    if (envelope.is<Disconnected>()) return envelope;
    if (!intercept(envelope)) agent.send(envelope.sender == coordinator ? launcher : coordinator, envelope.frame);
  }
}

void run_agent(Self& self, const Host& host, WorkerId worker, Time delay, const Address& coordinator) {
  if (delay != Time{} && self.receive_within(delay)) return;
  std::unique_ptr<HostedWorker> hosted;
  try {
    hosted = host(self, worker);
  } catch (const NetworkError& error) {
    return self.send(coordinator, Failure{Failure::Kind::transient, error.what()});
  } catch (...) {
    return self.send(coordinator, current_failure());
  }
  self.send(coordinator, hosted->joined());
  try {
    if (const std::optional<Loss> loss = serve(self, *hosted, coordinator)) self.send(coordinator, *loss);
  } catch (...) {
    self.send(coordinator, Loss{false, current_failure().message});
  }
}

}  // namespace mr::actors
