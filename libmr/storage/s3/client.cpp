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
    if (!account.endpoint.empty()) return account.endpoint + "/" + bucket;
    const std::string host =
        fmt::format("s3.{}.amazonaws.com{}", account.region, account.region.starts_with("cn-") ? ".cn" : "");
    return bucket.find_first_of("._") == std::string::npos ? fmt::format("https://{}.{}", bucket, host)
                                                           : fmt::format("https://{}/{}", host, bucket);
  }

  std::string bucket;
  std::string key;
};

class Xml {
 public:
  explicit Xml(const std::string& text) { document_.load_buffer(text.data(), text.size()); }

  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }
  [[nodiscard]] bool is(std::string_view name) const { return root().name() == name; }
  [[nodiscard]] std::string operator[](const char* child) const { return root().child_value(child); }

 private:
  pugi::xml_document document_;
};

std::string decoded_key(const char* text) { return kj::decodeWwwForm(kj::StringPtr(text).asArray()).cStr(); }

/// Only the code and the message are shown: other fields may repeat the request's credentials.
std::string complaint_of(Response& response, const Xml& answer, const Account& account) {
  if (response.status == 0) return response.body + ".";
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
  std::chrono::milliseconds pause(50);
  while (true) {
    Response response = exchange(account_, bucket_url + "/" + encoded_path(location.key), request, is_unwanted_);
    const bool is_success = response.status / 100 == 2;
    // A slow operation sends its status first, and may still fail.
    const Xml answer(is_success && request.method == Method::GET ? "" : response.body);
    if (is_success && !answer.is("Error")) {
      note_served(account_);
      return response;
    }
    const std::string place = name.empty() ? path : name;
    const std::string complaint = complaint_of(response, answer, account_);
    if (response.status >= 300 && response.status < 500 && response.status != 429 &&
        answer["Code"] != "RequestTimeout" && answer["Code"] != "ConditionalRequestConflict")
      throw Refusal(fmt::format("{}: S3 at {} refuses: {}", place, bucket_url, complaint), response.status);
    // A worker's endpoint has served its driver, and may be restarting.
    const std::chrono::seconds patience(has_served(account_) ? 60 : is_adopted() ? 20 : 2);
    if (Clock::now() - start > patience || is_unwanted_()) {
      throw PlacedError(fmt::format("{}: S3 at {} does not answer: {}{}", place, bucket_url, complaint,
                                    has_served(account_) ? "" : "\nCheck AWS_ENDPOINT_URL."));
    }
    // The jitter keeps many tasks from coming back at once.
    std::this_thread::sleep_for(pause / 2 + pause * (random_bits() % 100) / 100);
    pause = std::min<std::chrono::milliseconds>(2 * pause, std::chrono::seconds(1));
  }
}

std::optional<FileVersion> Client::head(const std::string& path) const try {
  Response response = send(path, {Method::HEAD});
  return FileVersion{std::strtoull(response.headers["content-length"].c_str(), nullptr, 10), 0,
                     response.headers["etag"]};
} catch (const Refusal& refusal) {
  if (refusal.status == 404) return std::nullopt;
  // This answer has no body, and that to a GET gives the reason.
  send(path, {.headers = {{"Range", "bytes=0-0"}}});
  throw;
}

std::vector<StoreEntry> Client::list(const std::string& prefix, Depth depth, std::optional<int> enough) const {
  const Location location(prefix);
  Request request{.query = {{"encoding-type", "url"}, {"list-type", "2"}, {"prefix", location.key}}};
  if (depth == Depth::one_level) request.query["delimiter"] = "/";
  if (enough) request.query["max-keys"] = std::to_string(*enough);
  std::vector<StoreEntry> entries;
  while (true) {
    const Xml page(send(location.bucket_path(), request, prefix).body);
    if (!page.is("ListBucketResult"))
      throw PlacedError(fmt::format("{}: {} does not answer as S3 does.\nCheck AWS_ENDPOINT_URL.", prefix,
                                    location.bucket_url(account_)));
    for (const pugi::xml_node object : page.root().children("Contents")) {
      const std::string path = location.bucket_path() + decoded_key(object.child_value("Key"));
      entries.push_back({path,
                         path.ends_with('/') ? StoreEntry::Kind::directory : StoreEntry::Kind::file,
                         {object.child("Size").text().as_ullong(), 0, object.child_value("ETag")}});
    }
    for (const pugi::xml_node folder : page.root().children("CommonPrefixes"))
      entries.push_back(
          {location.bucket_path() + decoded_key(folder.child_value("Prefix")), StoreEntry::Kind::directory});
    if (page["IsTruncated"] != "true" || (enough && std::ssize(entries) >= *enough)) return entries;
    request.query["continuation-token"] = page["NextContinuationToken"];
  }
}

void Client::read(const InputFile& input, std::uint64_t offset, std::span<char> into) const try {
  const Settings headers{{"If-Match", input.version.tag},
                         {"Range", fmt::format("bytes={}-{}", offset, offset + into.size() - 1)}};
  if (send(input.path, {.headers = headers, .into = into}).received != into.size()) fail_input_changed(input);
} catch (const Refusal& refusal) {
  if (refusal.status == 404 || refusal.status == 412 || refusal.status == 416) fail_input_changed(input);
  throw;
}

Upload Client::begin_upload(const std::string& path) const {
  const std::string mark = random_token();
  return {path, Xml(send(path, {Method::POST, {{"uploads", ""}}, {{kMarkHeader, mark}}}).body)["UploadId"], mark};
}

std::string Client::upload_part(const Upload& upload, std::size_t number, std::string_view bytes) const {
  return send(upload.path, {Method::PUT, {{"partNumber", std::to_string(number)}, {"uploadId", upload.id}}, {}, bytes})
      .headers["etag"];
}

void Client::copy_into(Upload& upload, const std::string& source) const {
  const InputFile object{.name = source, .path = source, .version = head(source).value()};
  constexpr std::uint64_t kMostParts = 9999;
  const std::uint64_t part_size = std::max<std::uint64_t>(8 << 20, object.version.size / kMostParts);
  std::string bytes;
  for (std::uint64_t at = 0; at < object.version.size || upload.parts.empty(); at += part_size) {
    bytes.resize(std::min(part_size, object.version.size - at));
    if (!bytes.empty()) read(object, at, bytes);
    upload.parts.push_back(upload_part(upload, upload.parts.size() + 1, bytes));
  }
}

void Client::complete(const Upload& upload, IfExists if_exists) const try {
  std::string parts;
  for (std::size_t i = 0; i < upload.parts.size(); ++i)
    parts += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1, upload.parts[i]);
  send(upload.path, {Method::POST,
                     {{"uploadId", upload.id}},
                     if_exists == IfExists::refuse ? Settings{{"If-None-Match", "*"}} : Settings{},
                     "<CompleteMultipartUpload>" + parts + "</CompleteMultipartUpload>"});
} catch (const Refusal& refusal) {
  // An earlier try may have worked, and only its answer been lost.
  if (head(upload.path) && send(upload.path, {Method::HEAD}).headers[kMarkHeader] == upload.mark) return;
  if (refusal.status == 412) throw PlacedError(upload.path + ": this exists already.");
  throw;
}

void Client::abort(const Upload& upload) const try {
  send(upload.path, {Method::DELETE, {{"uploadId", upload.id}}});
} catch (const Refusal& refusal) {
  if (refusal.status != 404) throw;
}

}  // namespace mr::detail::s3
