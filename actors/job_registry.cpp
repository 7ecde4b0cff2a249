#include "job_registry.hpp"

#include <fmt/core.h>
#include <mr/error.hpp>

#include <algorithm>

namespace mr::actors {
namespace {

std::optional<std::vector<NamedJob>>& registry() {
  static std::optional<std::vector<NamedJob>> jobs;
  return jobs;
}

}  // namespace

void register_jobs(std::vector<NamedJob> jobs) { registry() = std::move(jobs); }

const NamedJob& registered_job(const std::string& name) {
  const auto job = std::ranges::find(registry().value(), name, &NamedJob::name);
  if (job == registry()->end())
    throw Error(fmt::format("the worker knows no job \"{}\".\nPass its function to mr::init.", name));
  return *job;
}

std::string registered_name(detail::JobAddress function) {
  if (!registry()) return "";
  const auto job = std::ranges::find(*registry(), function, &NamedJob::address);
  return job == registry()->end() ? "" : job->name;
}

bool was_init_called() { return registry().has_value(); }

}  // namespace mr::actors
