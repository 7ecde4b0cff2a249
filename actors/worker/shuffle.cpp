#include "worker/shuffle.hpp"

namespace mr::actors {
namespace {

class ShuffleActor {
 public:
  ShuffleActor(Self& self, RunStore& store) : self_(self), store_(store) {}

  void run() {
    while (true) {
      Envelope envelope = self_.receive();
      if (envelope.is<Stop>()) return;
      Message& message = envelope.message();
      const Address& sender = envelope.sender;
      envelope.frame = {};  // A block that is spilled has to free its memory.
      std::visit(Overloaded{
                     [&](AddRun& add) {
                       answer(sender, [&] {
                         return RunAdded{store_.add(add.shuffle, add.origin, add.run, std::exchange(add.blocks, {}))};
                       });
                     },
                     [&](RunQuery& query) { answer(sender, [&] { return store_.list(query); }); },
                     [&](Fetch& fetch) { answer(sender, [&] { return fetched(fetch); }); },
                     [&](EvictStore& /*evict*/) { answer(sender, [&] { return store_.evict(), Done{}; }); },
                     [&](BorrowStore& /*borrow*/) { queue_borrower(sender); },
                     [&](ReturnStore& /*end*/) { remove_borrower(sender); },
                     [&](Discard& order) { discard(order); },
                     [&](Spent& spent) { store_.drop(spent.key); },
                     [&](EndJob& end) { store_.retain(end.datasets); },
                     [](auto& /*other*/) { throw Error("the shuffle got a message that is not meant for it."); },
                 },
                 message);
    }
  }

 private:
  template <class Serve>
  void answer(const Address& asker, Serve serve) {
    try {
      self_.send(asker, serve());
    } catch (...) {
      self_.send(asker, current_failure());
    }
  }

  void discard(const Discard& order) try {
    for (const ShuffleKey shuffle : order.shuffles) store_.discard(shuffle, order.attempt);
  } catch (const StorageError&) {
    // No reader names that attempt, so only space is lost.
  }

  [[nodiscard]] Blocks fetched(const Fetch& fetch) const {
    Blocks answer{fetch.shuffle};
    for (const BlockId& id : fetch.blocks) answer.blocks.push_back({id, store_.fetch(fetch.shuffle, id)});
    return answer;
  }

  void queue_borrower(const Address& borrower) {
    borrowers_.push_back(borrower);
    if (borrowers_.size() == 1) lend_to_first();
  }

  void remove_borrower(const Address& borrower) {
    const bool had_loan = borrowers_.front() == borrower;
    std::erase(borrowers_, borrower);
    if (had_loan) borrowers_.empty() ? store_.take_memory_back() : lend_to_first();
  }

  void lend_to_first() {
    answer(borrowers_.front(), [this] { return store_.lend_memory(), Done{}; });
  }

  Self& self_;
  RunStore& store_;
  std::deque<Address> borrowers_;  ///< The first has the store's memory.
};

}  // namespace

void run_shuffle(Self& self, RunStore& store) { ShuffleActor(self, store).run(); }

void serve_fetcher(Self& self, Channel& channel, Message request, const Address& shuffle, MemoryPool& pool) {
  for (;; request = from_frame(channel.receive(/*patient=*/true))) {
    const auto* const fetch = std::get_if<Fetch>(&request);
    if (fetch == nullptr && !std::holds_alternative<RunQuery>(request)) throw Error("a peer may only read runs.");
    self.send(shuffle, request);
    std::optional<Envelope> answer;
    while (!(answer = self.receive_within(Channel::kHeartbeatInterval))) channel.send_heartbeat();
    if (auto* const blocks = fetch != nullptr && fetch->compress ? answer->as<Blocks>() : nullptr) {
      for (FetchedBlock& fetched : blocks->blocks) {
        if (!fetched.block.spill) compress(fetched.block, pool);
      }
      answer->frame = to_frame(answer->message());
    }
    channel.send(answer->frame);
  }
}

}  // namespace mr::actors
