#pragma once

#include <mr/dataset.hpp>
#include <mr/detail/csv.hpp>
#include <mr/grouped.hpp>
#include <mr/input.hpp>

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
  [[nodiscard]] detail::CsvDialect resolve(CsvOptions options) const;

  detail::Plan& plan_;
  const Config& config_;
  std::vector<std::string> paths_;
  std::vector<bool> used_;
};

}  // namespace mr
