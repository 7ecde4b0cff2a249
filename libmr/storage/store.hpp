/// Where inputs and outputs lie: the file system, or S3 for a path that starts with s3://. Failures throw Error.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "memory/task_memory.hpp"
#include "storage/input_files.hpp"

namespace mr::detail {

struct StoreEntry {
  enum class Kind { file, stream, directory };

  std::string path;
  Kind kind = Kind::file;
  FileVersion version{};
};

using VisitEntry = std::function<void(const StoreEntry&)>;

/// Which entries of a directory are wanted.
struct NameFilter {
  /// By the name alone.
  [[nodiscard]] bool takes(const std::string& name) const;

  std::string pattern = "*";  ///< As in a shell.
  bool takes_only_directories = false;
  bool takes_hidden = false;
};

/// All that a job reads.
using JobInputs = std::vector<const InputList*>;

/// True if the last name of the path starts with _ or a dot.
bool is_hidden(const std::string& path);
inline bool is_in_s3(std::string_view path) { return path.starts_with("s3://"); }

/// One version of a file.
class FileReader {
 public:
  FileReader() = default;
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  virtual ~FileReader() = default;

  /// Returns how many bytes were read, which is 0 only at the end. A stream has no offsets.
  virtual std::size_t read_at(std::uint64_t offset, std::span<char> into) = 0;
  /// Throws if what was read may be of another version.
  virtual void check_unchanged() const = 0;
};

/// What is worth fetching before it is asked for.
struct ReadAhead {
  std::uint64_t until = std::numeric_limits<std::int64_t>::max();
  std::size_t bytes = 0;
  TaskMemory* memory = nullptr;  ///< Where to take them from, if not from the heap.
};

[[noreturn]] void fail_input_changed(const InputFile& input);

class NewFile {
 public:
  NewFile() = default;
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  virtual ~NewFile() = default;

  virtual void append(std::string_view bytes) = 0;
  /// Makes it durable.
  virtual void finish() = 0;
};

struct NewFileSpec {
  std::string path;
  std::string name;  ///< For errors.
  /// If `path` is in the workspace of a StagedOutput: the name that it will have there, or empty if that is not known.
  std::optional<std::string> part{};
  std::uint64_t expected_bytes = 0;  ///< A generous guess.
};

enum class IfExists { refuse, replace };

/// An output directory that is built out of sight. Unless it is published, it leaves no trace.
class StagedOutput {
 public:
  StagedOutput() = default;
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  virtual ~StagedOutput() = default;

  /// The same for all ways to name it.
  [[nodiscard]] virtual std::string target() const = 0;
  /// Where attempts write their files, under unique names.
  [[nodiscard]] virtual std::string workspace() const = 0;
  /// For nodes, which may run as another user.
  virtual void open_to_parents_writers() const {}

  /// Makes a finished file of the workspace a part of the output. `part` may lie in folders.
  virtual void commit(const std::string& file, const std::string& part) = 0;
  /// Frees the space of a file early, where that is cheap. False if it has not.
  [[nodiscard]] virtual bool discard(const std::string& /*file*/) const { return false; }

  /// Does all that can be done out of sight. Throws if it could not be published.
  virtual void seal() = 0;
  /// With its _SUCCESS. Call with interrupts postponed.
  virtual void publish() = 0;
  /// Undoes as much as `publish` did, as far as it can.
  virtual void retract() noexcept = 0;
};

class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  [[nodiscard]] virtual std::optional<StoreEntry> find(const std::string& path) const = 0;
  /// In no order. One that does not exist has no entries, and an empty path is the working directory.
  virtual void list(const std::string& directory, const NameFilter& filter, const VisitEntry& visit) const = 0;
  /// If the directory is an output that is being replaced, waits for that or undoes it. `list` does so too.
  virtual void settle(const std::string& /*directory*/) const {}

  /// `input` and `pulse` outlive the result.
  [[nodiscard]] virtual std::unique_ptr<FileReader> open(const InputFile& input, Pulse& pulse,
                                                         ReadAhead ahead) const = 0;
  /// Throws if the file exists, or in S3 perhaps at its end.
  [[nodiscard]] virtual std::unique_ptr<NewFile> create(const NewFileSpec& file, Pulse& pulse) const = 0;
  /// Throws if `directory` exists, unless it may be replaced, is a job's output and holds none of `inputs`.
  [[nodiscard]] virtual std::unique_ptr<StagedOutput> stage(const std::string& directory, IfExists if_exists,
                                                            const JobInputs& inputs) const = 0;
};

const Store& local_store();
const Store& s3_store();
inline const Store& store_of(std::string_view path) { return is_in_s3(path) ? s3_store() : local_store(); }

}  // namespace mr::detail
