#pragma once

#include "driver/cluster.hpp"

namespace mr::actors {

/// Keeps track of the workers that have taken on a job, as they come and go, and tells the user of those that are
/// missing. When it goes, the job ends on all workers.
class Muster {
 public:
  /// Hears of a worker that is ready or has other slots now, and of one that is lost.
  struct Listener {
    std::function<void(const Cluster::Seat&, std::uint32_t slots)> ready = [](auto&&...) {};
    std::function<void(WorkerId, const Loss&)> lost = [](auto&&...) {};
  };

  Muster(Cluster& cluster, const JobSpec& job, const Options& options);
  Muster(const Muster&) = delete;
  Muster& operator=(const Muster&) = delete;
  ~Muster();

  /// Waits until there is a worker, and the others have had their chance. Throws as `handle` does.
  [[nodiscard]] Capacity gather(const std::function<void()>& while_waiting);
  /// It hears at once of those that are ready.
  void listen(Listener listener);

  /// False if the message is not about the worker itself. Throws if a host refuses the job, or none is left.
  bool handle(Cluster::Seat& seat, const Message& message);
  void dismiss(const Dismiss& order);
  /// Due now and then. Gives up the workers that do not answer the job, as when a mount hangs.
  void check_deadlines();

 private:
  using Clock = std::chrono::steady_clock;

  void offer_job(const Cluster::Seat& seat);
  void take_answer(Cluster::Seat& seat, const JobAnswer& answer);
  void tell_ready(const Cluster::Seat& seat) const;
  void vacate(Cluster::Seat& seat, const Failure& problem, Time delay);
  void end_last_job();

  Cluster& cluster_;
  const JobSpec& job_;
  const Options& options_;
  Listener listener_;
  std::map<WorkerId, Clock::time_point> asked_;  ///< Until they answer.
  std::set<WorkerId> ready_;
  std::set<const Cluster::Seat*> have_worked_;
  Clock::time_point last_with_worker_ = Clock::now();
};

}  // namespace mr::actors
