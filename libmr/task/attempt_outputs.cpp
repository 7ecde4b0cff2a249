#include "task/attempt_outputs.hpp"

#include <fmt/core.h>

#include "formats/file_writer.hpp"

namespace mr::detail {
namespace {

/// Keeps it on one line, and if it is not the last, in one field.
void append_escaped(ByteSink& out, std::string_view text, bool is_last) {
  for (const char c : text) {
    const std::size_t special = std::string_view(is_last ? "\\\n\r" : "\\\n\r\t").find(c);
    if (special != std::string_view::npos) out.put('\\');
    out.put(special == std::string_view::npos ? c : "\\nrt"[special]);
  }
  out.put(is_last ? '\n' : '\t');
}

}  // namespace

class AttemptOutputs::Part final : public OutputPart {
 public:
  Part(AttemptOutputs& owner, OutputId output)
      : OutputPart(owner.spec_.id.task, owner.spec_.stage_tasks, owner.workspace_.job.compression),
        owner_(owner),
        output_(output) {}

  [[nodiscard]] std::unique_ptr<OutputFile> create(const std::string& suffix, Compression codec) override {
    const WrittenFile file{output_, owner_.files_made_[output_]++, folder, suffix + std::string(suffix_of(codec))};
    const std::string& path = std::ranges::find(owner_.spec_.files, output_, &FileTarget::output)->path;
    return std::make_unique<FileWriter>(fmt::format("{}.{}", path, file.number),
                                        owner_.workspace_.plan.outputs.at(output_), codec, owner_.memory_,
                                        owner_.workspace_.pulse, [&report = owner_.report_, file](std::uint64_t size) {
                                          report.files.push_back(file);
                                          report.tally[Builtin::BYTES_WRITTEN] += size;
                                          report.tally[Builtin::FILE_BYTES_WRITTEN] += size;
                                        });
  }

 private:
  AttemptOutputs& owner_;
  OutputId output_;
};

OutputPart& AttemptOutputs::part(OutputId output) {
  if (!parts_.contains(output)) parts_[output] = std::make_unique<Part>(*this, output);
  return *parts_[output];
}

void AttemptOutputs::reject(const Scope& task, const std::function<std::string()>& place, std::string_view text) {
  if (task.has_broken_sink || task.earlier_row || !task.failed_at.empty()) throw;
  try {
    throw;
  } catch (const PlacedError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {  // Any other may be the record's doing.
  }
  const Failure failure = current_failure();
  if (failure.kind != Failure::Kind::error) throw;
  if (report_.tally[Builtin::MAP_SKIPPED_RECORDS]++ == workspace_.job.max_bad_records)
    throw Error(fmt::format("{}\nThere are more bad records than --max-bad-records {}.", failure.message,
                            workspace_.job.max_bad_records));
  if (!rejects_) {
    rejects_part_ = std::make_unique<Part>(*this, 0);
    rejects_part_->folder = kRejectsFolder;
    rejects_ = rejects_part_->create("", Compression::none);
  }
  append_escaped(*rejects_, place(), false);
  append_escaped(*rejects_, failure.message.substr(0, failure.message.find('\n')), false);
  append_escaped(*rejects_, text, true);
}

void AttemptOutputs::finish_rejects() {
  if (rejects_) rejects_->finish();
}

}  // namespace mr::detail
