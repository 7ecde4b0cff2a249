#include "ui/server.hpp"

#include <fmt/core.h>
#include <kj/compat/http.h>
#include <kj/compat/url.h>
#include <openssl/crypto.h>

#include "encoding/random_token.hpp"
#include "history/history_folder.hpp"
#include "ui/page.hpp"

namespace mr::ui {
namespace {

std::string_view query_value(const kj::Url& url, const char* name) {
  for (const kj::Url::QueryParam& parameter : url.query) {
    if (parameter.name == name) return {parameter.value.cStr(), parameter.value.size()};
  }
  return {};
}

class HistoryService final : public kj::HttpService {
 public:
  HistoryService(const kj::HttpHeaderTable& table, std::string token) : table_(table), token_(std::move(token)) {}

  kj::Promise<void> request(kj::HttpMethod method, kj::StringPtr url, const kj::HttpHeaders& /*headers*/,
                            kj::AsyncInputStream& /*body*/, Response& response) override {
    auto answer = kj::heap<Answer>(method == kj::HttpMethod::GET ? answer_to(url) : Answer{405, "Only GET is served."});
    kj::HttpHeaders headers(table_);
    headers.set(kj::HttpHeaderId::CONTENT_TYPE, answer->type);
    headers.add("Cache-Control", "no-store");
    headers.add("Referrer-Policy", "no-referrer");
    headers.add("X-Content-Type-Options", "nosniff");
    auto out = response.send(answer->code, answer->code == 200 ? "OK" : "Refused", headers, answer->body.size());
    auto written = out->write(answer->body.data(), answer->body.size());
    return written.attach(std::move(out), std::move(answer));
  }

 private:
  struct Answer {
    unsigned code;
    std::string body;
    const char* type = "text/plain; charset=utf-8";
  };

  [[nodiscard]] Answer answer_to(kj::StringPtr text) const try {
    const kj::Url url = kj::Url::tryParse(text, kj::Url::HTTP_REQUEST).orDefault(kj::Url());
    const std::string_view token = query_value(url, "token");
    if (token.size() != token_.size() || CRYPTO_memcmp(token.data(), token_.data(), token.size()) != 0)
      return {403, "Open the address that `mr ui` printed, with its token."};
    if (url.path.empty()) return {200, live_page(), "text/html; charset=utf-8"};
    if (url.path[0] != "jobs" || url.path.size() > 2) return {404, "There is no such page."};
    return {200,
            url.path.size() == 1 ? detail::to_json(list_jobs())
                                 : job_as_json(detail::read_job(url.path[1].cStr(), detail::RecordPart::details)),
            "application/json"};
  } catch (const Error& error) {
    return {404, error.what()};
  }

  const kj::HttpHeaderTable& table_;
  const std::string token_;
};

}  // namespace

void serve(std::uint16_t port, const std::function<void(const std::string&)>& announce) try {
  kj::AsyncIoContext io = kj::setupAsyncIo();
  kj::Own<kj::ConnectionReceiver> listener =
      io.provider->getNetwork().parseAddress("127.0.0.1", port).wait(io.waitScope)->listen();
  const kj::HttpHeaderTable table;
  const std::string token = detail::random_token();
  HistoryService service(table, token);
  kj::HttpServer server(io.provider->getTimer(), table, service);
  announce(fmt::format("http://127.0.0.1:{}/?token={}", listener->getPort(), token));
  server.listenHttp(*listener).wait(io.waitScope);
} catch (const kj::Exception& error) {
  throw Error(fmt::format("cannot serve on 127.0.0.1:{}: {}", port, error.getDescription().cStr()));
}

}  // namespace mr::ui
