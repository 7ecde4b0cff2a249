#pragma once

#include <mr/detail/file_writers.hpp>
#include <mr/detail/sinks.hpp>
#include <mr/detail/steps.hpp>
#include <mr/folder.hpp>

namespace mr::detail {

template <class F>
struct FolderStep : Step<F> {
  static constexpr std::string_view kName = "folder";
  template <class Row, class Next>
  [[gnu::always_inline]] void operator()(const Row& row, Next& next, Context& context) {
    static_assert(Returned<RowResult<F, Row>>,
                  "write() takes a member pointer, or a function of (row), that gives a Folder or a folder's name.");
    const Folder folder(call_on_row(this->function, context, row));
    next(std::pair<const Folder&, const Row&>(folder, row));
  }
};

/// Ends a chain in a task's part of each folder of an output. It follows a FolderStep.
template <class T, class Format>
class FolderSink {
 public:
  FolderSink(Task& task, OutputId output, Format format)
      : task_(task), output_(output), format_(std::move(format)), folders_(task.open_folders(output)) {}

  [[gnu::always_inline]] void add(const auto& pair) {
    const std::string_view folder = pair.first.path();
    const std::optional<std::size_t> number = folders_->number_of(folder);
    if (!number) return static_cast<void>(add_record(folders_->backlog(), folder, pair.second, 0));
    if (*number == files_.size()) open(folder);
    files_[*number]->add(pair.second);
  }

  void settle() {}

  void close() {
    close_files();
    DecodedText unused;  // Only keys need it.
    for (RecordStream* rows = folders_->sorted_backlog(); rows != nullptr && rows->peek() != nullptr;) {
      for (const SortedRecord& record : rows->take_batch()) {
        if (!record.repeats_key) {
          close_files();
          open(record.key());
        }
        files_.front()->add(decode<Role::value, T>(record.value(), unused));
      }
    }
    close_files();
  }

 private:
  void open(std::string_view folder) {
    task_.output_part(output_).folder = folder;
    files_.push_back(std::make_unique<FileSink<T, Format>>(task_, output_, format_));
  }

  void close_files() {
    for (auto& file : files_) std::exchange(file, nullptr)->close();
    files_.clear();
  }

  Task& task_;
  OutputId output_;
  Format format_;
  std::unique_ptr<OpenFolders> folders_;
  std::vector<std::unique_ptr<FileSink<T, Format>>> files_;
};

}  // namespace mr::detail
