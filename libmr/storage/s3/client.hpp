/// S3's operations, with retries. Objects are named by their whole paths, as s3://bucket/key.
#pragma once

#include <algorithm>

#include "storage/s3/http.hpp"
#include "storage/store.hpp"

namespace mr::detail::s3 {

/// The server has understood, and said no.
class Refusal : public PlacedError {
 public:
  Refusal(const std::string& message, long http_status) : PlacedError(message), status(http_status) {}

  long status;
};

/// One that has been begun, and shows nothing until it is completed.
struct Upload {
  std::string path;
  std::string id;
  std::string mark;                  ///< Unique. The object carries it, which tells who completed it.
  std::vector<std::string> parts{};  ///< The tag of each.
};

/// Thread-safe.
class Client {
 public:
  /// Requests end soon after `is_unwanted` has become true.
  explicit Client(std::function<bool()> is_unwanted = [] { return false; }) : is_unwanted_(std::move(is_unwanted)) {}

  /// Nothing if there is no such object.
  [[nodiscard]] std::optional<FileVersion> head(const std::string& path) const;
  enum class Depth { one_level, all };
  /// What starts with `prefix`. A directory's path ends with a slash. It may stop after `enough`.
  [[nodiscard]] std::vector<StoreEntry> list(const std::string& prefix, Depth depth,
                                             std::optional<int> enough = {}) const;

  /// Fills all of `into`.
  void read(const InputFile& input, std::uint64_t offset, std::span<char> into) const;
  [[nodiscard]] std::string get(const std::string& path) const { return send(path, {}).body; }
  void put(const std::string& path, std::string_view content) const { send(path, {Method::PUT, {}, {}, content}); }
  void remove(const std::string& path) const { send(path, {Method::DELETE}); }

  [[nodiscard]] Upload begin_upload(const std::string& path) const;
  /// Returns the tag of the part, which is numbered from 1.
  [[nodiscard]] std::string upload_part(const Upload& upload, std::size_t number, std::string_view bytes) const;
  /// Makes all of an object the upload's content. libcurl 7.88 cannot sign the server's own copy of a range.
  void copy_into(Upload& upload, const std::string& source) const;
  void complete(const Upload& upload, IfExists if_exists) const;
  /// Does nothing to one that has ended.
  void abort(const Upload& upload) const;

 private:
  /// `name` is for errors. Throws Refusal, or PlacedError if the endpoint does not come to answer.
  Response send(const std::string& path, const Request& request,
                const std::string& name = {}) const;  // NOLINT(modernize-use-nodiscard)

  const Account account_ = current_account();
  std::function<bool()> is_unwanted_;
};

/// The path with one slash at its end.
std::string as_directory(std::string path);

}  // namespace mr::detail::s3
