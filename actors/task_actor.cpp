#include "task_actor.hpp"

#include <deque>

#include "combiner.hpp"
#include "task/attempt.hpp"

namespace mr::actors {
namespace {

class ActorExchange final : public Exchange {
 public:
  ActorExchange(Self& self, AttemptId attempt, Workspace& workspace, Address shuffle)
      : self_(self), attempt_(attempt), workspace_(workspace), shuffle_(std::move(shuffle)) {}

  BatchOutcome combine(const Batch& batch) override {
    if (workspace_.cancelled) throw Cancelled();
    if (!combiner_)
      combiner_.emplace(
          self_, [&workspace = workspace_, shuffle = shuffle_](Self& self) { run_combiner(self, workspace, shuffle); });
    return ask<BatchOutcome>(combiner_->address(), batch);
  }

  std::vector<RunSlice> list_runs(ShuffleId shuffle, std::uint32_t partition) override {
    return ask<RunList>(shuffle_, ListRuns{shuffle, partition}).slices;
  }

  void request(ShuffleId shuffle, std::vector<BlockId> blocks) override {
    self_.send(shuffle_, Fetch{shuffle, std::move(blocks)});
    open_fetches_.push_back(shuffle);
  }

  Block receive(ShuffleId shuffle, const BlockId& block) override {
    while (!arrived_.contains({shuffle, block})) receive_blocks();
    return std::move(arrived_.extract({shuffle, block}).mapped());
  }

  void evict_store() override { ask<Done>(shuffle_, EvictStore{}); }
  void borrow_store() override { ask<Done>(shuffle_, BorrowStore{attempt_}); }

 private:
  /// With no fetch open, the next message can only be the answer.
  template <class Answer>
  Answer ask(const Address& to, const Message& request) {
    while (!open_fetches_.empty()) receive_blocks();
    return self_.ask<Answer>(to, request);
  }

  void receive_blocks() {
    const ShuffleId shuffle = open_fetches_.at(0);
    open_fetches_.pop_front();
    for (FetchedBlock& fetched : Self::expect<Blocks>(self_.receive().message).blocks)
      arrived_.emplace(std::pair{shuffle, fetched.id}, std::move(fetched.block));
  }

  Self& self_;
  AttemptId attempt_;
  Workspace& workspace_;
  Address shuffle_;
  std::optional<Service> combiner_;
  std::deque<ShuffleId> open_fetches_;  ///< They are answered in order.
  /// A block's id is unique only within its shuffle, and a task may read one shuffle as two inputs.
  std::multimap<std::pair<ShuffleId, BlockId>, Block> arrived_;
};

}  // namespace

void run_mapper_or_reducer(Self& self, const TaskSpec& spec, Workspace& workspace, const Address& shuffle,
                           const Address& coordinator) {
  AttemptReport report;
  {
    // The attempt's memory is free before its slot is.
    ActorExchange exchange(self, spec.id, workspace, shuffle);
    report = run_attempt(spec, workspace, exchange);
  }
  self.send(coordinator, report);
}

}  // namespace mr::actors
