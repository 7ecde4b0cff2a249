#include "storage/s3/object_writer.hpp"

#include <boost/align/align_up.hpp>

#include "encoding/random_token.hpp"
#include "storage/s3/object_reader.hpp"
#include "storage/s3/workspace.hpp"
#include "storage/scratch_access.hpp"

namespace mr::detail::s3 {
namespace {

std::string destination_of(const NewFileSpec& file) {
  if (!file.part) return file.path;
  return file.part->empty() ? file.path + std::string(kUnnamedSuffix)
                            : file.path.substr(0, file.path.rfind(kWorkspacePrefix)) + *file.part;
}

std::uint64_t part_size_for(std::uint64_t expected_bytes) {
  constexpr std::uint64_t kMiB = 1 << 20;
  return std::clamp(boost::alignment::align_up(expected_bytes / kMostParts, kMiB), 16 * kMiB, 5120 * kMiB);
}

/// One part is on its way while the next is filled. Both lie in scratch space.
class ObjectWriter final : public NewFile {
 public:
  ObjectWriter(const NewFileSpec& file, Pulse& pulse)
      : file_(file), pulse_(pulse), request_(std::async(std::launch::async, [this] {
          upload_ = client_.begin_upload(destination_of(file_), file_.part ? new_mark(file_.path) : random_token());
          if (file_.part) write_note(client_, file_.path, upload_);
        })) {}

  ~ObjectWriter() override {
    // An upload that is being begun has to become known, so that it can be aborted.
    if (request_.valid() && parts_ == 0) request_.wait_for(kTimeToAbort);
    is_closed_ = true;
    if (request_.valid()) request_.wait();
    try {
      if (!is_finished_ && !upload_.id.empty())
        Client([end = Clock::now() + kTimeToAbort] { return Clock::now() > end; }).abort(upload_);
    } catch (const std::exception&) {
      // The driver tries again.
    }
  }

  void append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, part_size_ - filled_);
      spool_.write(start_of_open_part() + filled_, piece);
      bytes.remove_prefix(piece.size());
      if ((filled_ += piece.size()) == part_size_) send_part();
    }
  }

  void finish() override {
    if (filled_ != 0 || parts_ == 0) send_part();
    await_request(request_, pulse_);
    request_ = std::async(std::launch::async, [this] {
      if (file_.part) return write_note(client_, file_.path, upload_);
      if (client_.head(file_.path)) throw PlacedError(file_.path + ": this exists already.");
      client_.complete(upload_);
    });
    await_request(request_, pulse_);
    is_finished_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kTimeToAbort{2};

  [[nodiscard]] std::uint64_t start_of_open_part() const { return parts_ % 2 * part_size_; }

  void send_part() {
    if (parts_ == kMostParts) {
      throw PlacedError(
          fmt::format("{}: a task cannot write more than {} GiB to one object.\nSpread the output over more tasks.",
                      file_.name, kMostParts * part_size_ >> 30));
    }
    await_request(request_, pulse_);
    const Body part{{}, &spool_, start_of_open_part(), std::exchange(filled_, 0)};
    ++parts_;
    request_ = std::async(std::launch::async, [this, part] { client_.upload_part(upload_, part); });
  }

  const NewFileSpec file_;
  Pulse& pulse_;
  std::atomic<bool> is_closed_ = false;
  const Client client_{[this] { return is_closed_.load(); }};
  Upload upload_;  ///< The request's, while there is one.
  const std::uint64_t part_size_ = part_size_for(file_.expected_bytes);
  const ScratchFile spool_{scratch_directory()};
  std::uint64_t filled_ = 0;
  std::size_t parts_ = 0;
  bool is_finished_ = false;
  std::future<void> request_;
};

}  // namespace

std::unique_ptr<NewFile> create_object(const NewFileSpec& file, Pulse& pulse) {
  pulse.check();
  return std::make_unique<ObjectWriter>(file, pulse);
}

}  // namespace mr::detail::s3
