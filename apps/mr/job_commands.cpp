#include <fcntl.h>
#include <fmt/chrono.h>
#include <mr/detail/text_format.hpp>

#include "commands.hpp"
#include "history/amounts.hpp"
#include "history/history_folder.hpp"
#include "history/job_text.hpp"
#include "ui/page.hpp"
#include "ui/server.hpp"

namespace mr::tool {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

struct JobArguments {
  std::string id;
  std::string file;
  bool as_json = false;
};

void list(const JobArguments& given) {
  constexpr std::string_view kRow = "{:<24}  {:<9}  {:<16}  {:>9}  {:>4}  {}\n";
  const std::vector<JobStatus> jobs = list_jobs();
  if (given.as_json) return print(to_json(jobs) + "\n");
  std::string text = fmt::format(kRow, "ID", "STATE", "STARTED", "TIME", "DONE", "NAME");
  for (const JobStatus& job : jobs) {
    text += fmt::format(kRow, job.id, name_of(job.state),
                        fmt::format("{:%F %R}", fmt::localtime(job.started.count() / 1000)), short_time(job.elapsed),
                        fmt::format("{}%", static_cast<int>(100 * job.progress())), one_line(job.name, 60));
  }
  print(text);
}

void status(const JobArguments& given) {
  const JobRecord job = read_job(given.id, RecordPart::counts);
  if (given.as_json) return print(to_json(job.status) + "\n");
  print(summary_of(job, Length::full));
  if (job.status.state == JobState::running) print(progress_bars(job.status, job.status.stages.size()));
}

void counters(const JobArguments& given) {
  const JobCounts counts = read_job(given.id, RecordPart::counts).counts;
  print(given.as_json ? counts.totals.to_json() + "\n" : counters_as_text(counts));
}

void logs(const JobArguments& given) {
  JobDetails details = read_job(given.id, RecordPart::details).details;
  std::erase_if(details.attempts, [](const AttemptRecord& attempt) {
    return attempt.log.empty() && attempt.status.empty() && attempt.error.empty();
  });
  print(given.as_json ? to_json(details.attempts) + "\n" : logs_as_text(details));
}

void stop(const JobArguments& given) {
  const JobStatus job = kill_job(given.id);
  print(given.as_json ? to_json(job) + "\n" : fmt::format("Job {} has ended: {}.\n", job.id, name_of(job.state)));
}

void write_report(const JobArguments& given) {
  const std::string page = ui::report_page(read_job(given.id, RecordPart::details));
  File(given.file, O_WRONLY | O_CREAT | O_TRUNC, given.file).write_at(0, page);
}

}  // namespace

void add_job_commands(CLI::App& tool) {
  const auto given = std::make_shared<JobArguments>();
  CLI::App& job = *tool.add_subcommand("job", "Look at running and finished jobs, or stop one")->require_subcommand(1);
  const auto add = [&](const char* name, void (*run)(const JobArguments&), const char* help) {
    CLI::App* const command = job.add_subcommand(name, help)->callback([given, run] { run(*given); });
    if (run != list) command->add_option("ID", given->id, "A job's id, or last")->required();
    if (run != write_report) command->add_flag("--json", given->as_json, "Print JSON");
    return command;
  };
  add("list", list, "List the jobs, newest first");
  add("status", status, "Show a job's stages, hints and outcome");
  add("counters", counters, "Show all of its counters");
  add("logs", logs, "Show what its tasks logged, and why any failed");
  add("kill", stop, "Cancel it, and wait until it has ended");
  add("report", write_report, "Write its page as one HTML file")
      ->add_option("FILE", given->file, "The file to write")
      ->required();

  const auto port = std::make_shared<std::uint16_t>(0);
  CLI::App& ui = *tool.add_subcommand("ui", "Serve a live page of the jobs, to this host only");
  add_count(ui, "--port", *port, "On 127.0.0.1 (default: any that is free)");
  ui.callback([port] { ui::serve(*port, [](const std::string& address) { print(address + "\n"); }); });
}

}  // namespace mr::tool
