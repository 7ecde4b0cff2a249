#include "driver/muster.hpp"

#include <fmt/core.h>

#include "process/console.hpp"

namespace mr::actors {
namespace {

constexpr Time kRetryDelay{250};

std::string described(const Cluster::Seat& seat, const std::string& message) {
  return seat.name.empty() ? message : fmt::format("{}: {}", seat.name, message);
}

/// For a cut link or a hung disk, which may stay so. Each return of the worker would then cost some work.
Time next_long_delay(Cluster::Seat& seat) { return std::chrono::minutes(1 << std::min(seat.times_cut_off++, 10U)); }

}  // namespace

Muster::Muster(Cluster& cluster, const JobSpec& job, const Options& options)
    : cluster_(cluster), job_(job), options_(options) {
  cluster_.open();
  cluster_.datasets().restart_copies();
  end_last_job();  // For the datasets whose handles have gone since.
  for (const Cluster::Seat& seat : cluster_.seats()) {
    if (seat.worker) offer_job(seat);
  }
}

void Muster::offer_job(const Cluster::Seat& seat) {
  cluster_.self().send(seat.agent, job_);
  if (options_.is_distributed()) asked_[seat.worker.value().peer.id] = Clock::now();
}

void Muster::check_deadlines() {
  while (true) {
    const auto late = std::ranges::find_if(
        asked_, [&](const auto& asked) { return Clock::now() - asked.second > options_.task_timeout; });
    if (late == asked_.end()) return;
    listener_.lost(late->first, {});
    vacate(*cluster_.seat_of(late->first),
           {Failure::Kind::transient, "it did not take on the job within --task-timeout. Does a mount hang there?"},
           kRetryDelay);
  }
}

Muster::~Muster() { end_last_job(); }

void Muster::end_last_job() {
  const EndJob end{cluster_.datasets().retain([](ShuffleKey key) { return KeptShuffle::find(key) != nullptr; })};
  for (const Cluster::Seat& seat : cluster_.seats()) {
    if (seat.worker) cluster_.self().send(seat.agent, end);
  }
}

Capacity Muster::gather(const std::function<void()>& while_waiting) {
  // Those that take longer join the running job.
  constexpr std::chrono::seconds kPatience(1);
  std::optional<Clock::time_point> first_ready;
  const auto is_due = [&](const Cluster::Seat& seat) {
    return seat.worker ? !ready_.contains(seat.worker->peer.id) : job_.number == 1 && !seat.problem;
  };
  while (ready_.empty() || (Clock::now() - *first_ready < kPatience && std::ranges::any_of(cluster_.seats(), is_due))) {
    // The worker in this process answers at once, and until then uses the plan.
    if (options_.is_distributed()) while_waiting();
    check_deadlines();
    const std::optional<Envelope> envelope = cluster_.self().receive_within(kRetryDelay);
    Cluster::Seat* const seat = envelope ? cluster_.seat_of(envelope->sender) : nullptr;
    if (seat != nullptr) handle(*seat, envelope->message());
    if (!first_ready && !ready_.empty()) first_ready = Clock::now();
  }
  std::uint32_t threads = 0;
  std::uint64_t memory = std::numeric_limits<std::uint64_t>::max();
  for (const WorkerId id : ready_) {
    threads = std::max(threads, cluster_.seat_of(id)->worker->threads);
    memory = std::min(memory, cluster_.seat_of(id)->worker->memory);
  }
  // Every seat counts, so that a node that is late does not change how the job is cut.
  const MemoryLimits limits = limits_of(memory, threads, options_.shape.tiny_buffers);
  return {limits.slots * static_cast<std::uint32_t>(cluster_.seats().size()), limits};
}

void Muster::listen(Listener listener) {
  listener_ = std::move(listener);
  for (const WorkerId worker : ready_) tell_ready(*cluster_.seat_of(worker));
}

void Muster::tell_ready(const Cluster::Seat& seat) const {
  listener_.ready(seat, std::min(seat.worker->slots, MemoryLimits(seat.worker->memory, seat.worker->threads).slots));
}

bool Muster::handle(Cluster::Seat& seat, const Message& message) {
  if (const auto* joined = std::get_if<WorkerJoined>(&message)) {
    cluster_.seat_worker(seat, *joined);
    offer_job(seat);
  } else if (const auto* answer = std::get_if<JobAnswer>(&message)) {
    if (answer->job == job_.number) take_answer(seat, *answer);
  } else if (const auto* share = std::get_if<Slots>(&message)) {
    seat.worker.value().slots = share->slots;
    if (ready_.contains(seat.worker->peer.id)) tell_ready(seat);
  } else if (const auto* loss = std::get_if<Loss>(&message)) {
    const WorkerId worker = seat.worker.value().peer.id;
    listener_.lost(worker, *loss);
    vacate(seat, {loss->is_of_disk ? Failure::Kind::storage : Failure::Kind::transient, loss->cause},
           loss->is_of_disk          ? next_long_delay(seat)
           : ready_.contains(worker) ? Time{}
                                     : kRetryDelay);
  } else if (const auto* absent = std::get_if<Failure>(&message)) {
    // A host that has never worked is set up wrongly. One that has is only one host less.
    const bool is_final = absent->kind == Failure::Kind::error || absent->kind == Failure::Kind::usage;
    if (is_final && !seat.has_had_worker) {
      cluster_.vacate(seat, *absent, kRetryDelay);
      throw Error(described(seat, absent->message));
    }
    vacate(seat, *absent, kRetryDelay);
  } else {
    return false;
  }
  return true;
}

void Muster::take_answer(Cluster::Seat& seat, const JobAnswer& answer) {
  asked_.erase(seat.worker.value().peer.id);
  // A host that has restarted may not have its mounts yet, and others may have the storage that one lacks.
  if (answer.failure &&
      (have_worked_.contains(&seat) || (answer.failure->kind == Failure::Kind::storage && options_.is_distributed())))
    return vacate(seat, *answer.failure, std::chrono::seconds(2));
  if (answer.failure) throw RelayedFailure({answer.failure->kind, described(seat, answer.failure->message)});
  if (std::exchange(seat.problem, std::nullopt) && !options_.quiet)
    report(fmt::format("Note: {} has joined.\n", seat.name));
  ready_.insert(seat.worker->peer.id);
  have_worked_.insert(&seat);
  tell_ready(seat);
}

void Muster::dismiss(const Dismiss& order) {
  Cluster::Seat* const seat = cluster_.seat_of(order.worker);
  if (seat == nullptr) return;
  vacate(*seat, {Failure::Kind::transient, order.reason}, order.is_cut_off ? next_long_delay(*seat) : Time{});
}

void Muster::vacate(Cluster::Seat& seat, const Failure& problem, Time delay) {
  if (!ready_.empty()) last_with_worker_ = Clock::now();
  if (seat.worker) asked_.erase(seat.worker->peer.id);
  const bool was_ready = seat.worker && ready_.erase(seat.worker->peer.id) != 0;
  if (!options_.quiet && (was_ready || !seat.problem)) {
    report(fmt::format(
        "Note: {} {}: {}\n", was_ready ? "lost" : "waiting for", seat.name,
        problem.message.substr(0, std::min(problem.message.find('\n'), problem.message.find(" Its stderr")))));
  }
  cluster_.vacate(seat, problem, delay);
  const auto may_come = [](const Cluster::Seat& other) {
    return !other.problem || other.problem->kind == Failure::Kind::busy;
  };
  const auto has_hung = [](const Cluster::Seat& other) {
    return other.problem && other.problem->kind == Failure::Kind::storage;
  };
  const bool is_early =
      Clock::now() - last_with_worker_ < options_.peer_timeout && !std::ranges::all_of(cluster_.seats(), has_hung);
  if (is_early || std::ranges::any_of(cluster_.seats(), may_come)) return;
  std::string message = "there is no worker to run the job.";
  for (const Cluster::Seat& other : cluster_.seats()) message += "\n" + described(other, other.problem->message);
  throw Error(message);
}

}  // namespace mr::actors
