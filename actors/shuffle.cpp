#include "shuffle.hpp"

#include <deque>

namespace mr::actors {
namespace {

class ShuffleActor {
 public:
  ShuffleActor(Self& self, RunStore& store, Workspace& workspace) : self_(self), store_(store), workspace_(workspace) {}

  void run() {
    for (Envelope envelope; !std::holds_alternative<Stop>((envelope = self_.receive()).message);) {
      const Address& sender = envelope.sender;
      std::visit(Overloaded{
                     [&](AddRun& add) {
                       answer(sender, [&] { return store_.add(add.shuffle, add.run, std::move(add.blocks)), Done{}; });
                     },
                     [&](ListRuns& list) {
                       answer(sender, [&] { return RunList{store_.list(list.shuffle, list.partition)}; });
                     },
                     [&](Fetch& fetch) { answer(sender, [&] { return fetched(fetch); }); },
                     [&](BorrowStore& borrow) { queue_borrower(borrow.attempt, sender); },
                     [&](Verdict& verdict) { apply(verdict); },
                     [&](DropShuffle& drop) {
                       store_.drop(drop.shuffle);
                       workspace_.tables.drop(drop.shuffle);
                     },
                     [&](EvictStore& /*evict*/) { answer(sender, [&] { return store_.evict(), Done{}; }); },
                     [](auto& /*other*/) { throw Error("the shuffle got a message that is not meant for it."); },
                 },
                 envelope.message);
      envelope = {};  // Its blocks are not kept while waiting.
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

  [[nodiscard]] Blocks fetched(const Fetch& fetch) const {
    Blocks answer;
    for (const BlockId& id : fetch.blocks) answer.blocks.push_back({id, store_.fetch(fetch.shuffle, id)});
    return answer;
  }

  void queue_borrower(const AttemptId& attempt, const Address& address) {
    borrowers_.emplace_back(attempt, address);
    if (borrowers_.size() == 1) lend_to_first();
  }

  void lend_to_first() {
    answer(borrowers_.front().second, [this] { return store_.lend_memory(), Done{}; });
  }

  void apply(const Verdict& verdict) {
    verdict.committed ? store_.commit(verdict.attempt) : store_.discard(verdict.attempt);
    const bool had_loan = !borrowers_.empty() && borrowers_.front().first == verdict.attempt;
    std::erase_if(borrowers_, [&](const auto& borrower) { return borrower.first == verdict.attempt; });
    if (had_loan) borrowers_.empty() ? store_.take_memory_back() : lend_to_first();
  }

  Self& self_;
  RunStore& store_;
  Workspace& workspace_;
  std::deque<std::pair<AttemptId, Address>> borrowers_;  ///< The first has the store's memory.
};

}  // namespace

void run_shuffle(Self& self, RunStore& store, Workspace& workspace) { ShuffleActor(self, store, workspace).run(); }

}  // namespace mr::actors
