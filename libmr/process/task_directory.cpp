#include "process/task_directory.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <mutex>
#include <set>

#include "process/environment.hpp"
#include "storage/owned_folder.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

constexpr const char* kShell = "/bin/sh";

constexpr std::string_view kTaskFolderPrefix = "mr-task-";

/// Its leader ends at once, without the cost of running a program.
pid_t start_empty_group() {
  const pid_t leader = vfork();
  if (leader == 0) _exit(setpgid(0, 0));
  if (leader < 0) fail_io("a command", "start");
  return leader;
}

/// For the folders whose guards were killed too.
void sweep_once(const std::string& scratch) {
  static std::mutex mutex;
  static std::set<std::string>& swept = *new std::set<std::string>;  // Tasks may outlive main.
  const std::scoped_lock lock(mutex);
  if (swept.insert(scratch).second) remove_abandoned_folders(scratch, kTaskFolderPrefix);
}

}  // namespace

TaskDirectory::Helper::~Helper() {
  kill(pid, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
}

TaskDirectory::TaskDirectory(Scope& scope)
    : scope_(scope),
      root_(owned_folder_in(scope.job.scratch, kTaskFolderPrefix)),
      lifeline_(pipe_ends("a command")),
      leader_{start_empty_group()},
      guard_{spawn(
          {.path = kShell,
           .arguments = {"sh", "-c", R"(trap '' HUP INT TERM; read _; kill -9 "-$1"; rm -rf -- "$0" || rm -rf -- "$0")",
                         root_.string(), std::to_string(leader_.pid)},
           .descriptors = {lifeline_.first.descriptor(), Launch::kNowhere, Launch::kNowhere},
           .group = Launch::kNewGroup})} {
  sweep_once(scope.job.scratch);
  if (mkdir(root_.c_str(), S_IRWXU) == 0) return;
  throw StorageError(fmt::format("{}: cannot create a command's directory: {}.", scope.job.scratch,
                                 std::generic_category().message(errno)));
}

TaskDirectory::~TaskDirectory() {
  kill_all();
  boost::system::error_code ignored;
  fs::remove_all(root_, ignored);
}

void TaskDirectory::kill_all() const { kill(-leader_.pid, SIGKILL); }

pid_t TaskDirectory::start(const Command& command, std::vector<int> descriptors) const {
  if (command.words.empty()) throw UsageError("a command cannot be empty.");
  for (const fs::path& directory : {work(), written(), root_ / "tmp"}) fs::create_directory(directory);
  link_side_files();
  Launch launch{find_program(command), command.words,   std::move(descriptors),
                command.environment,   work().string(), leader_.pid};
  for (const std::string& word : std::span(command.words).subspan(1)) link_named_path(word);
  // Whatever the job's properties hint at, this is the real number.
  if (scope_.is_map)
    launch.environment["mapreduce_job_maps"] = launch.environment["mapred_map_tasks"] = std::to_string(scope_.tasks);
  launch.environment.merge(variables());
  // Programs such as Python find their own files by this name.
  launch.arguments.front() = launch.path.starts_with(work().string()) ? launch.path : launch.arguments.front();
  try {
    return spawn(launch);
  } catch (const std::system_error& error) {
    if (error.code().value() == ENOEXEC) {
      // A script without a #! line.
      launch.arguments.front() = std::exchange(launch.path, kShell);
      launch.arguments.insert(launch.arguments.begin(), "sh");
      return spawn(launch);
    }
    throw PlacedError(fmt::format("cannot run {}: {}.{}", in_quotes(command.words.front()), error.code().message(),
                                  error.code().value() == ENOENT && fs::exists(launch.path)
                                      ? "\nIts #! line names a missing program, or has a Windows line ending."
                                      : ""));
  }
}

/// Files get hard links, since Python looks for modules beside where a symbolic link leads.
void TaskDirectory::link_side_files() const {
  for (const auto& [name, path] : scope_.job.side_files)
    fs::is_directory(path) ? fs::create_symlink(path, work() / name) : fs::create_hard_link(path, work() / name);
}

/// Lets a relative path on the command line mean what it does to the user, unless a side file has that name.
void TaskDirectory::link_named_path(const fs::path& word) const {
  const fs::path path = word.lexically_normal();
  boost::system::error_code ignored;
  if (path.empty() || path.is_absolute() || *path.begin() == "." || *path.begin() == ".." || !fs::exists(path, ignored))
    return;
  fs::create_symlink(fs::absolute(*path.begin()), work() / *path.begin(), ignored);
}

std::string TaskDirectory::find_program(const Command& command) const {
  const fs::path name = command.words.front();
  if (name.is_absolute()) return name.string();
  if (const fs::path shipped = (work() / name).lexically_normal();
      shipped.string().starts_with(work().string()) && fs::is_regular_file(shipped)) {
    fs::permissions(shipped, fs::add_perms | fs::owner_exe);
    return shipped.string();
  }
  if (!name.has_parent_path()) {
    const auto own = command.environment.find("PATH");
    const std::string search =
        own != command.environment.end() ? own->second : variable("PATH").value_or("/usr/bin:/bin");
    if (std::optional<std::string> found = find_on_path(name.string(), search)) return *std::move(found);
  }
  if (fs::is_regular_file(name)) return fs::absolute(name).string();
  throw PlacedError(
      fmt::format("there is no program {}, among the side files or on the PATH.", in_quotes(name.string())));
}

Settings TaskDirectory::variables() const {
  Settings all{{"TMPDIR", (root_ / "tmp").string()}, {"PWD", work().string()}};
  const auto add = [&all](const char* name, const char* old_name, const auto& value) {
    all[name] = all[old_name] = fmt::format("{}", value);
  };
  const std::string task = fmt::format("{}_0001_{}_{:06}", scope_.job.id, scope_.is_map ? 'm' : 'r', scope_.id.task);
  add("mapreduce_job_id", "mapred_job_id", fmt::format("job_{}_0001", scope_.job.id));
  add("mapreduce_task_id", "mapred_tip_id", "task_" + task);
  add("mapreduce_task_attempt_id", "mapred_task_id", fmt::format("attempt_{}_{}", task, scope_.id.attempt));
  add("mapreduce_task_partition", "mapred_task_partition", scope_.id.task);
  add("mapreduce_task_ismap", "mapred_task_is_map", scope_.is_map);
  add("mapreduce_task_output_dir", "mapred_work_output_dir", "file:" + written().string());
  if (const std::optional<FileRange> input = scope_.only_input()) {
    add("mapreduce_map_input_file", "map_input_file", input->uri);
    add("mapreduce_map_input_start", "map_input_start", input->start);
    add("mapreduce_map_input_length", "map_input_length", input->length);
  }
  return all;
}

void TaskDirectory::keep_written_files() const {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(written())) {
    if (!fs::is_directory(entry.symlink_status())) files.push_back(entry.path());
  }
  for (const fs::path& file : files) scope_.add_to_output(file.string(), file.lexically_relative(written()).string());
}

}  // namespace mr::detail
