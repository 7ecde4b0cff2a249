#include "driver/agent.hpp"

namespace mr::actors {
namespace {

/// Returns how the worker was lost, unless it is told to stop.
std::optional<Loss> relay(Self& self, HostedWorker& worker, const Address& coordinator) {
  std::optional<Failure> failed_lease;
  for (Envelope envelope; !(envelope = self.receive()).is<Stop>();) {
    if (const auto* end = std::get_if<Disconnected>(&envelope.message)) {
      Loss loss = worker.autopsy(envelope);
      return loss.cause.empty() ? Loss{false, end->reason} : loss;
    }
    if (envelope.is<JobSpec>()) failed_lease.reset();
    if (envelope.sender != coordinator) {
      self.send(coordinator, envelope.frame);
    } else if (const auto* lease = std::get_if<Lease>(&envelope.message)) {
      try {
        worker.lease(lease->files);
      } catch (const NetworkError& error) {
        return Loss{false, error.what()};
      } catch (...) {
        failed_lease = current_failure();
      }
    } else if (const auto* end = std::get_if<EndLease>(&envelope.message)) {
      worker.end_lease(*end);
    } else if (const auto* task = std::get_if<TaskSpec>(&envelope.message); task != nullptr && failed_lease) {
      self.send(coordinator, AttemptReport{task->id, failed_lease});
    } else {
      self.send(worker.launcher(), envelope.frame);
    }
  }
  return std::nullopt;
}

}  // namespace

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
    if (const std::optional<Loss> loss = relay(self, *hosted, coordinator)) self.send(coordinator, *loss);
  } catch (...) {
    self.send(coordinator, Loss{false, current_failure().message});
  }
}

}  // namespace mr::actors
