#include "worker/rebuild.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "job_registry.hpp"
#include "storage/store.hpp"

namespace mr::actors {
namespace {

void check_shared_files(const JobSpec& spec) {
  const auto refuse = [](const std::string& what) {
    throw Error(what + (errno != EACCES
                            ? "\nInputs and outputs have to be on storage that all hosts share, at the same path."
                            : fmt::format("\nThe worker runs as user {}, who has to be able to read the inputs and to "
                                          "write beside the output.",
                                          geteuid())));
  };
  struct stat status {};
  for (const InputFile& input : spec.inputs) {
    if (is_in_s3(input.path)) {
      if (file_at(input.path).version != input.version) fail_input_changed(input);
      continue;
    }
    errno = 0;
    if (stat(input.path.c_str(), &status) != 0 || access(input.path.c_str(), R_OK) != 0)
      refuse(fmt::format("cannot read the input {}: {}.", input.path, std::generic_category().message(errno)));
    if (version_of(status) != input.version)
      refuse(fmt::format("{} is not the file that the driver sees: its size or time differs.", input.path));
  }
  for (const auto& [output, workspace] : spec.workspaces) {
    if (!is_in_s3(workspace) && access(workspace.c_str(), W_OK | X_OK) != 0)
      refuse(fmt::format("cannot write the output {}: {}: {}.", output, workspace,
                         std::generic_category().message(errno)));
  }
}

}  // namespace

std::shared_ptr<const BuiltJob> rebuild(const JobSpec& spec) {
  struct Rebuilt {
    Rebuilt(const NamedJob& named, const JobSpec& job) : config(job.settings), built(named.build, job, config) {}

    Config config;
    BuiltJob built;
  };
  const NamedJob& job = registered_job(spec.name);
  // The engine's own paths are absolute, so a host may lack the directory.
  [[maybe_unused]] const int ignored = chdir(spec.directory.c_str());
  if (spec.s3_account) s3::adopt_account(*spec.s3_account);
  check_shared_files(spec);
  const auto rebuilt = std::make_shared<const Rebuilt>(job, spec);
  if (rebuilt->built.spec().fingerprint == spec.fingerprint) return {rebuilt, &rebuilt->built};
  throw Error(
      fmt::format("job \"{}\" built another plan in the worker than in the driver.\nIts plan may depend only on its "
                  "arguments, paths and settings.",
                  spec.name));
}

}  // namespace mr::actors
