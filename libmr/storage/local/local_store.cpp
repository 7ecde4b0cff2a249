#include <boost/filesystem/directory.hpp>
#include <fcntl.h>
#include <fmt/core.h>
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

  void list(const std::string& directory, const NameFilter& filter, const VisitEntry& visit) const override {
    boost::system::error_code error;
    boost::filesystem::directory_iterator entry(directory.empty() ? "." : directory, error);
    if (error.value() == ENOENT || error.value() == ENOTDIR) return;
    const std::string start = directory.empty() || directory.ends_with('/') ? directory : directory + "/";
    for (; !error && entry != boost::filesystem::directory_iterator(); entry.increment(error)) {
      const std::string name = entry->path().filename().string();
      boost::system::error_code dangling;
      if (filter.takes(name) && (!filter.takes_only_directories || is_directory(entry->status(dangling))))
        visit(local_entry(start + name));
    }
    if (error) throw Error(fmt::format("{}: cannot list the input: {}.", directory, error.message()));
  }

  [[nodiscard]] std::unique_ptr<FileReader> open(const InputFile& input, Pulse& pulse,
                                                 ReadAhead /*ahead*/) const override {
    return std::make_unique<LocalReader>(input, pulse);
  }
  [[nodiscard]] std::unique_ptr<NewFile> create(const NewFileSpec& file, Pulse& /*pulse*/) const override {
    return std::make_unique<LocalNewFile>(file);
  }
  [[nodiscard]] std::unique_ptr<StagedOutput> stage(const std::string& directory, IfExists if_exists,
                                                    const JobInputs& inputs) const override {
    return std::make_unique<StagedDirectory>(directory, if_exists, inputs);
  }
};

}  // namespace

const Store& local_store() {
  static const LocalStore store;
  return store;
}

}  // namespace mr::detail
