#include "built_job.hpp"

#include "plan/stages.hpp"

namespace mr::actors {

BuiltJob::BuiltJob(PlanBuilder builder, JobSpec spec, const Config& config)
    : builder_(std::move(builder)), spec_(std::move(spec)), config_(config) {
  builder_(job_, spec_.arguments);
  job_.check_inputs_used();

  spec_.fingerprint = fingerprint(plan_);
}

}  // namespace mr::actors
