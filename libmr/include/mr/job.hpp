#pragma once

#include <mr/dataset.hpp>
#include <mr/detail/csv.hpp>
#include <mr/grouped.hpp>
#include <mr/input_formats.hpp>
#include <mr/side_data.hpp>
#include <mr/sorted_parts.hpp>

namespace mr {

/// What a job function builds its plan on. The function runs in the driver and in every worker process, so it
/// must build the same plan each time and do nothing else.
class Job {
 public:
  /// `paths` are the command line's INPUT... OUTPUT.
  Job(detail::Plan& plan, const Config& config, std::vector<std::string> paths);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() = default;

  /// The command line's inputs and output. Too few of them, or an input that is never asked for, is a UsageError.
  [[nodiscard]] std::string input(std::size_t index);
  [[nodiscard]] std::vector<std::string> inputs();
  [[nodiscard]] std::string output() const;

  [[nodiscard]] const Config& config() const { return config_; }

  /// The lines of text files, without their endings.
  [[nodiscard]] Dataset<std::string_view> read_lines(Input input);

  /// The rows of CSV files, one column to each field of T, a plain struct or a tuple.
  template <class T>
  [[nodiscard]] Dataset<T> read_csv(Input input, const CsvOptions& options = {}) {
    static_assert(detail::Product<T> && !std::is_empty_v<T>,
                  "read_csv<T>() needs a plain struct or a tuple, with a field for each column.");
    const auto parse = [resolved = detail::resolve(options, config_, detail::kFieldCount<T>), names = options.columns](
                           detail::SplitFiles& files) { return detail::CsvParser<T>(files, resolved, names); };
    return read_files<T>("read_csv", {std::move(input)}, parse);
  }

  /// The objects of JSON Lines files. `fields` names the member for each field of T; one such as "/user/id" is a path.
  template <class T>
  [[nodiscard]] Dataset<T> read_json(Input input, std::vector<std::string> fields, const JsonOptions& options = {}) {
    static_assert(detail::Product<T> && !std::is_empty_v<T>, "read_json<T>() needs a plain struct or a tuple.");
    detail::check_name_count("read_json", fields.size(), detail::kFieldCount<T>);
    const detail::TimeFormat times(options.time_format ? *options.time_format : config_.get("json.time_format", ""));
    return read_files<T>("read_json", {std::move(input)}, [fields, times](detail::SplitFiles& files) {
      return detail::parse_json<T>(files, fields, times);
    });
  }

  /// Lines, each cut at its first separator. One that has none is all key.
  template <class K = std::string_view, class V = std::string_view>
  [[nodiscard]] Dataset<std::pair<K, V>> read_key_values(Input input, char separator = '\t') {
    return read_files<std::pair<K, V>>("read_key_values", {std::move(input)}, [separator](detail::SplitFiles& files) {
      return detail::parse_key_values<K, V>(files, separator);
    });
  }

  /// The pairs of Hadoop's SequenceFiles and MapFiles.
  template <class K, class V>
  [[nodiscard]] Dataset<std::pair<K, V>> read_sequence(Input input) {
    return read_files<std::pair<K, V>>("read_sequence", {std::move(input), detail::FileList::Kind::sequence},
                                       detail::parse_sequence<K, V>);
  }

  /// The same, whatever their classes.
  [[nodiscard]] Dataset<std::pair<std::string_view, std::string_view>> read_sequence_as(Input input, WritableAs form);

  /// The rows that a job wrote in mr::RecordFormat. Those of another type are an error.
  template <class T>
  [[nodiscard]] Dataset<T> read_records(Input input) {
    return read_files<T>("read_records", {std::move(input), detail::FileList::Kind::bytes}, detail::parse_records<T>);
  }

  /// The rows that `format.read(FileSlice&, emit)` emits for each file or, if `Format::kSplittable`, each slice of one.
  /// They are of type `Format::Row`. See mr/input_formats.hpp for some formats.
  template <class Format>
  [[nodiscard]] Dataset<typename Format::Row> read_format(Input input, Format format) {
    using T = typename Format::Row;
    const auto read = [format](detail::SplitFiles& files, detail::Task& task, detail::Consumers consumers) {
      const detail::Outlet<T> outlet(std::move(consumers));
      const auto push = [&](const T& row) {
        detail::push_or_reject(outlet, row, files);
        task.count(Builtin::MAP_INPUT_RECORDS, 1);
        task.settle();
      };
      Format own = format;  // NOLINT(performance-unnecessary-copy-initialization): read() may change it.
      for (FileSlice* file = nullptr; outlet.wants_rows() && (file = files.next_slice()) != nullptr;) {
        detail::Emitter<T, decltype(push)> emit(push);
        own.read(*file, emit);
        emit.check();
      }
    };
    const auto kind = requires { requires Format::kIsText; }
    ? detail::FileList::Kind::text : detail::FileList::Kind::bytes;
    return {plan_, plan_.add({"read_format", typeid(Format).name(),
                              detail::FileSource{{std::move(input), kind, Format::kSplittable}, read}})};
  }

  /// Copies of these rows. Each process that builds the plan has them all, so they should be few.
  template <class T>
  [[nodiscard]] Dataset<T> from(const std::vector<T>& rows) {
    const auto encoded = std::make_shared<std::vector<std::string>>();
    std::uint64_t bytes = 0;
    for (const T& row : rows)
      bytes += encoded->emplace_back(detail::encode_to_string<detail::Role::value>(row)).size() + 1;
    const auto read = [encoded](std::uint64_t first, std::uint64_t end, detail::Task& task,
                                detail::Consumers consumers) {
      const detail::Outlet<T> outlet(std::move(consumers));
      detail::DecodedText unused;  // Only keys need it.
      for (std::uint64_t index = first; index < end; ++index) {
        const T row = detail::decode<detail::Role::value, T>((*encoded)[index], unused);
        detail::blaming(task, "row", row, [&] { outlet(row); });
      }
    };
    return {plan_, plan_.add({"from", typeid(T).name(), detail::MemorySource{rows.size(), bytes, read}})};
  }
  template <class T>
  [[nodiscard]] Dataset<T> from(std::initializer_list<T> rows) {
    return from(std::vector<T>(rows));
  }

  /// What an earlier job of this session cached. Reducing or joining it by its key needs no shuffle.
  template <class K, class V>
  [[nodiscard]] Dataset<std::pair<K, V>> read(const Cached<K, V>& cached) {
    using Reader = detail::RowReader<detail::KeyAndValue<K, V>>;
    const detail::ShuffleId shuffle = add_cached(cached.kept_);
    const detail::ShuffleSource source{detail::factory_of<detail::SortedReader, Reader>()};
    return {plan_, plan_.add({"read", typeid(Reader).name(), source, {shuffle}}), {}, {shuffle, true}};
  }

  /// The pairs of mr::sorted_parts, or of an mr::inner, mr::outer or mr::overriding join of such sources. Task i reads
  /// part i of each.
  template <class K, class V>
  [[nodiscard]] Dataset<std::pair<K, V>> merge(SortedSource<K, V> sources) {
    using Reader = detail::RowReader<detail::KeyAndJoinedValue<K, V>>;
    return {
        plan_,
        plan_.add({"merge", typeid(Reader).name(),
                   detail::MergeSource{std::move(sources.tree), detail::factory_of<detail::SortedReader, Reader>()}})};
  }

  /// As --files and --archives: a comma list of "path" or "path#alias". Tasks find them with Context::side_file.
  void add_files(std::string list) { plan_.side_files.push_back({std::move(list), false}); }
  void add_archives(std::string list) { plan_.side_files.push_back({std::move(list), true}); }

  /// What `parse(path)` makes of a side file, once in each worker.
  template <class Parse>
  [[nodiscard]] auto side_data(std::string_view name, Parse parse) const {
    return SideData<std::invoke_result_t<Parse&, const std::string&>>(name, std::move(parse));
  }

  /// The same for a job that is given just one, whatever its name.
  template <class Parse>
  [[nodiscard]] auto side_data(Parse parse) const {
    return side_data({}, std::move(parse));
  }

  /// Names part files as Hadoop's old API and Streaming do: part-00000.
  void use_plain_part_names() { plan_.has_plain_part_names = true; }

  /// How the closing summary shows a counter. With an empty `name`, how it shows the group.
  void display_name(std::string_view group, std::string_view name, std::string shown);
  template <detail::ScopedEnum E>
  void display_name(E counter, std::string shown) {
    detail::with_counter_names(counter,
                               [&](auto group, auto name) { this->display_name(group, name, std::move(shown)); });
  }

  /// Throws UsageError if the job asked for some of its inputs and would ignore others.
  void check_inputs_used() const;

 private:
  detail::ShuffleId add_cached(const std::shared_ptr<const detail::KeptShuffle>& kept);

  template <class T, class MakeParser>
  Dataset<T> read_files(const char* name, detail::FileList list, MakeParser make_parser) {
    const auto read = [make_parser](detail::SplitFiles& files, detail::Task& task, detail::Consumers consumers) {
      auto&& parser = make_parser(files);
      detail::push_all<T>(parser, files, task, std::move(consumers));
    };
    return {plan_, plan_.add({name, typeid(T).name(), detail::FileSource{std::move(list), read}})};
  }

  detail::Plan& plan_;
  const Config& config_;
  std::vector<std::string> paths_;
  std::vector<bool> used_;
};

}  // namespace mr
