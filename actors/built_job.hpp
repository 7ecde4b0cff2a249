#pragma once

#include <mr/session.hpp>

#include "messages.hpp"

namespace mr::actors {

/// A job's plan with all that its functions may refer to. The driver and every worker process build it this way.
class BuiltJob {
 public:
  /// Throws what the job function throws. `config` has the settings of `spec`. Sets the fingerprint of `spec()`.
  BuiltJob(PlanBuilder builder, JobSpec spec, const Config& config);

  [[nodiscard]] const JobSpec& spec() const { return spec_; }
  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }

 private:
  PlanBuilder builder_;
  JobSpec spec_;
  const Config& config_;
  Plan plan_;
  Job job_{plan_, config_, spec_.paths};
};

}  // namespace mr::actors
