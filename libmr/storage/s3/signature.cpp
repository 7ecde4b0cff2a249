#include "storage/s3/signature.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/chrono.h>
#include <kj/encoding.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>

namespace mr::detail::s3 {
namespace {

using DigestBytes = std::array<unsigned char, EVP_MAX_MD_SIZE>;

/// Empty if the host's policy forbids the algorithm.
std::string digest_of_body(const Body& body, const EVP_MD* algorithm) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (EVP_DigestInit_ex(state.get(), algorithm, nullptr) != 1) return {};
  std::string buffer(std::min<std::uint64_t>(body.size(), 64 << 10), '\0');
  for (std::uint64_t offset = 0; offset < body.size(); offset += buffer.size()) {
    const std::span<char> bytes = body.read(offset, buffer);
    EVP_DigestUpdate(state.get(), bytes.data(), bytes.size());
  }
  DigestBytes digest{};
  unsigned size = 0;
  EVP_DigestFinal_ex(state.get(), digest.data(), &size);
  return {digest.data(), digest.data() + size};
}

kj::ArrayPtr<const kj::byte> as_kj_bytes(std::string_view text) {
  return kj::arrayPtr(text.data(), text.size()).asBytes();
}
std::string as_hex(std::string_view bytes) { return kj::encodeHex(as_kj_bytes(bytes)).cStr(); }

std::string hmac_of(std::string_view key, std::string_view text) {
  DigestBytes digest{};
  unsigned size = 0;
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), as_kj_bytes(text).begin(), text.size(), digest.data(),
       &size);
  return {digest.data(), digest.data() + size};
}

}  // namespace

const char* name_of(Method method) {
  return std::array{"GET", "HEAD", "PUT", "POST", "DELETE"}.at(static_cast<std::size_t>(method));
}

Settings signed_headers(const Account& account, const std::string& url, const std::string& query,
                        const Request& request) {
  const std::size_t host = url.find("//") + 2;
  const std::size_t path = url.find('/', host);
  const std::string time = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
  const std::string content = as_hex(digest_of_body(request.body, EVP_sha256()));
  Settings headers{{"host", url.substr(host, path - host)}, {"x-amz-content-sha256", content}, {"x-amz-date", time}};
  for (const auto& [name, value] : request.headers) headers[boost::to_lower_copy(name)] = value;
  if (!account.session_token.empty()) headers["x-amz-security-token"] = account.session_token;
  // A bucket with Object Lock takes no bytes without this.
  if (request.method == Method::PUT && !headers.contains("x-amz-copy-source")) {
    if (const std::string md5 = digest_of_body(request.body, EVP_md5()); !md5.empty())
      headers["content-md5"] = kj::encodeBase64(as_kj_bytes(md5)).cStr();
  }

  std::string lines;
  std::string names;
  for (const auto& [name, value] : headers) {
    lines += fmt::format("{}:{}\n", name, value);
    names += (names.empty() ? "" : ";") + name;
  }
  const std::string canonical =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", name_of(request.method), url.substr(path), query, lines, names, content);
  const std::array<std::string, 4> scope{time.substr(0, 8), account.region, "s3", "aws4_request"};
  std::string key = "AWS4" + account.secret;
  for (const std::string& part : scope) key = hmac_of(key, part);
  const std::string signature = hmac_of(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, fmt::join(scope, "/"),
                                                         as_hex(digest_of_body({canonical}, EVP_sha256()))));
  headers["authorization"] = fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                                         account.key_id, fmt::join(scope, "/"), names, as_hex(signature));
  return headers;
}

}  // namespace mr::detail::s3
