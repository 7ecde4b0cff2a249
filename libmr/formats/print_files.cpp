#include "formats/print_files.hpp"

#include <fmt/format.h>

#include "formats/hadoop/sequence_reader.hpp"
#include "formats/hadoop/writables.hpp"
#include "formats/lone_task.hpp"
#include "formats/records/record_reader.hpp"
#include "formats/records/row_printer.hpp"
#include "task/failure.hpp"

namespace mr::detail {
namespace {

using Write = std::function<void(std::string_view)>;

template <class Item, class Print>
void print_lines(BatchSource<Item>& source, const Write& write, Print print) {
  for (std::span<const Item> items; !(items = source.next_batch()).empty();) {
    TextBuffer text;
    for (const Item& item : items) {
      print(text, item);
      text.put('\n');
    }
    write(text.text());
  }
}

std::string facts_of(SequenceReader& reader) {
  reader.open_next();
  const SequenceHeader& header = reader.header();
  std::string text = fmt::format("SequenceFile of {} to {}, compression {}{}", class_name(header.layout.classes.key),
                                 class_name(header.layout.classes.value), codec_name(header.layout.compression),
                                 header.layout.compress_each_record ? " of each record" : "");
  for (const auto& [name, value] : header.metadata) text += fmt::format(", {:?}={:?}", name, value);
  return text;
}

std::string facts_of(RecordReader& reader) {
  while (!reader.next_batch().empty()) {
  }
  const RecordFileFacts& facts = reader.facts();
  return fmt::format("record file of {} rows of {:?}, part {} of {}{}{}", facts.rows, facts.type, facts.part,
                     facts.parts, facts.is_hash_partitioned ? ", partitioned by the hash of the key" : "",
                     facts.is_sorted_by_key ? ", sorted by key" : "");
}

void print_file(const InputFile& file, bool facts_only, LoneTask& task, const Write& write) {
  const Split whole{{file}};
  std::unique_ptr<SegmentReader> reader = std::make_unique<SegmentReader>(whole, task, task.pulse);
  const auto tell = [&](std::string_view facts) { write(fmt::format("{}: {}\n", file.name, facts)); };
  try {
    FileCursor& content = *reader->next_segment();
    const std::string_view start = content.peek(kRecordFileMagic.size());
    const bool is_sequence = start.starts_with(SequenceHeader::kMagic);
    if (!is_sequence && !start.starts_with(kRecordFileMagic)) {
      if (facts_only)
        return tell(fmt::format("text or other bytes, compression {}", codec_name(content.file().compression)));
      for (std::string_view text; !(text = content.peek(1)).empty(); content.skip(text.size())) write(text);
    } else if (file.is_stream) {
      throw Error("its format was told from its first bytes, which a pipe does not give twice.\nSave it as a file.");
    } else if (is_sequence) {
      auto& pairs = static_cast<SequenceReader&>(
          *(reader = std::make_unique<SequenceReader>(whole, task, task.pulse, std::nullopt)));
      if (facts_only) return tell(facts_of(pairs));
      print_lines(pairs, write, [&](ByteSink& out, const WritablePair& pair) { pairs.print(out, pair); });
    } else {
      auto& rows =
          static_cast<RecordReader&>(*(reader = std::make_unique<RecordReader>(whole, task, task.pulse, std::nullopt)));
      if (facts_only) return tell(facts_of(rows));
      std::optional<RowPrinter> printer;
      print_lines(rows, write, [&](ByteSink& out, std::string_view row) {
        (printer ? *printer : printer.emplace(rows.facts().type)).print(out, row);
      });
    }
  } catch (...) {
    throw Error(current_failure([&] { return reader->place(0); }).message);
  }
}

}  // namespace

void print_files(const std::vector<std::string>& patterns, bool facts_only, const Write& write) {
  LoneTask task;
  for (InputFile file : list_input(patterns, Directories::or_folders)) {
    file.is_text = true;
    print_file(file, facts_only, task, write);
  }
}

}  // namespace mr::detail
