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
  std::string mark;  ///< Unique. The object carries it, which tells who completed it.
  std::uint64_t size = 0;
  std::vector<std::string> parts{};  ///< The tag of each.
};

/// All but the last have one size, which some stores insist on.
inline constexpr std::uint64_t kMostParts = 10'000;

struct ObjectFacts {
  FileVersion version;
  std::string mark;          ///< Of its upload, also if it is a copy.
  std::chrono::seconds age;  ///< By the server's clock.
};

/// Thread-safe.
class Client {
 public:
  /// Requests end soon after `is_unwanted` has become true.
  explicit Client(std::function<bool()> is_unwanted = [] { return false; }) : is_unwanted_(std::move(is_unwanted)) {}

  /// Nothing if there is no such object.
  [[nodiscard]] std::optional<ObjectFacts> head(const std::string& path) const;
  enum class Depth { one_level, all };
  /// Visits what starts with `prefix`. A directory's path ends with a slash.
  void list(const std::string& prefix, Depth depth, const VisitEntry& visit) const;
  /// The first in the order of bytes.
  [[nodiscard]] std::optional<std::string> first_with(const std::string& prefix) const;

  /// Fills all of `into`.
  void read(const InputFile& input, std::uint64_t offset, std::span<char> into) const;
  [[nodiscard]] std::string get(const std::string& path) const { return send(path, {}).body; }
  void put(const std::string& path, std::string_view content) const { send(path, {Method::PUT, {}, {}, {content}}); }
  /// Does nothing if it is not there.
  void remove(const std::string& path) const;
  /// Within the server.
  void copy(const std::string& source, const std::string& target) const;

  [[nodiscard]] Upload begin_upload(const std::string& path, const std::string& mark) const;
  void upload_part(Upload& upload, const Body& bytes) const;
  /// Replaces any object. That it has taken its place is not certain until `head` shows its mark.
  void complete(const Upload& upload) const;
  /// Does nothing to one that has ended.
  void abort(const Upload& upload) const;

 private:
  /// Stops when `visit` returns false.
  void list_while(const std::string& prefix, Request request,
                  const std::function<bool(const StoreEntry&)>& visit) const;
  void copy_in_parts(const std::string& source, const std::string& target) const;
  /// `name` is for errors. Throws Refusal, or StorageError if the endpoint does not come to answer.
  Response send(const std::string& path, const Request& request,
                const std::string& name = {}) const;  // NOLINT(modernize-use-nodiscard)

  const Account account_ = current_account();
  std::function<bool()> is_unwanted_;
};

/// The path with one slash at its end.
std::string as_directory(std::string path);

}  // namespace mr::detail::s3
