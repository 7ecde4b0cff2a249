// A tree of losers with offset-value codes. A record's code says where its key first differs from the key that
// beat it, and what it has there. Comparing two codes then compares the keys, however long their common start.
#include "sort/merge.hpp"

#include "sort/key_slice.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kSliceBytes = 6;
using Slice = KeySlice<kSliceBytes>;

/// A code is the count of equal slices, inverted, above the first unequal slice. The lower code wins.
using Code = std::uint64_t;
constexpr int kCountShift = 8 * (kSliceBytes + 1);
constexpr std::size_t kMaxEqualSlices = 254;
constexpr Code kEqual = 0;
constexpr Code kUnknown = kSliceBytes + 1;  ///< Differs after kMaxEqualSlices or more, or was never compared.
constexpr Code kEnded = ~Code{1};

Code code_at(const Record& record, std::size_t equal_slices) {
  if (equal_slices >= kMaxEqualSlices) return kUnknown;
  return Code{kMaxEqualSlices - equal_slices} << kCountShift | Slice::at(record, equal_slices * kSliceBytes);
}

/// How many bytes two keys with this same code have in common, if they go on.
std::size_t known_bytes(Code code) {
  return kSliceBytes * (code == kUnknown ? kMaxEqualSlices : kMaxEqualSlices - (code >> kCountShift) + 1);
}

/// The code of a key against one that is no greater and shares exactly `common` bytes with it.
[[gnu::always_inline]] inline Code code_against(const Record& loser, const Record& winner, std::size_t common) {
  if (common == loser.key_size) return kEqual;
  // If the winner ends there, the slice in which it ends differs by its length.
  return code_at(loser, (common - (common == winner.key_size && common != 0 ? 1 : 0)) / kSliceBytes);
}

std::size_t common_bytes(const Record& a, const Record& b, std::size_t known) {
  return common_prefix(a.data, b.data, known, std::min(a.key_size, b.key_size));
}

/// Of two runs whose heads have the same code, and go on: whether the later wins, and the loser's new code.
struct Outcome {
  bool later_wins;
  Code loser_code;
};

struct ByteOrder {
  static Code first_code(const Record& record) { return code_at(record, 0); }
  static Code code_after(const Record& last, const Record& record) {
    return code_against(record, last, common_bytes(record, last, 0));
  }

  static Outcome decide(Code code, const Record& earlier, const Record& later) {
    const std::size_t common = common_bytes(earlier, later, known_bytes(code));
    const auto next_byte = [common](const Record& record) {
      return (load<std::uint8_t>(record.data + common) + 1U) * (common < record.key_size ? 1U : 0U);
    };
    const bool later_wins = next_byte(later) < next_byte(earlier);
    const std::array<const Record*, 2> both{&earlier, &later};
    return {later_wins, code_against(*both[later_wins ? 0 : 1], *both[later_wins ? 1 : 0], common)};
  }
};

/// Codes say nothing, so every match goes to the user's function.
struct UserOrder {
  KeyTest less;

  static Code first_code(const Record& /*record*/) { return kUnknown; }
  static Code code_after(const Record& /*last*/, const Record& /*record*/) { return kUnknown; }
  [[nodiscard]] Outcome decide(Code /*code*/, const Record& earlier, const Record& later) const {
    return {less(later.key(), earlier.key()), kUnknown};
  }
};

/// A place in a run. It works out the codes of a few records at a time, so that the tree need not wait for them.
template <class Order>
class Cursor {
 public:
  struct Coded {
    Record record;
    Code code;  ///< Against the record before it.
  };

  explicit Cursor(BlockSource source) : source_(std::move(source)) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() = default;

  [[nodiscard]] const Coded& head() const { return *head_; }

  /// False, and no move, at the last record of a block.
  bool advance() {
    if (head_ != last_) [[likely]]
      return ++head_, true;
    if (head().record.end() == block_.end()) return false;
    decode(head().record.end(), head().record);
    return true;
  }

  /// Moves to the next block, and returns the code of its first record.
  Code load_block() {
    const Buffer last_block = std::exchange(block_, source_());
    if (block_.empty()) return kEnded;
    decode(block_.data(), last_block.empty() ? Record{block_.data(), 0, 0} : head().record);
    if (last_block.empty()) ready_[0].code = Order::first_code(ready_[0].record);
    return head().code;
  }

 private:
  void decode(const char* at, Record last) {
    const char* const start = at;
    const char* const end = block_.end();
    std::size_t count = 0;
    for (; count < ready_.size() && at != end; ++count) {
      const Record record = read_record(at);
      ready_[count] = {record, Order::code_after(last, record)};
      last = record;
      at = record.end();
    }
    // The next records are probably as long.
    const std::size_t ahead = std::min<std::size_t>(static_cast<std::size_t>(std::min(at - start, end - at)), 2048);
    for (std::size_t line = 0; line < ahead + 64; line += 64) prefetch(at + line);
    head_ = ready_.data();
    last_ = head_ + count - 1;
  }

  const Coded* head_ = nullptr;
  const Coded* last_ = nullptr;
  Buffer block_;
  std::array<Coded, 16> ready_{};
  BlockSource source_;
};

template <class Order>
class Merger final : public RecordStream {
 public:
  Merger(std::vector<BlockSource> runs, Order order)
      : order_(std::move(order)),
        runs_(std::make_move_iterator(runs.begin()), std::make_move_iterator(runs.end())),
        losers_(runs_.size()) {
    if (!runs_.empty()) winner_ = play(1);
  }

  std::size_t fill(std::span<SortedRecord> batch) override {
    Player winner = winner_;
    if (std::exchange(block_ended_, false)) winner = replay({runs_[winner.run].load_block(), winner.run});
    std::size_t count = 0;
    while (winner.code != kEnded && count < batch.size()) {
      Cursor<Order>& run = runs_[winner.run];
      static_cast<Record&>(batch[count]) = run.head().record;
      batch[count++].repeats_key = winner.code == kEqual;
      // The batch points into the block, which therefore cannot be replaced yet.
      if (!run.advance()) [[unlikely]] {
        block_ended_ = true;
        break;
      }
      winner.code = run.head().code;
      if (winner.code != kEqual) winner = replay(winner);
    }
    winner_ = winner;
    return count;
  }

 private:
  struct Player {
    Code code;
    std::size_t run;
  };

  /// Plays the first round of the subtree at `node`. Node n has children 2n and 2n + 1, and the leaves come last.
  Player play(std::size_t node) {  // NOLINT(misc-no-recursion): as deep as the tree
    if (node >= runs_.size()) {
      const std::size_t run = node - runs_.size();
      return {runs_[run].load_block(), run};
    }
    losers_[node] = play(2 * node);
    return match(losers_[node], play(2 * node + 1));
  }

  Player replay(Player player) {
    Player* const losers = losers_.data();
    for (std::size_t node = (losers_.size() + player.run) / 2; node != 0; node /= 2)
      player = match(losers[node], player);
    return player;
  }

  /// Returns the winner and leaves the loser in `resident`.
  [[gnu::always_inline]] Player match(Player& resident, Player visitor) const {
    const Player other = resident;
    const bool tie = other.code == visitor.code;
    if (Slice::goes_on(other.code & (0 - static_cast<Code>(tie)))) [[unlikely]]
      return compare_rest(resident, visitor);
    // Who wins cannot be predicted, so they change places without a branch. Of equal keys the earlier run's wins.
    const std::uint64_t change =
        0 - static_cast<std::uint64_t>(other.code < visitor.code + (other.run < visitor.run ? 1 : 0));
    const Code codes = (other.code ^ visitor.code) & change;
    const std::size_t runs = (other.run ^ visitor.run) & change;
    resident = {(other.code ^ codes) & (static_cast<Code>(tie) - 1), other.run ^ runs};
    return {visitor.code ^ codes, visitor.run ^ runs};
  }

  Player compare_rest(Player& resident, Player visitor) const {
    const Code code = visitor.code;
    if (code == kEnded) return visitor;
    const std::size_t either = resident.run ^ visitor.run;
    const std::size_t earlier = visitor.run ^ (either & (0 - static_cast<std::size_t>(resident.run < visitor.run)));
    const std::size_t later = earlier ^ either;
    const Outcome outcome = order_.decide(code, runs_[earlier].head().record, runs_[later].head().record);
    const std::size_t change = either & (0 - static_cast<std::size_t>(outcome.later_wins));
    resident = {outcome.loser_code, later ^ change};
    return {code, earlier ^ change};
  }

  Order order_;
  std::vector<Cursor<Order>> runs_;
  std::vector<Player> losers_;
  Player winner_{kEnded, 0};
  bool block_ended_ = false;  ///< The winner's record was the last of its block, and has been taken.
};

}  // namespace

std::unique_ptr<RecordStream> merge(std::vector<BlockSource> runs, const KeyTest& less) {
  if (less) return std::make_unique<Merger<UserOrder>>(std::move(runs), UserOrder{less});
  return std::make_unique<Merger<ByteOrder>>(std::move(runs), ByteOrder{});
}

}  // namespace mr::detail
