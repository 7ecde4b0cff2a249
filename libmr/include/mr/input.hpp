#pragma once

#include <mr/time.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mr {

/// How Hadoop cuts files: into `tasks` shares within these sizes. A task then never reads two files, and tasks are the
/// same on every machine.
struct HadoopSplits {
  std::uint64_t tasks = 1;
  std::uint64_t min_size = 1;
  std::uint64_t block_size = 32 << 20;
  bool largest_first = false;  ///< Number the tasks as Hadoop does, not in the order of the input.
};

/// What becomes of a directory within an input's directory.
enum class Subdirectories { refuse, read, skip };

/// What to read. Each pattern is a file, a directory, a glob or a comma list of those; see docs/formats.md.
struct Input {
  // NOLINTBEGIN(google-explicit-constructor): a path is an Input.
  Input(std::string pattern) : patterns{std::move(pattern)} {}
  Input(const char* pattern) : patterns{pattern} {}
  Input(std::vector<std::string> all) : patterns(std::move(all)) {}
  Input(std::initializer_list<std::string> all) : patterns(all) {}
  // NOLINTEND(google-explicit-constructor)

  /// Text that is not UTF-8, by a name that `iconv -l` lists. It takes precedence over --encoding.
  [[nodiscard]] Input in_encoding(std::string name) && {
    encoding = std::move(name);
    return std::move(*this);
  }
  /// Gives each task that many lines of one file.
  [[nodiscard]] Input lines_per_task(std::uint64_t count) && {
    task_lines = count;
    return std::move(*this);
  }

  std::vector<std::string> patterns;
  std::optional<std::string> encoding{};
  std::optional<std::uint64_t> task_lines{};
  std::optional<HadoopSplits> hadoop_splits{};
  Subdirectories subdirectories = Subdirectories::refuse;
};

/// Where a backslash takes the special meaning from the character after it.
enum class Escapes {
  none,
  quoted,  ///< In quoted cells, before a quote or a backslash, as Spark writes.
  all,     ///< In any cell, and with \t, \n, \r and \0, as MySQL, PostgreSQL and Hive write.
};

/// What a job leaves unset here, its user can set with `-D csv.NAME=`. What neither sets is told from each file.
struct CsvOptions {
  /// The name of each field's column, for files with a header. These may then have more columns, in any order.
  std::vector<std::string> columns{};
  /// Or the position of each field's column, from 1, if the files have more columns than the row has fields.
  std::vector<std::size_t> positions{};
  std::optional<char> delimiter{};
  std::optional<bool> header{};           ///< Whether each file has a row of names.
  std::optional<std::uint32_t> skip{};    ///< Rows above the header, or above the data if there is none.
  std::optional<char> decimal{};          ///< A point unless this is a comma.
  std::optional<DateOrder> date_order{};  ///< Year first unless this says otherwise.
  /// As for strptime, such as "%d %b %Y"; or "epoch", "epoch_ms", "epoch_us" or "epoch_ns". Several are joined by '|'.
  std::optional<std::string> time_format{};
  std::optional<bool> quotes{};  ///< Whether a quote that begins a cell encloses it.
  std::optional<Escapes> escapes{};
  /// The cells that leave an optional field unset, beside an empty one, in place of the usual NA, NULL and \N.
  std::optional<std::vector<std::string>> nulls{};
  std::optional<bool> short_rows{};  ///< Cells that a row lacks at its end are empty.
  std::optional<bool> verbatim{};    ///< Keep the apostrophe that guards a formula.
};

/// What a job leaves unset here, its user can set with `-D json.NAME=`.
struct JsonOptions {
  std::optional<std::string> time_format{};  ///< As in CsvOptions.
};

/// For Job::read_json, in place of a member's name: the text of the line.
inline constexpr const char* kWholeLine = "";

/// A task's part of one file, after decompression, for a format of your own: see Job::read_format.
class FileSlice {
 public:
  FileSlice() = default;
  FileSlice(const FileSlice&) = delete;
  FileSlice& operator=(const FileSlice&) = delete;
  virtual ~FileSlice() = default;

  [[nodiscard]] virtual const std::string& name() const = 0;
  /// The records that begin from `start()` up to `end()` are this task's. The last may reach past that.
  [[nodiscard]] virtual std::uint64_t start() const = 0;
  [[nodiscard]] virtual std::uint64_t end() const = 0;

  /// Where reading goes on. It is 0 at first, and errors name it.
  [[nodiscard]] virtual std::uint64_t offset() const = 0;
  /// The bytes from there: at least `size`, unless the file ends first. They are valid until the next `peek` or `seek`.
  /// Throws Error if that is more than a record may have.
  virtual std::string_view peek(std::size_t size) = 0;
  /// Passes over bytes that `peek` has shown.
  virtual void skip(std::size_t size) = 0;
  virtual void seek(std::uint64_t offset) = 0;

  /// Passes over a line, and returns it without its LF or CRLF; nothing at the file's end. It is valid as a `peek` is.
  std::optional<std::string_view> read_line();
};

}  // namespace mr
