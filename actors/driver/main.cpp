#include <boost/filesystem/path.hpp>
#include <fmt/core.h>
#include <mr/error.hpp>
#include <mr/session.hpp>

#include "process/console.hpp"
#include "storage/existing_output.hpp"
#include "task/failure.hpp"

namespace mr {

namespace {

/// A driver may not come to its OUTPUT for hours. Any other directory may be meant to hold several outputs.
void refuse_finished_output(const Options& options) {
  if (options.paths.size() < 2 || options.overwrite || options.explain) return;
  const std::string& output = options.paths.back();
  if (detail::store_of(output).find((boost::filesystem::path(output) / detail::kSuccessMarker).string()))
    detail::check_may_replace(output, detail::IfExists::refuse, {});
}

}  // namespace

int main(int argc, const char* const* argv, std::vector<NamedJob> jobs, const std::function<void(Session&)>& drive) {
  const bool has_several_jobs = jobs.size() > 1;
  init(argc, argv, std::move(jobs));
  const std::string program = boost::filesystem::path(argv[0]).filename().string();
  try {
    const Options options = parse_command_line(argc, argv);
    Session session(options);
    if (has_several_jobs) refuse_finished_output(options);
    drive(session);
    return 0;
  } catch (const UsageError& error) {
    detail::report(fmt::format("{0}: {1}\nSee {0} --help.\n", program, error.what()));
    return 2;
  } catch (const Explained&) {
    return 0;
  } catch (const std::exception&) {
    detail::report(fmt::format("{}: {}\n", program, detail::current_failure().message));
    return 1;
  }
}

int main(int argc, const char* const* argv, void (*job)(Job&)) {
  return main(argc, argv, {{"main", job}}, [job](Session& session) { session.run(job); });
}

}  // namespace mr
