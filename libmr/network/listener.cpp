#include "network/listener.hpp"

#include <poll.h>

#include <thread>
#include <vector>

namespace mr::detail {

std::unique_ptr<TlsStream> Listener::accept() {
  constexpr int kDeadlineCheckMs = 1000;
  while (true) {
    std::vector<pollfd> watched{{socket_.descriptor(), POLLIN, 0}};
    for (const Newcomer& client : newcomers_)
      watched.push_back({client.stream->socket().descriptor(), client.events, 0});
    poll(watched.data(), watched.size(), newcomers_.empty() ? -1 : kDeadlineCheckMs);
    auto client = newcomers_.begin();
    for (const pollfd& state : std::span(watched).subspan(1)) {
      bool stays = std::chrono::steady_clock::now() < client->deadline;
      try {
        if (state.revents != 0) client->events = client->stream->shake_hands();
      } catch (const PlacedError&) {
        stays = false;
      }
      if (client->events == 0) {
        std::unique_ptr<TlsStream> trusted = std::move(client->stream);
        newcomers_.erase(client);
        return trusted;
      }
      client = stays ? std::next(client) : newcomers_.erase(client);
    }
    if (watched.front().revents != 0) admit();
  }
}

void Listener::admit() {
  constexpr std::size_t kMaxNewcomers = 256;
  std::optional<File> socket = accept_from(socket_);
  const bool is_out_of_descriptors = !socket && (errno == EMFILE || errno == ENFILE);
  if (socket) {
    newcomers_.push_back({std::make_unique<TlsStream>(network_, *std::move(socket), TlsStream::Side::server),
                          std::chrono::steady_clock::now() + network_.timeout(), POLLIN});
  }
  if (newcomers_.size() > (is_out_of_descriptors ? 0 : kMaxNewcomers)) {
    newcomers_.pop_front();
  } else if (is_out_of_descriptors) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace mr::detail
