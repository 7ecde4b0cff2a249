#include "storage/s3/client.hpp"

#include <fmt/format.h>
#include <kj/encoding.h>
#include <mr/detail/text_format.hpp>

#include <pugixml.hpp>
#include <thread>

#include "encoding/random_token.hpp"

namespace mr::detail::s3 {
namespace {

constexpr const char* kMarkHeader = "x-amz-meta-libmr-upload";

struct Location {
  explicit Location(const std::string& path) {
    const std::size_t start = std::string_view("s3://").size();
    const std::size_t slash = std::min(path.find('/', start), path.size());
    bucket = path.substr(start, slash - start);
    key = path.substr(std::min(slash + 1, path.size()));
    // It may become part of a host's name.
    if (bucket.empty() || !std::ranges::all_of(bucket, [](unsigned char c) {
          return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_';
        }))
      throw PlacedError(fmt::format("{}: {} is no name for a bucket.", path, in_quotes(bucket)));
  }

  [[nodiscard]] std::string bucket_path() const { return "s3://" + bucket + "/"; }

  /// AWS's certificate covers no bucket with a dot in its name.
  [[nodiscard]] std::string bucket_url(const Account& account) const {
    if (!account.has_bucket_in_host || bucket.find_first_of("._") != std::string::npos)
      return account.endpoint + "/" + bucket;
    return std::string(account.endpoint).insert(account.endpoint.find("//") + 2, bucket + ".");
  }

  std::string bucket;
  std::string key;
};

class Xml {
 public:
  /// It is empty unless all of it is well-formed. A slow answer begins with spaces.
  explicit Xml(const std::string& text) {
    if (!document_.load_buffer(text.data(), text.size())) document_.reset();
  }

  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }
  [[nodiscard]] bool is(std::string_view name) const { return root().name() == name; }
  [[nodiscard]] std::string operator[](const char* child) const { return root().child_value(child); }

 private:
  pugi::xml_document document_;
};

std::string unquoted(std::string tag) {
  std::erase(tag, '"');
  return tag;
}

bool holds_result(const Request& request, Response& response, const Xml& answer) {
  if (!request.result.empty()) return answer.is(request.result);
  if (!request.into.empty()) return response.received == request.into.size();
  return !answer.is("Error") && (!request.query.contains("partNumber") || !response.headers["etag"].empty());
}

std::string copy_source_of(const std::string& path) {
  return encoded_path(path.substr(std::string_view("s3:/").size()));
}

/// Only the code and the message are shown: other fields may repeat the request's credentials.
std::string complaint_of(Response& response, const Xml& answer, const Account& account) {
  if (response.status == 0) return response.body + ".";
  if (response.status / 100 == 2 && !answer.is("Error")) return "its answer is cut short, or not that of S3.";
  std::string text = answer.is("Error") ? fmt::format("{} ({})", answer["Message"], answer["Code"])
                                        : fmt::format("it answered with HTTP status {}.", response.status);
  const std::string& region = response.headers["x-amz-bucket-region"];
  if (!region.empty() && region != account.region) text += fmt::format("\nSet AWS_REGION={}.", region);
  return printable(text);
}

}  // namespace

std::string as_directory(std::string path) {
  while (path.ends_with('/') && path != "s3://") path.pop_back();
  return path + "/";
}

Response Client::send(const std::string& path, const Request& request, const std::string& name) const {
  using Clock = std::chrono::steady_clock;
  const Location location(path);
  const std::string bucket_url = location.bucket_url(account_);
  const Clock::time_point start = Clock::now();
  std::optional<Clock::time_point> first_failure;
  std::chrono::milliseconds pause(50);
  while (true) {
    Response response = exchange(account_, bucket_url + "/" + encoded_path(location.key), request, is_unwanted_);
    const bool is_success = response.status / 100 == 2;
    const Xml answer(is_success && request.method == Method::GET && request.result.empty() ? "" : response.body);
    // Not every store heeds the condition.
    const bool is_other_version = request.headers.contains("If-Match") && response.headers.contains("etag") &&
                                  unquoted(response.headers["etag"]) != unquoted(request.headers.at("If-Match"));
    if (is_success && is_other_version) throw Refusal(path + ": this is another version.", 412);
    if (is_success && holds_result(request, response, answer)) {
      note_served(account_);
      return response;
    }
    const std::string place = name.empty() ? path : name;
    const std::string complaint = complaint_of(response, answer, account_);
    const bool may_pass = response.status < 300 || response.status == 408 || response.status == 429 ||
                          (response.status >= 500 && response.status != 501) || answer["Code"] == "RequestTimeout" ||
                          answer["Code"] == "OperationAborted";
    if (!may_pass)
      throw Refusal(fmt::format("{}: S3 at {} refuses: {}", place, bucket_url, complaint), response.status);
    // A worker's endpoint has served its driver, and may be restarting.
    const std::chrono::seconds patience(has_served(account_) ? 60 : is_adopted() ? 20 : 2);
    // Of an endpoint that is known to work, even a slow request gets further tries.
    if (!first_failure) first_failure = has_served(account_) ? Clock::now() : start;
    if (Clock::now() - *first_failure > patience || is_unwanted_()) {
      throw StorageError(fmt::format("{}: S3 at {} does not answer: {}{}", place, bucket_url, complaint,
                                     has_served(account_) ? "" : "\nCheck AWS_ENDPOINT_URL."));
    }
    // The jitter keeps many tasks from coming back at once.
    std::this_thread::sleep_for(pause / 2 + pause * (random_bits() % 100) / 100);
    pause = std::min<std::chrono::milliseconds>(2 * pause, std::chrono::seconds(1));
  }
}

std::optional<ObjectFacts> Client::head(const std::string& path) const try {
  Settings headers = send(path, {Method::HEAD}).headers;
  const std::int64_t now = headers.contains("date") ? seconds_since_epoch(headers["date"]) : std::time(nullptr);
  const FileVersion version{std::strtoull(headers["content-length"].c_str(), nullptr, 10), 0, headers["etag"]};
  const std::chrono::seconds age(now - seconds_since_epoch(headers["last-modified"]));
  return ObjectFacts{version, headers[kMarkHeader], age};
} catch (const Refusal& refusal) {
  if (refusal.status == 404) return std::nullopt;
  try {
    // To one who may list only some prefixes, AWS does not say that an object is absent.
    if (refusal.status == 403 && first_with(path) != path) return std::nullopt;
  } catch (const Refusal&) {
    // The next answer says why.
  }
  // That to a HEAD has no body.
  send(path, {.headers = {{"Range", "bytes=0-0"}}});
  throw;
}

void Client::list(const std::string& prefix, Depth depth, const VisitEntry& visit) const {
  list_while(prefix, {.query = depth == Depth::one_level ? Settings{{"delimiter", "/"}} : Settings{}},
             [&](const StoreEntry& entry) { return visit(entry), true; });
}

std::optional<std::string> Client::first_with(const std::string& prefix) const {
  std::optional<std::string> first;
  list_while(prefix, {.query = {{"max-keys", "1"}}},
             [&](const StoreEntry& entry) { return first = entry.path, false; });
  return first;
}

void Client::list_while(const std::string& prefix, Request request,
                        const std::function<bool(const StoreEntry&)>& visit) const {
  const Location location(prefix);
  request.query.insert({{"encoding-type", "url"}, {"list-type", "2"}, {"prefix", location.key}});
  request.result = "ListBucketResult";
  while (true) {
    const Xml page(send(location.bucket_path(), request, prefix).body);
    const bool is_encoded = page["EncodingType"] == "url";
    const auto path_of = [&](const char* key) {
      return location.bucket_path() + (is_encoded ? kj::decodeWwwForm(kj::StringPtr(key).asArray()).cStr() : key);
    };
    for (const pugi::xml_node object : page.root().children("Contents")) {
      const std::string path = path_of(object.child_value("Key"));
      if (!visit({path,
                  path.ends_with('/') ? StoreEntry::Kind::directory : StoreEntry::Kind::file,
                  {object.child("Size").text().as_ullong(), 0, object.child_value("ETag")}}))
        return;
    }
    for (const pugi::xml_node folder : page.root().children("CommonPrefixes")) {
      if (!visit({path_of(folder.child_value("Prefix")), StoreEntry::Kind::directory})) return;
    }
    if (page["IsTruncated"] != "true") return;
    const std::string token = page["NextContinuationToken"];
    if (token.empty() || std::exchange(request.query["continuation-token"], token) == token)
      throw PlacedError(prefix + ": S3 breaks off the listing, and does not say how it goes on.");
  }
}

void Client::read(const InputFile& input, std::uint64_t offset, std::span<char> into) const try {
  const Settings headers{{"If-Match", input.version.tag},
                         {"Range", fmt::format("bytes={}-{}", offset, offset + into.size() - 1)}};
  send(input.path, {.headers = headers, .into = into});
} catch (const Refusal& refusal) {
  if (refusal.status == 404 || refusal.status == 412 || refusal.status == 416) fail_input_changed(input);
  throw;
}

void Client::remove(const std::string& path) const try {
  send(path, {Method::DELETE});
} catch (const Refusal& refusal) {
  if (refusal.status != 404) throw;
}

void Client::copy(const std::string& source, const std::string& target) const try {
  send(target, {Method::PUT, {}, {{"x-amz-copy-source", copy_source_of(source)}}, {}, "CopyObjectResult", true});
} catch (const Refusal& refusal) {
  // AWS copies up to 5 GB at once. Google has no such limit, and cannot copy parts.
  if (refusal.status != 400) throw;
  copy_in_parts(source, target);
}

void Client::copy_in_parts(const std::string& source, const std::string& target) const {
  const std::optional<ObjectFacts> object = head(source);
  if (!object) throw PlacedError(source + ": this was removed before it could be copied.");
  const std::uint64_t size = object->version.size;
  const std::uint64_t part_size = std::max<std::uint64_t>(1 << 30, size / kMostParts + 1);
  Upload upload = begin_upload(target, object->mark.empty() ? "copy" : object->mark);
  try {
    for (std::uint64_t at = 0; at < size; at += part_size) {
      const Settings query{{"partNumber", std::to_string(upload.parts.size() + 1)}, {"uploadId", upload.id}};
      const Settings headers{
          {"x-amz-copy-source", copy_source_of(source)},
          {"x-amz-copy-source-range", fmt::format("bytes={}-{}", at, std::min(at + part_size, size) - 1)}};
      upload.parts.push_back(Xml(send(target, {Method::PUT, query, headers, {}, "CopyPartResult", true}).body)["ETag"]);
    }
    complete(upload);
  } catch (const Refusal&) {
    abort(upload);
    throw;
  }
}

Upload Client::begin_upload(const std::string& path, const std::string& mark) const {
  const Request request{Method::POST, {{"uploads", ""}}, {{kMarkHeader, mark}}, {}, "InitiateMultipartUploadResult"};
  return {path, Xml(send(path, request).body)["UploadId"], mark};
}

void Client::upload_part(Upload& upload, const Body& bytes) const {
  const Settings query{{"partNumber", std::to_string(upload.parts.size() + 1)}, {"uploadId", upload.id}};
  upload.parts.push_back(send(upload.path, {Method::PUT, query, {}, bytes}).headers["etag"]);
  upload.size += bytes.size();
}

void Client::complete(const Upload& upload) const try {
  std::string parts = "<CompleteMultipartUpload>";
  for (std::size_t i = 0; i < upload.parts.size(); ++i)
    parts += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1, upload.parts[i]);
  parts += "</CompleteMultipartUpload>";
  send(upload.path, {Method::POST, {{"uploadId", upload.id}}, {}, {parts}, "CompleteMultipartUploadResult", true});
} catch (const Refusal&) {
  // An earlier try may have worked, and only its answer been lost.
  if (const std::optional<ObjectFacts> object = head(upload.path); !object || object->mark != upload.mark) throw;
}

void Client::abort(const Upload& upload) const try {
  send(upload.path, {Method::DELETE, {{"uploadId", upload.id}}});
} catch (const Refusal& refusal) {
  if (refusal.status != 404) throw;
}

}  // namespace mr::detail::s3
