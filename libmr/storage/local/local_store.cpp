#include <boost/filesystem/directory.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include "storage/local/staged_directory.hpp"

namespace mr::detail {
namespace {

class LocalReader final : public FileReader {
 public:
  LocalReader(const InputFile& input, Pulse& pulse) : input_(input), file_(opened(input)), pulse_(pulse) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
    return input_.is_stream ? file_.read_stream(into, pulse_) : file_.read_at(offset, into);
  }
  void check_unchanged() const override {
    if (!input_.is_stream && file_.version() != input_.version) fail_input_changed(input_);
  }

 private:
  /// Standard input may be a socket, which cannot be opened again. A FIFO must not block before it has a writer.
  static File opened(const InputFile& input) {
    if (input.is_stream && input.path == "/dev/stdin") return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), input.name};
    return {input.path, input.is_stream ? O_RDONLY | O_NONBLOCK : O_RDONLY, input.name};
  }

  const InputFile& input_;
  File file_;
  Pulse& pulse_;
};

class LocalNewFile final : public NewFile {
 public:
  explicit LocalNewFile(const NewFileSpec& file) : file_(file.path, O_WRONLY | O_CREAT | O_EXCL, file.name) {}

  void append(std::string_view bytes) override {
    // Writeback starts this often, so that little is left for the closing sync.
    constexpr std::uint64_t kWritebackBytes = 8 << 20;
    file_.write_at(written_, bytes);
    written_ += bytes.size();
    if (written_ - written_back_ < kWritebackBytes) return;
    file_.start_writeback(written_back_, written_ - written_back_);
    written_back_ = written_;
  }
  void finish() override { file_.sync(); }

 private:
  File file_;
  std::uint64_t written_ = 0;
  std::uint64_t written_back_ = 0;
};

StoreEntry local_entry(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) fail_io(path, "read the input");
  using Kind = StoreEntry::Kind;
  return {path,
          S_ISDIR(status.st_mode)   ? Kind::directory
          : S_ISREG(status.st_mode) ? Kind::file
                                    : Kind::stream,
          version_of(status)};
}

class LocalStore final : public Store {
 public:
  [[nodiscard]] std::optional<StoreEntry> find(const std::string& path) const override {
    struct stat link {};
    if (lstat(path.c_str(), &link) != 0 && errno != EACCES) return std::nullopt;
    return local_entry(path);
  }

  [[nodiscard]] std::vector<StoreEntry> list(const std::string& directory) const override {
    std::vector<StoreEntry> entries;
    boost::system::error_code error;
    for (boost::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error)) {
      if (!is_hidden(entry->path().string())) entries.push_back(local_entry(entry->path().string()));
    }
    if (error) throw Error(fmt::format("{}: cannot list the input: {}.", directory, error.message()));
    return entries;
  }

  [[nodiscard]] std::vector<StoreEntry> glob(const std::string& pattern) const override {
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
    const auto stop_unless_absent = [](const char* /*path*/, int error) {
      return error == ENOENT || error == ENOTDIR ? 0 : 1;
    };
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only with GLOB_TILDE
    const int status = ::glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, stop_unless_absent, &found);
    if (status != 0 && status != GLOB_NOMATCH)
      throw Error(fmt::format("{}: a directory on the way cannot be listed.", pattern));
    std::vector<StoreEntry> entries;
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
      if (!is_hidden(path)) entries.push_back(local_entry(path));
    }
    return entries;
  }

  [[nodiscard]] std::unique_ptr<FileReader> open(const InputFile& input, Pulse& pulse,
                                                 ReadAhead /*ahead*/) const override {
    return std::make_unique<LocalReader>(input, pulse);
  }
  [[nodiscard]] std::unique_ptr<NewFile> create(const NewFileSpec& file, Pulse& /*pulse*/) const override {
    return std::make_unique<LocalNewFile>(file);
  }
  [[nodiscard]] std::unique_ptr<StagedOutput> stage(const std::string& directory, IfExists if_exists,
                                                    const std::vector<std::vector<InputFile>>& inputs) const override {
    return std::make_unique<StagedDirectory>(directory, if_exists, inputs);
  }
};

}  // namespace

const Store& local_store() {
  static const LocalStore store;
  return store;
}

}  // namespace mr::detail
