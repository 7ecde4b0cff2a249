#include <boost/filesystem/path.hpp>
#include <fmt/core.h>
#include <mr/error.hpp>
#include <mr/session.hpp>

#include "process/console.hpp"

namespace mr {

int main(int argc, const char* const* argv, std::vector<NamedJob> jobs, const std::function<void(Session&)>& drive) {
  init(argc, argv, std::move(jobs));
  const std::string program = boost::filesystem::path(argv[0]).filename().string();
  try {
    Session session(parse_command_line(argc, argv));
    drive(session);
    return 0;
  } catch (const UsageError& error) {
    detail::report(fmt::format("{0}: {1}\nSee {0} --help.\n", program, error.what()));
    return 2;
  } catch (const Explained&) {
    return 0;
  } catch (const std::exception& error) {
    detail::report(fmt::format("{}: {}\n", program, error.what()));
    return 1;
  }
}

int main(int argc, const char* const* argv, void (*job)(Job&)) {
  return main(argc, argv, {{"main", job}}, [job](Session& session) { session.run(job); });
}

}  // namespace mr
