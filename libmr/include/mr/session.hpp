/// Running jobs.
#pragma once

#include <mr/job.hpp>
#include <mr/options.hpp>
#include <mr/running_job.hpp>

#include <chrono>

namespace mr {

namespace detail {

/// Builds a plan from encoded arguments. Both it and they live as long as the plan.
using PlanBuilder = std::function<void(Job&, std::string_view)>;

/// Identifies a job function of any signature.
using JobAddress = void (*)();

/// What the function returns goes to `returned`, if that is given.
template <class R, class... Parameters>
PlanBuilder builder_of(R (*function)(Job&, Parameters...),
                       std::function<void(const std::function<R()>&)> returned = {}) {
  using Arguments = std::tuple<std::remove_cvref_t<Parameters>...>;
  // The decoded arguments stay here, so that the plan's lambdas may refer to them.
  return [function, returned, kept = std::optional<Arguments>()](Job& job, std::string_view bytes) mutable {
    DecodedText unused;  // Only keys need it.
    Arguments& arguments = kept.emplace(decode<Role::value, Arguments>(bytes, unused));
    const auto build = [&] { return std::apply([&](auto&... all) { return function(job, all...); }, arguments); };
    returned ? returned(build) : static_cast<void>(build());
  };
}

}  // namespace detail

/// A job function, and the name by which a worker process finds it again.
struct NamedJob {
  template <class R, class... Parameters>
  NamedJob(std::string job_name, R (*function)(Job&, Parameters...))
      : name(std::move(job_name)),
        address(reinterpret_cast<detail::JobAddress>(function)),
        build(detail::builder_of(function)) {}

  std::string name;
  detail::JobAddress address;
  detail::PlanBuilder build;
};

/// The first call of a program with its own `main`. In a worker process it serves the driver and never returns,
/// so what follows it runs once.
void init(int argc, const char* const* argv, std::vector<NamedJob> jobs);

/// What a successful job reports.
struct Result {
  std::string id;
  Counters counters;
  std::chrono::duration<double> elapsed{};
};

/// The same with what the job function returned, such as a Collected or a Cached.
template <class R>
struct ResultWith : Result {
  R value;
};

/// Owns the actors, the memory and the cached datasets of jobs that run one after another.
class Session {
 public:
  /// Throws UsageError if an option is out of range.
  explicit Session(Options options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Waits for the jobs that were started. If an exception is on its way, they are cancelled first.
  ~Session();

  /// The settings, for the driver's own use.
  [[nodiscard]] const Config& config() const;

  /// Runs `job(Job&, arguments...)` to its end. The arguments are encodable values.
  /// Throws Error if the job fails, and then no output was made or changed.
  template <class R, class... Parameters>
  auto run(R (*job)(Job&, Parameters...), const std::remove_cvref_t<Parameters>&... arguments) {
    return prepare(job, arguments...)(enlist(reinterpret_cast<detail::JobAddress>(job)));
  }

  /// Runs a closure, which no other process could find again.
  template <std::invocable<Job&> Closure>
  requires std::is_class_v<Closure>
  auto run(const Closure& job) { return prepare(std::cref(job))(enlist(nullptr)); }

  /// As `run`, but returns a RunningJob at once. The job begins when the session's earlier ones have ended.
  template <class R, class... Parameters>
  [[nodiscard]] auto start(R (*job)(Job&, Parameters...), const std::remove_cvref_t<Parameters>&... arguments) {
    // A copy keeps a cached dataset alive.
    return launch(
        reinterpret_cast<detail::JobAddress>(job),
        [work = prepare(job, arguments...), kept = std::tuple(arguments...)](const Turn& turn) { return work(turn); });
  }

  template <std::invocable<Job&> Closure>
  requires std::is_class_v<Closure>
  [[nodiscard]] auto start(Closure job) { return launch(nullptr, prepare(std::move(job))); }

 private:
  struct State;
  /// A job's place in the session's queue.
  struct Place;
  using Turn = std::shared_ptr<Place>;

  template <class R, class... Parameters>
  auto prepare(R (*job)(Job&, Parameters...), const std::remove_cvref_t<Parameters>&... arguments) {
    using Arguments = std::tuple<std::remove_cvref_t<Parameters>...>;
    return [this, job,
            encoded = detail::encode_to_string<detail::Role::value>(Arguments(arguments...))](const Turn& turn) {
      return with_value<R>(
          [&](auto returned) { return build_and_run(*turn, detail::builder_of<R>(job, returned), encoded); });
    };
  }

  template <class Closure>
  requires std::is_class_v<Closure>
  auto prepare(Closure job) {
    return [this, job = std::move(job)](const Turn& turn) {
      return with_value<std::invoke_result_t<Closure, Job&>>([&](auto returned) {
        return build_and_run(
            *turn, [&](Job& plan, std::string_view /*arguments*/) { returned([&] { return job(plan); }); }, {});
      });
    };
  }

  template <class Work>
  auto launch(detail::JobAddress function, Work work) {
    using Outcome = std::invoke_result_t<Work, Turn>;
    const auto task = std::make_shared<std::packaged_task<Outcome(const Turn&)>>(std::move(work));
    std::shared_future<Outcome> outcome = task->get_future();
    return RunningJob<Outcome>(run_on_own_thread(enlist(function), [task](const Turn& turn) { (*task)(turn); }),
                               std::move(outcome));
  }

  /// Gives `run` a function through which to call the job function, and keeps what that returns.
  template <class R, class Run>
  static auto with_value(Run run) {
    if constexpr (std::is_void_v<R>) {
      return run(std::function([](const std::function<void()>& build) { build(); }));
    } else {
      std::optional<R> value;
      Result result = run(std::function([&value](const std::function<R()>& build) { value.emplace(build()); }));
      return ResultWith<R>{std::move(result), *std::move(value)};
    }
  }

  Turn enlist(detail::JobAddress function);
  JobHandle run_on_own_thread(Turn turn, std::function<void(const Turn&)> work);
  Result build_and_run(Place& place, detail::PlanBuilder builder, std::string arguments);

  std::unique_ptr<State> state_;
};

/// The whole `main` of a program that drives several `jobs`: `drive` gets a session with the options of the command
/// line. Returns 0, 1 if it threw, or 2 for wrong usage.
int main(int argc, const char* const* argv, std::vector<NamedJob> jobs, const std::function<void(Session&)>& drive);

/// The same for a program that is one job.
int main(int argc, const char* const* argv, void (*job)(Job&));

}  // namespace mr
