#include "storage/s3/http.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <curl/curl.h>
#include <fmt/format.h>

#include <mutex>

#include "process/shared_library.hpp"
#include "process/spawn.hpp"
#include "storage/s3/signature.hpp"

namespace mr::detail::s3 {
namespace {

class Curl {
  const SharedLibrary library{"libcurl.so.4", "S3", "libcurl4"};
  std::mutex mutex_;
  std::vector<CURL*> idle_;

 public:
  MR_LIBRARY_FUNCTION(curl_, easy_escape);
  MR_LIBRARY_FUNCTION(curl_, easy_getinfo);
  MR_LIBRARY_FUNCTION(curl_, easy_init);
  MR_LIBRARY_FUNCTION(curl_, easy_perform);
  MR_LIBRARY_FUNCTION(curl_, easy_reset);
  MR_LIBRARY_FUNCTION(curl_, easy_setopt);
  MR_LIBRARY_FUNCTION(curl_, easy_strerror);
  MR_LIBRARY_FUNCTION(curl_, free);
  MR_LIBRARY_FUNCTION(curl_, getdate);
  MR_LIBRARY_FUNCTION(curl_, slist_append);
  MR_LIBRARY_FUNCTION(curl_, slist_free_all);

  static Curl& get() {
    static Curl& instance = *new Curl;  // An interrupt may clean up while the process exits.
    return instance;
  }

  /// A handle keeps its connection open for its next user.
  auto borrow() {
    const auto give_back = [this](CURL* handle) {
      easy_reset(handle);
      const std::scoped_lock lock(mutex_);
      idle_.push_back(handle);
    };
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) idle_.push_back(easy_init());
    std::unique_ptr<CURL, decltype(give_back)> handle(idle_.back(), give_back);
    idle_.pop_back();
    return handle;
  }
};

struct Transfer {
  using Clock = std::chrono::steady_clock;

  static std::size_t take_header(char* data, std::size_t /*one*/, std::size_t size, Transfer* transfer) {
    const std::string line(data, size);
    if (const std::size_t colon = line.find(':'); colon != std::string::npos)
      transfer->response.headers[boost::to_lower_copy(line.substr(0, colon))] =
          boost::trim_copy(line.substr(colon + 1));
    return size;
  }

  static std::size_t take_body(char* data, std::size_t /*one*/, std::size_t size, Transfer* transfer) {
    constexpr std::size_t kLongestAnswer = 64 << 20;
    Response& response = transfer->response;
    const std::span<char> into = transfer->request.into;
    Curl::get().easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &response.status);
    if (into.empty() || response.status >= 300)
      return response.body.append(data, size).size() > kLongestAnswer ? 0 : size;
    if (size > into.size() - response.received) return 0;
    std::copy_n(data, size, into.data() + std::exchange(response.received, response.received + size));
    return size;
  }

  static std::size_t give_body(char* into, std::size_t /*one*/, std::size_t size, Transfer* transfer) try {
    const std::size_t count = transfer->request.body.read(transfer->sent, {into, size}).size();
    transfer->sent += count;
    return count;
  } catch (...) {
    transfer->failure = std::current_exception();
    return CURL_READFUNC_ABORT;
  }

  /// A byte now and then is life enough. Time in which the process was suspended does not count.
  static int check(Transfer* transfer, curl_off_t /*to_get*/, curl_off_t got, curl_off_t /*to_send*/, curl_off_t sent) {
    const Clock::time_point now = Clock::now();
    transfer->silence +=
        std::min<Clock::duration>(now - std::exchange(transfer->last_check, now), std::chrono::seconds(2));
    if (std::exchange(transfer->moved, got + sent) != got + sent) transfer->silence = {};
    return transfer->is_unwanted() || transfer->silence > transfer->longest_silence ? 1 : 0;
  }

  CURL* handle;
  const Request& request;
  const std::function<bool()>& is_unwanted;
  std::chrono::seconds longest_silence;
  Response response{};
  std::uint64_t sent = 0;
  std::exception_ptr failure{};
  curl_off_t moved = 0;
  Clock::duration silence{};
  Clock::time_point last_check = Clock::now();
};

}  // namespace

std::span<char> Body::read(std::uint64_t offset, std::span<char> into) const {
  into = into.first(std::min(into.size(), size() - offset));
  file != nullptr ? file->read(file_offset + offset, into)
                  : static_cast<void>(text.copy(into.data(), into.size(), offset));
  return into;
}

std::int64_t seconds_since_epoch(const std::string& date) { return Curl::get().getdate(date.c_str(), nullptr); }

std::string percent_encoded(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, decltype(&curl_free)> encoded(
      Curl::get().easy_escape(nullptr, text.data(), static_cast<int>(text.size())), Curl::get().free);
  return encoded.get();
}

std::string encoded_path(std::string_view path) { return boost::replace_all_copy(percent_encoded(path), "%2F", "/"); }

Response exchange(const Account& account, const std::string& url, const Request& request,
                  const std::function<bool()>& is_unwanted) {
  Curl& curl = Curl::get();
  // As it is signed: in order, and with a value for each name.
  std::string query;
  for (const auto& [name, value] : request.query)
    query += fmt::format("{}{}={}", query.empty() ? "" : "&", name, percent_encoded(value));

  const bool sends = request.method == Method::PUT || request.method == Method::POST;
  Settings headers = signed_headers(account, url, query, request);
  if (sends) headers["content-type"] = "application/octet-stream";
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> lines(nullptr, curl.slist_free_all);
  for (const auto& [name, value] : headers)
    lines.reset(curl.slist_append(lines.release(), fmt::format("{}: {}", name, value).c_str()));

  const auto handle = curl.borrow();
  Transfer transfer{handle.get(), request, is_unwanted,
                    std::chrono::seconds(request.may_take_minutes ? 900
                                         : has_served(account)    ? 30
                                                                  : 5)};
  const auto set = [&](CURLoption option, auto value) { curl.easy_setopt(handle.get(), option, value); };
  set(CURLOPT_URL, (query.empty() ? url : url + "?" + query).c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_PROXY, "");
  set(CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  set(CURLOPT_HTTPHEADER, lines.get());
  if (!account.ca_bundle.empty()) set(CURLOPT_CAINFO, account.ca_bundle.c_str());
  if (sends) {
    set(CURLOPT_POST, 1L);
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }
  if (request.method == Method::HEAD) set(CURLOPT_NOBODY, 1L);
  set(CURLOPT_CUSTOMREQUEST, name_of(request.method));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 4L);
  set(CURLOPT_BUFFERSIZE, request.into.empty() ? 16L << 10 : 128L << 10);
  set(CURLOPT_READFUNCTION, &Transfer::give_body);
  set(CURLOPT_HEADERFUNCTION, &Transfer::take_header);
  set(CURLOPT_WRITEFUNCTION, &Transfer::take_body);
  set(CURLOPT_XFERINFOFUNCTION, &Transfer::check);
  for (const CURLoption option : {CURLOPT_READDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_XFERINFODATA})
    set(option, &transfer);
  set(CURLOPT_NOPROGRESS, 0L);

  const NoBrokenPipeSignal no_signal;
  const CURLcode code = curl.easy_perform(handle.get());
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  if (code != CURLE_OK)
    return {.body = curl.easy_strerror(code == CURLE_ABORTED_BY_CALLBACK ? CURLE_OPERATION_TIMEDOUT : code)};
  curl.easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &transfer.response.status);
  return std::move(transfer.response);
}

}  // namespace mr::detail::s3
