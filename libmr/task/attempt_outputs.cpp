#include "task/attempt_outputs.hpp"

#include <boost/filesystem/path.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <mr/detail/text_format.hpp>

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
    writers_memory += FileWriter::memory_for(owner_.workspace_.plan.outputs.at(output_), codec);
    return owner_.create({output_, 0, folder, suffix + std::string(suffix_of(codec))}, codec);
  }

  [[nodiscard]] bool setting(std::string_view name) const override {
    return owner_.workspace_.job.config.get(name, false);
  }

 private:
  AttemptOutputs& owner_;
  OutputId output_;
};

std::unique_ptr<OutputFile> AttemptOutputs::create(WrittenFile file, Compression codec) {
  file.number = files_made_[file.output]++;
  const FileTarget& target = *std::ranges::find(spec_.files, file.output, &FileTarget::output);
  const bool is_named = !file.is_part || (target.part && !file.is_list_of_rejects());
  const NewFileSpec spec{fmt::format("{}.{}", target.path, file.number), workspace_.plan.outputs.at(file.output),
                         is_named ? file.name_in_output(target.part.value_or(PartName{})) : "", 16 * spec_.stage_bytes};
  return std::make_unique<FileWriter>(spec, codec, memory_, workspace_.pulse,
                                      [&report = report_, file](std::uint64_t size) {
                                        report.files.push_back(file);
                                        report.tally[Builtin::BYTES_WRITTEN] += size;
                                        report.tally[Builtin::FILE_BYTES_WRITTEN] += size;
                                      });
}

void AttemptOutputs::add_copy(const std::string& path, const std::string& name) {
  if (workspace_.plan.outputs.empty())
    throw Error(fmt::format("the job has no output for the file {}.", in_quotes(name)));
  const boost::filesystem::path place = name;
  const std::unique_ptr<OutputFile> copy =
      create({0, 0, place.parent_path().string(), place.filename().string(), /*is_part=*/false}, Compression::none);
  const File file(path, O_RDONLY | O_NONBLOCK, name);
  std::string bytes(64 << 10, '\0');
  while (const std::size_t count = file.read_at(copy->offset(), bytes)) copy->append({bytes.data(), count});
  copy->finish();
}

OutputPart& AttemptOutputs::part(OutputId output) {
  if (!parts_.contains(output)) parts_[output] = std::make_unique<Part>(*this, output);
  return *parts_[output];
}

void AttemptOutputs::reject(const Scope& task, const std::function<std::string()>& place, std::string_view text) {
  if (task.has_broken_sink || task.earlier_row || !task.failed_at.empty()) throw;
  const Failure failure = current_failure();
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

void AttemptOutputs::finish() {
  for (const auto& [output, part] : parts_) report_.tally[Builtin::FORMULA_CELLS_GUARDED] += part->guarded_formulas;
  if (rejects_) rejects_->finish();
}

}  // namespace mr::detail
