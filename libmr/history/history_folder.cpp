#include "history/history_folder.hpp"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/chrono.h>
#include <mr/detail/text_format.hpp>
#include <sys/file.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "encoding/random_token.hpp"
#include "process/environment.hpp"

namespace mr {
namespace detail {
namespace {

constexpr const char* kRecordSuffix = ".job";
constexpr const char* kDraftSuffix = ".new";
constexpr const char* kLiveSuffix = ".live";

bool is_job_id(std::string_view text) {
  return text.size() == std::string_view("20270102-151711-3a9f21c4").size() &&
         text.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
}

std::string job_file(std::string_view id, std::string_view suffix) {
  return fmt::format("{}/{}{}", history_folder(), id, suffix);
}

/// Newest first. With a suffix, only those that have such a file.
std::set<std::string, std::greater<>> job_ids(std::string_view suffix = {}) {
  std::set<std::string, std::greater<>> ids;
  boost::system::error_code absent;
  for (const auto& entry : boost::filesystem::directory_iterator(history_folder(), absent)) {
    const std::string id = entry.path().stem().string();
    if (is_job_id(id) && entry.path().string().ends_with(suffix)) ids.insert(id);
  }
  return ids;
}

bool has_driver(std::string_view id) {
  const int descriptor = open(job_file(id, kLiveSuffix).c_str(), O_RDONLY | O_CLOEXEC);
  return descriptor >= 0 && flock(File(descriptor, "").descriptor(), LOCK_SH | LOCK_NB) != 0;
}

/// Keys and logs may be private, and so is the folder.
void make_history_folder() {
  const boost::filesystem::path folder = history_folder();
  if (access(folder.c_str(), F_OK) == 0) return;
  boost::filesystem::create_directories(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

}  // namespace

std::string new_job_id(std::chrono::system_clock::time_point now) {
  const auto microseconds = std::chrono::duration_cast<std::chrono::microseconds>(now.time_since_epoch()).count();
  return fmt::format("{:%Y%m%d-%H%M%S}-{:05x}{:03x}", fmt::gmtime(static_cast<std::time_t>(microseconds / 1'000'000)),
                     microseconds % 1'000'000, random_bits() % 0x1000);
}

std::string history_folder() {
  if (const auto state = variable("XDG_STATE_HOME"); state && state->starts_with('/')) return *state + "/libmr/jobs";
  if (const auto home = variable("HOME")) return *home + "/.local/state/libmr/jobs";
  throw Error("there is no job history, since neither XDG_STATE_HOME nor HOME is set.");
}

JobRecord read_job(std::string_view id, RecordPart up_to) {
  std::string found(id);
  if (id == "last") {
    const auto ids = job_ids(kRecordSuffix);
    if (ids.empty()) throw Error(fmt::format("there is no job in {} yet.", history_folder()));
    found = *ids.begin();
  }
  const std::string path = job_file(found, kRecordSuffix);
  if (!is_job_id(found) || access(path.c_str(), F_OK) != 0)
    throw Error(fmt::format("there is no job {} in {}.\n`mr job list` shows them.", in_quotes(id), history_folder()));
  // In this order, because the last record is in place before the lock goes.
  const bool is_alive = has_driver(found);
  JobRecord record = read_job_record(File(path, O_RDONLY, path), up_to);
  if (record.status.state == JobState::running && !is_alive) record.end(JobState::lost, "its driver was killed.");
  return record;
}

void HistoryEntry::save(const JobRecord& record) noexcept try {
  // Looking at all records takes as long as a tiny job, so only one job in so many does.
  constexpr std::string_view kIdsThatPrune = "0";
  constexpr std::uint64_t kLargeRecord = 1 << 20;
  const bool is_running = record.status.state == JobState::running;
  make_history_folder();
  if (is_running && !live_)
    flock(live_.emplace(job_file(id_, kLiveSuffix), O_RDWR | O_CREAT, "").descriptor(), LOCK_EX);
  const std::string draft = job_file(id_, kDraftSuffix);
  const File file(draft, O_WRONLY | O_CREAT | O_TRUNC, draft);
  write_job_record(file, record);
  boost::filesystem::rename(draft, job_file(id_, kRecordSuffix));
  if (is_running) return;
  if (live_) unlink(job_file(id_, kLiveSuffix).c_str());
  live_.reset();
  if (id_.ends_with(kIdsThatPrune) || file.version().size > kLargeRecord) prune_history();
} catch (const std::exception&) {
  if (record.status.state != JobState::running) live_.reset();
}

bool HistoryEntry::is_asked_to_stop() const noexcept { return live_ && lseek(live_->descriptor(), 0, SEEK_END) > 0; }

void prune_history(const HistoryLimits& limits) {
  const std::string oldest_id = new_job_id(std::chrono::system_clock::now() - limits.age);
  const std::string folder = history_folder() + "/";
  std::size_t jobs = 0;
  std::uint64_t bytes = 0;
  for (const std::string& id : job_ids()) {
    struct stat record {};
    if (jobs < limits.jobs && stat((folder + id + kRecordSuffix).c_str(), &record) == 0)
      bytes += version_of(record).size;
    if (++jobs == 1 || (jobs <= limits.jobs && bytes <= limits.bytes && id > oldest_id) || has_driver(id)) continue;
    for (const char* suffix : {kRecordSuffix, kDraftSuffix, kLiveSuffix}) unlink((folder + id + suffix).c_str());
  }
}

}  // namespace detail

std::vector<JobStatus> list_jobs() {
  std::vector<JobStatus> jobs;
  for (const std::string& id : detail::job_ids(detail::kRecordSuffix)) {
    try {
      jobs.push_back(job_status(id));
    } catch (const Error&) {
      // It was just pruned, or cannot be read. Asking for it by its id tells which.
    }
  }
  return jobs;
}

JobStatus job_status(std::string_view id) { return detail::read_job(id, detail::RecordPart::status).status; }

Counters job_counters(std::string_view id) { return detail::read_job(id, detail::RecordPart::counts).counts.totals; }

JobStatus kill_job(std::string_view id) {
  constexpr std::chrono::seconds kPatience(30);
  JobStatus status = job_status(id);
  if (const int live = open(detail::job_file(status.id, detail::kLiveSuffix).c_str(), O_WRONLY | O_CLOEXEC); live >= 0)
    detail::File(live, "job " + status.id).write_at(0, "stop\n");
  for (const auto start = std::chrono::steady_clock::now(); status.state == JobState::running;) {
    if (std::chrono::steady_clock::now() - start > kPatience)
      throw Error(fmt::format("job {} was asked to stop, and has not yet. Is its driver suspended?", status.id));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    status = job_status(status.id);
  }
  return status;
}

}  // namespace mr
