#pragma once

#include <mr/dataset.hpp>
#include <mr/detail/csv.hpp>
#include <mr/grouped.hpp>
#include <mr/input.hpp>
#include <mr/side_data.hpp>
#include <mr/sorted_parts.hpp>

namespace mr {

namespace detail {

template <class T, class Parser>
void push_all(Parser& parser, Task& task, Consumers consumers) {
  const Outlet<T> outlet(std::move(consumers));
  for (std::span<const T> rows; outlet.wants_rows() && !(rows = parser.next_batch()).empty(); task.settle()) {
    outlet.push(rows, task.row);
    task.count(Builtin::MAP_INPUT_RECORDS, rows.size());
  }
}

}  // namespace detail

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
  [[nodiscard]] Dataset<T> read_csv(Input input, CsvOptions options = {}) {
    static_assert(detail::Product<T> && !std::is_empty_v<T>,
                  "read_csv<T>() needs a plain struct or a tuple, with a field for each column.");
    const detail::CsvDialect dialect = resolve(options);
    const auto read = [dialect](detail::LineSource& lines, detail::Task& task, detail::Consumers consumers) {
      detail::CsvParser<T> parser(lines, dialect, task);
      detail::push_all<T>(parser, task, std::move(consumers));
    };
    const std::string signature = std::string(typeid(T).name()) + dialect.delimiter + (dialect.header ? "h" : "");
    return {plan_, plan_.add({"read_csv", signature, detail::TextSource{std::move(input.patterns), read}})};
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
  [[nodiscard]] detail::CsvDialect resolve(CsvOptions options) const;

  detail::Plan& plan_;
  const Config& config_;
  std::vector<std::string> paths_;
  std::vector<bool> used_;
};

}  // namespace mr
