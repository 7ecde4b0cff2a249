/// Running jobs.
#pragma once

#include <mr/job.hpp>
#include <mr/options.hpp>

#include <chrono>

namespace mr {

namespace detail {

/// Builds a plan from encoded arguments. Both it and they live as long as the plan.
using PlanBuilder = std::function<void(Job&, std::string_view)>;

/// Identifies a job function of any signature.
using JobAddress = void (*)();

template <class... Parameters>
PlanBuilder builder_of(void (*function)(Job&, Parameters...)) {
  using Arguments = std::tuple<std::remove_cvref_t<Parameters>...>;
  // The decoded arguments stay here, so that the plan's lambdas may refer to them.
  return [function, kept = std::optional<Arguments>()](Job& job, std::string_view bytes) mutable {
    DecodedText unused;  // Only keys need it.
    std::apply([&](auto&... arguments) { function(job, arguments...); },
               kept.emplace(decode<Role::value, Arguments>(bytes, unused)));
  };
}

}  // namespace detail

/// A job function, and the name by which a worker process finds it again.
struct NamedJob {
  template <class... Parameters>
  NamedJob(std::string job_name, void (*function)(Job&, Parameters...))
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
  Counters counters;
  std::chrono::duration<double> elapsed{};
};

/// Owns the actors and the memory on which jobs run, one after another.
class Session {
 public:
  /// Throws UsageError if an option is out of range.
  explicit Session(Options options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Runs `job(Job&, arguments...)` to its end. The arguments are encodable values.
  /// Throws Error if the job fails, and then no output was made or changed.
  template <class... Parameters>
  Result run(void (*job)(Job&, Parameters...), const std::remove_cvref_t<Parameters>&... arguments) {
    const std::tuple<std::remove_cvref_t<Parameters>...> all(arguments...);
    return build_and_run(reinterpret_cast<detail::JobAddress>(job), detail::builder_of(job),
                         detail::encode_to_string<detail::Role::value>(all));
  }

  /// Runs a closure, which no other process could find again.
  Result run(const std::function<void(Job&)>& job);

 private:
  struct State;

  Result build_and_run(detail::JobAddress function, detail::PlanBuilder builder, std::string arguments);

  std::unique_ptr<State> state_;
};

/// The whole `main` of a program that is one job. Returns 0, 1 if the job failed, or 2 for wrong usage.
int main(int argc, const char* const* argv, void (*job)(Job&));

}  // namespace mr
