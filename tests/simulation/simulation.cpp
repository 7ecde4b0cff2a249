#include "simulation/simulation.hpp"

#include <deque>
#include <random>

#include "schedule/scheduler.hpp"

namespace mr::test {

using namespace detail;  // NOLINT(google-build-using-namespace)

namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t product = (a ^ (b + 0x632BE59BD9B4E019)) * 0x9E3779B97F4A7C15;
  return product ^ product >> 31;
}

std::string choices_in(const TaskSpec& spec) {
  std::vector<std::uint64_t> all{spec.stage_tasks, spec.stage_bytes, spec.slot_bytes};
  all.insert(all.end(), spec.nodes.begin(), spec.nodes.end());
  for (const ProbeSpec& probe : spec.probes) all.insert(all.end(), {probe.join, probe.table_side, probe.partitions});
  for (const ShuffleTarget& target : spec.shuffles)
    all.insert(all.end(), {target.shuffle, target.partitions, target.readers,
                           static_cast<std::uint64_t>(target.combiner_runs), target.in_place ? 1U : 0U});
  return encode_to_string<Role::value>(all);
}

/// An attempt's records are one number, made from the numbers of all that it read.
class Simulation {
 public:
  Simulation(const Scenario& scenario, Choices* choices) : scenario_(scenario), choices_(choices) {}

  Counters run() {
    for (std::uint32_t host = 0; host < *scenario_.options.workers; ++host) join(host);
    for (std::uint32_t i = 0; i < scenario_.faults; ++i) after(below(scenario_.fault_horizon_ms), [this] { strike(); });
    tick();
    while (true) {
      for (Order& order : scheduler_.take_orders(now_)) std::visit([this](auto& one) { obey(std::move(one)); }, order);
      if (scheduler_.over()) break;
      require(now_ < std::chrono::hours(1), "a job ends");
      const auto event = events_.extract(events_.begin());
      now_ = event.key();
      event.mapped()();
    }
    if (scheduler_.failure()) {
      const std::string& message = scheduler_.failure()->message;
      const bool all_full =
          std::ranges::all_of(processes_, [](const Process& one) { return !one.is_known || one.has_full_disk; });
      require(all_full || message.find("tried 4 times") != std::string::npos, "only repeated failures fail a job");
      count(all_full ? "job without scratch" : "failed job");
    } else {
      check_result();
      happened_.add(scheduler_.totals());
    }
    return happened_;
  }

 private:
  struct Process {
    std::uint32_t host;
    bool is_up = true;
    bool is_known = true;  ///< The coordinator has not given it up.
    bool has_full_disk = false;
    bool is_corrupt = false;
    std::size_t running = 0;
    std::map<std::pair<ShuffleKey, AttemptId>, std::uint64_t> runs{};
  };
  struct Attempt {
    WorkerId worker;
    bool is_released = false;
    bool is_discarded = false;
    std::map<ShuffleKey, std::uint64_t> read{};
    std::vector<ShuffleKey> written{};
    std::uint64_t value = 0;
  };

  std::uint32_t below(std::size_t end) { return static_cast<std::uint32_t>(random_() % end); }
  void after(std::uint32_t milliseconds, std::function<void()> event) {
    events_.emplace(now_ + Time(milliseconds), std::move(event));
  }
  void count(const char* event) { happened_.add("simulated", event, 1); }
  Process& process(WorkerId worker) { return processes_.at(worker - 1); }

  void tick() {
    scheduler_.tick(now_);
    after(250, [this] { tick(); });
  }

  void join(std::uint32_t host) {
    processes_.push_back({host});
    scheduler_.add_worker({static_cast<WorkerId>(processes_.size())}, std::to_string(host), scenario_.slots);
  }

  void replace(WorkerId worker, std::uint32_t delay) {
    process(worker).is_up = process(worker).is_known = false;
    ++losses_;
    after(delay, [this, host = process(worker).host] { join(host); });
  }

  void strike() {
    const auto worker = static_cast<WorkerId>(1 + below(processes_.size()));
    Process& victim = process(worker);
    if (!victim.is_up) return;
    const auto lose = [&](const char* event, std::uint32_t noticed, bool is_crash, std::uint32_t back) {
      count(event);
      victim.is_up = false;
      after(noticed, [=, this] {
        if (!process(worker).is_known) return;
        scheduler_.lose_worker(worker, {is_crash, "lost"});
        replace(worker, back);
      });
    };
    switch (below(scenario_.checks_reads ? 6 : 3)) {
      case 0: return lose("kill", below(30), true, below(500));
      case 1: return lose("freeze", 8000, false, below(500));
      case 2: return lose("dead node", 8000, false, 30'000);
      case 3:
        cut_links_.insert(std::minmax({victim.host, below(*scenario_.options.workers)}));
        return count("cut link");
      case 4: victim.is_corrupt = true; return count("corruption");
      default: victim.has_full_disk = true; return count("full disk");
    }
  }

  void obey(Start start) {
    Process& worker = process(start.worker);
    require(worker.is_known, "a lost worker gets no task");
    require(++worker.running <= std::size_t{scenario_.slots} * (scenario_.has_brief_tasks ? 2 : 1) &&
                start.spec.slots == scenario_.slots,
            "a worker gets no more than its slots, and as many brief tasks to follow");
    if (choices_ != nullptr) {
      const std::string chosen = choices_in(start.spec);
      require(choices_->emplace(task_of(start.spec.id), chosen).first->second == chosen, "timing changes no choice");
    }
    if (worker.running > scenario_.slots) count("queued task");
    require(attempts_.emplace(start.spec.id, Attempt{start.worker}).second, "an attempt's id is new");
    const std::uint32_t time = scenario_.has_brief_tasks ? 2 + below(3) : below(50) == 0 ? 20'000 : 100 + below(900);
    after(below(time), [this, start = std::move(start), time, losses = losses_] {
      std::optional<Failure> failure = scenario_.checks_reads ? read(start) : std::nullopt;
      if (!scenario_.checks_reads && losses != losses_ && !start.spec.sites.empty())
        failure = {Failure::Kind::unreachable, "gone", start.worker};
      // A fetch from a silent peer takes as long to fail as the coordinator takes to give that peer up.
      const bool times_out = failure && failure->message == "silent";
      after(times_out ? 8000 : failure ? 1 : time / 2, [this, start, failure] { end(start, failure); });
    });
  }

  /// As RunReader does it.
  std::optional<Failure> read(const Start& start) {
    for (const ShuffleSite& site : start.spec.sites) {
      const Whereabouts& shuffle = *site.whereabouts;
      std::uint64_t sum = 0;
      for (const Holding& holding : shuffle.holdings) {
        const Process& holder = process(holding.holder.id);
        const std::uint32_t host = process(start.worker).host;
        if (!holder.is_up || (host != holder.host && cut_links_.contains(std::minmax(host, holder.host))))
          return Failure{Failure::Kind::unreachable, holder.is_known ? "silent" : "refused", holding.holder.id};
        if (holder.is_corrupt) return Failure{Failure::Kind::damaged, "damaged", holding.holder.id};
        std::uint32_t runs = 0;
        for (const auto& [run, value] : holder.runs) {
          if (run.first != shuffle.key || !shuffle.committed.contains(run.second)) continue;
          ++runs;
          sum += value;
        }
        if (runs != holding.runs) return Failure{Failure::Kind::unreachable, "missing", holding.holder.id};
      }
      attempts_.at(start.spec.id).read[shuffle.key] = sum;
    }
    return std::nullopt;
  }

  void end(const Start& start, std::optional<Failure> failure) {
    const TaskSpec& spec = start.spec;
    Process& worker = process(start.worker);
    Attempt& attempt = attempts_.at(spec.id);
    if (!failure && worker.has_full_disk) failure = {Failure::Kind::storage, "disk full"};
    if (!failure && below(100) == 0) {
      failure = {Failure::Kind::transient, "flaky"};
      count("transient failure");
    }
    attempt.value = mix(spec.id.stage, spec.id.task);
    for (const auto& [shuffle, sum] : attempt.read) attempt.value = mix(attempt.value, sum);
    if (scenario_.random_sources.contains(spec.nodes.front())) attempt.value = random_();
    AttemptReport report{spec.id, failure};
    report.counters.add("user", "tasks", 1);
    report.counters.add("user", "values", static_cast<std::int64_t>(attempt.value >> 32));
    for (const ShuffleTarget& target : spec.shuffles) {
      attempt.written.push_back(target.key);
      worker.runs[{target.key, spec.id}] = attempt.value;
      const std::uint64_t bytes = 10 + mix(target.shuffle, spec.id.task) % scenario_.largest_run;
      report.shuffles.push_back({target.shuffle, {{bytes, {{"key", 1, 1, 10}}, 0, 1, 10, attempt.value}}});
    }
    // A worker that seems frozen may be heard from after it was given up.
    if (!worker.is_up && worker.is_known) return;
    if (!worker.is_known) count("late report");
    --worker.running;
    const std::uint32_t editions = all_editions();
    scheduler_.finish(start.worker, std::move(report), now_);
    if (all_editions() != editions) count("differing rerun");
  }

  std::uint32_t all_editions() {
    std::uint32_t sum = 0;
    for (ShuffleId id = 0; id < scenario_.plan.shuffles.size(); ++id) sum += scheduler_.shape().ledger(id).edition();
    return sum;
  }

  void obey(const Discard& order) {
    attempts_.at(order.attempt).is_discarded = true;
    for (const ShuffleKey shuffle : order.shuffles) process(order.worker).runs.erase({shuffle, order.attempt});
  }
  void obey(const Release& order) {
    require(!std::exchange(attempts_.at(order.attempt).is_released, true), "references are released once");
  }
  void obey(const Dismiss& order) {
    count("dismissal");
    replace(order.worker, order.is_cut_off ? 60'000 : 100);
  }
  static void obey(const Spent& order) { require(!order.drop_runs, "workers keep their runs"); }
  static void obey(const Cancel& /*order*/) {}  // The slowest way to end is to run on.

  void check_result() {
    std::vector<AttemptId> committed;
    scheduler_.for_each_committed([&](const AttemptId& id, const auto& /*files*/) { committed.push_back(id); });
    std::map<ShuffleKey, std::uint64_t> written;
    std::int64_t values = 0;
    for (const AttemptId& id : committed) {
      const Attempt& attempt = attempts_.at(id);
      require(!attempt.is_discarded && attempt.is_released,
              "a committed attempt's files are kept, and its references not");
      for (const ShuffleKey shuffle : attempt.written) written[shuffle] += attempt.value;
      values += static_cast<std::int64_t>(attempt.value >> 32);
    }
    for (const AttemptId& id : committed) {
      for (const auto& [shuffle, sum] : attempts_.at(id).read)
        require(sum == written[shuffle], "all that counts has read just what counts");
    }
    for (const auto& [id, attempt] : attempts_)
      require(attempt.is_released || process(attempt.worker).is_known, "a lost worker's references are released");
    for (ShuffleId id = 0; id < scenario_.plan.shuffles.size(); ++id)
      require(!scenario_.plan.shuffles[id].kept || scheduler_.shape().ledger(id).lost_tasks().empty(),
              "what is cached is whole");
    const Counters totals = scheduler_.totals();
    require(totals.get("user", "tasks") == std::ssize(committed) && totals.get("user", "values") == values,
            "counters are exact");
  }

  const Scenario& scenario_;
  Choices* choices_;
  std::mt19937_64 random_{scenario_.seed};
  const Sources sources_{scenario_.plan};
  Datasets datasets_;
  Scheduler scheduler_{scenario_.plan,    sources_,
                       scenario_.options, {scenario_.slots * *scenario_.options.workers, {1 << 30, scenario_.slots}},
                       datasets_,         1};
  Time now_{};
  std::multimap<Time, std::function<void()>> events_;
  std::deque<Process> processes_;                                ///< By worker, from 1.
  std::set<std::pair<std::uint32_t, std::uint32_t>> cut_links_;  ///< Between hosts.
  std::map<AttemptId, Attempt> attempts_;
  std::uint64_t losses_ = 0;
  Counters happened_;
};

}  // namespace

Counters simulate(const Scenario& scenario, Choices* choices) { return Simulation(scenario, choices).run(); }

}  // namespace mr::test
