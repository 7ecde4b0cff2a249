#include "streaming/files.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "codecs/codec.hpp"
#include "options/option_adders.hpp"
#include "streaming/properties.hpp"

namespace mr::streaming {
namespace {

std::string input_format(const Config& properties) {
  return class_in(properties, "mapred.input.format.class", "TextInputFormat");
}

std::uint64_t block_size(const Config& properties) try {
  std::string text = properties.get("dfs.blocksize", std::to_string(HadoopSplits().block_size));
  CLI::AsSizeValue(/*kb_is_1000=*/false)(text);
  return parse<std::uint64_t>(text);
} catch (const std::exception&) {
  throw UsageError("-D dfs.blocksize is a size, such as 128m.");
}

Input input_of(const Spec& spec, const Config& properties) {
  Input input(spec.inputs);
  input.hadoop_splits = {properties.get<std::uint64_t>("mapreduce.job.maps", 1),
                         properties.get<std::uint64_t>("mapreduce.input.fileinputformat.split.minsize", 1),
                         block_size(properties), properties.require<std::uint32_t>("mapreduce.job.reduces") == 0};
  if (flag(properties, "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs", false))
    input.subdirectories = Subdirectories::skip;
  if (flag(properties, "mapreduce.input.fileinputformat.input.dir.recursive", false))
    input.subdirectories = Subdirectories::read;
  if (input_format(properties) == "NLineInputFormat")
    input.task_lines = properties.get<std::uint64_t>("mapreduce.input.lineinputformat.linespermap", 1);
  return input;
}

HeldPairs read_sequence_files(Job& job, const Spec& spec, const Config& properties) {
  const Input input = input_of(spec, properties);
  if (input_format(properties) == "SequenceFileInputFormat") {
    // Keys of other classes would pass a built-in mapper as they are, and sort in an order of their own.
    const bool runs_command = !spec.mapper.empty() && !hadoop_class(spec.mapper);
    if (!runs_command && properties.require<std::uint32_t>("mapreduce.job.reduces") != 0)
      return {job.read_sequence<std::string_view, std::string_view>(input), Holds::text};
    if (runs_command && protocol_of(properties, "map.input") == Protocol::rawbytes)
      return {job.read_sequence_as(input, WritableAs::bytes), Holds::bytes};
  }
  return {job.read_sequence_as(input, WritableAs::text), Holds::text};
}

std::optional<Compression> compression_of(const Config& properties) {
  if (!flag(properties, "mapreduce.output.fileoutputformat.compress", false)) return std::nullopt;
  const std::optional<std::string> codec = properties.find("mapreduce.output.fileoutputformat.compress.codec");
  return codec ? detail::compression_of_class(boost::trim_copy(*codec)) : Compression::deflate;
}

template <class Rows, class Format>
void write_parts(Rows rows, const std::string& directory, const Config& properties, const Format& format) {
  flag(properties, "mapreduce.output.lazy", false) ? std::move(rows).write(directory, Lazy{format})
                                                   : std::move(rows).write(directory, format);
}

template <class Rows>
void write_sequence_files(Rows rows, Holds holds, const std::string& directory, const Config& properties,
                          bool is_indexed) {
  const std::string type = properties.get("mapreduce.output.fileoutputformat.compress.type", "RECORD");
  if (type != "RECORD" && type != "BLOCK" && type != "NONE")
    throw UsageError("-D mapreduce.output.fileoutputformat.compress.type is RECORD, BLOCK or NONE.");
  SequenceFormat format{type == "NONE" ? std::nullopt : compression_of(properties)};
  format.compress_each_record = format.compression && type == "RECORD";
  if (holds == Holds::bytes) format.key_class = format.value_class = Writable::bytes;
  is_indexed ? write_parts(std::move(rows), directory, properties, MapFileFormat{format})
             : write_parts(std::move(rows), directory, properties, format);
}

struct ToLine {
  void setup(Context& /*context*/) { line = std::make_shared<detail::TextBuffer>(); }

  void operator()(const KeyValue& pair, auto& emit) const {
    line->clear();
    print_as(holds, pair.first, *line);
    if (holds != Holds::key_only) line->append(separator);
    print_as(holds, pair.second, *line);
    emit(line->text());
  }

  std::string separator;
  Holds holds;
  std::shared_ptr<detail::TextBuffer> line{};
};

void write_text_files(HeldPairs rows, const std::string& directory, const Config& properties) {
  const TextFormat format{.compression = compression_of(properties), .verbatim = true};
  const std::string separator = properties.get("mapreduce.output.textoutputformat.separator", "\t");
  if (separator == "\t" && rows.holds != Holds::bytes && rows.holds != Holds::key_only)
    return write_parts(std::move(rows.pairs), directory, properties, format);
  write_parts(std::move(rows.pairs).flat_map<std::string_view>(ToLine{separator, rows.holds}), directory, properties,
              format);
}

}  // namespace

bool reads_plain_text(const Config& properties) { return input_format(properties) == "TextInputFormat"; }

HeldPairs read_input(Job& job, const Spec& spec, const Config& properties, bool needs_keys) {
  const std::string format = input_format(properties);
  if (format == "SequenceFileInputFormat" || format == "SequenceFileAsTextInputFormat")
    return read_sequence_files(job, spec, properties);
  if (format != "TextInputFormat" && format != "KeyValueTextInputFormat" && format != "NLineInputFormat")
    refuse_class("input format", format);
  const Input input = input_of(spec, properties);
  const std::optional<std::string> delimiter =
      reads_plain_text(properties) ? properties.find("textinputformat.record.delimiter") : std::nullopt;
  Dataset<std::string_view> lines = delimiter ? job.read_format(input, Delimited{*delimiter}) : job.read_lines(input);
  if (format == "KeyValueTextInputFormat") {
    const PairReader cut(
        properties.get("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "\t").substr(0, 1));
    return {std::move(lines).map(cut), Holds::text};
  }
  return {std::move(lines).flat_map<KeyValue>([needs_keys](std::string_view line, auto& emit, Context& context) {
            needs_keys ? emit(std::to_string(context.offset()), line) : emit(std::string_view(), line);
          }),
          Holds::offset_and_text};
}

void write_output(HeldPairs rows, const std::string& directory, const Config& properties) {
  const std::string format = class_in(properties, "mapred.output.format.class", "TextOutputFormat");
  const bool is_indexed = format == "MapFileOutputFormat";
  if (format == "TextOutputFormat") {
    write_text_files(std::move(rows), directory, properties);
  } else if (format == "NullOutputFormat") {
    std::move(rows.pairs).filter([](const KeyValue& /*pair*/) { return false; }).write(directory, Lazy{TextFormat{}});
  } else if (format != "SequenceFileOutputFormat" && !is_indexed) {
    refuse_class("output format", format);
  } else if (rows.holds == Holds::key_only) {
    write_sequence_files(std::move(rows.pairs).map_values([](std::string_view /*none*/) { return Null(); }), rows.holds,
                         directory, properties, is_indexed);
  } else if (rows.holds == Holds::offset_and_text) {
    const auto typed = [](std::string_view offset, std::string_view line) {
      return std::pair{parse<std::int64_t>(offset), line};
    };
    write_sequence_files(std::move(rows.pairs).map(typed), rows.holds, directory, properties, is_indexed);
  } else {
    write_sequence_files(std::move(rows.pairs), rows.holds, directory, properties, is_indexed);
  }
}

}  // namespace mr::streaming
