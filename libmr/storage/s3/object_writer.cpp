#include "storage/s3/object_writer.hpp"

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include "storage/s3/object_reader.hpp"

namespace mr::detail::s3 {
namespace {

std::string destination_of(const NewFileSpec& file) {
  if (!file.part) return file.path;
  return file.part->empty() ? file.path + std::string(kUnnamedSuffix)
                            : file.path.substr(0, file.path.rfind(kWorkspacePrefix)) + *file.part;
}

/// One part is on its way while the next is filled.
class ObjectWriter final : public NewFile {
 public:
  ObjectWriter(const NewFileSpec& file, Pulse& pulse)
      : file_(file), pulse_(pulse), request_(std::async(std::launch::async, [this] {
          upload_ = client_.begin_upload(destination_of(file_));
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
    // An upload has at most 10,000 parts, so they grow.
    const std::size_t part_size = std::size_t{8} << 20 << parts_ / 1000;
    if (filling_.append(bytes).size() >= part_size) send_part();
  }

  void finish() override {
    if (!filling_.empty() || parts_ == 0) send_part();
    await_request(request_, pulse_);
    request_ = std::async(std::launch::async, [this] {
      file_.part ? write_note(client_, file_.path, upload_) : client_.complete(upload_, IfExists::refuse);
    });
    await_request(request_, pulse_);
    is_finished_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kTimeToAbort{2};

  void send_part() {
    await_request(request_, pulse_);
    std::swap(filling_, sending_);
    filling_.clear();
    request_ = std::async(std::launch::async, [this, number = ++parts_] {
      upload_.parts.push_back(client_.upload_part(upload_, number, sending_));
    });
  }

  const NewFileSpec file_;
  Pulse& pulse_;
  std::atomic<bool> is_closed_ = false;
  const Client client_{[this] { return is_closed_.load(); }};
  Upload upload_;  ///< The request's, while there is one.
  std::string filling_;
  std::string sending_;
  std::size_t parts_ = 0;
  bool is_finished_ = false;
  std::future<void> request_;
};

}  // namespace

void write_note(const Client& client, const std::string& path, const Upload& upload) {
  std::vector<std::string> fields{upload.path, upload.id, upload.mark};
  fields.insert(fields.end(), upload.parts.begin(), upload.parts.end());
  client.put(path, fmt::format("{}", fmt::join(fields, std::string_view("\0", 1))));
}

Upload read_note(const Client& client, const std::string& path) {
  const std::string note = client.get(path);
  std::vector<std::string> fields;
  if (boost::split(fields, note, [](char c) { return c == 0; }).size() < 3) throw PlacedError(path + " is damaged.");
  return {fields[0], fields[1], fields[2], {fields.begin() + 3, fields.end()}};
}

std::unique_ptr<NewFile> create_object(const NewFileSpec& file, Pulse& pulse) {
  pulse.check();
  return std::make_unique<ObjectWriter>(file, pulse);
}

}  // namespace mr::detail::s3
