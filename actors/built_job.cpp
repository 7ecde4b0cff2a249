#include "built_job.hpp"

namespace mr::actors {

BuiltJob::BuiltJob(PlanBuilder builder, JobSpec spec) : builder_(std::move(builder)), spec_(std::move(spec)) {
  builder_(job_, spec_.arguments);
  job_.check_inputs_used();
  stages_ = stages_of(plan_);
  spec_.fingerprint = fingerprint(plan_);
}

}  // namespace mr::actors
