#include "join/merge_join.hpp"

#include "join/join_counts.hpp"

namespace mr::detail {

const Match* MergeJoin::next() {
  using OnMatch = JoinRules::OnMatch;
  RecordStream& left = *sides_[kLeft];
  if (to_pop_ != nullptr) std::exchange(to_pop_, nullptr)->pop();
  while (true) {
    if (pairing_) {
      if ((match_.values[kRight] = right_values_.next())) return &match_;
      pairing_ = false;
      left.pop();
    }
    const SortedRecord* const head = left.peek();
    in_group_ = std::exchange(starts_group_, false) || (in_group_ && head != nullptr && head->repeats_key);
    if (in_group_) {
      ++tally_[kMatchedRows[kLeft]];
      if (rules_.on_match == OnMatch::left_rows) return alone(kLeft);
      pairing_ = rules_.on_match == OnMatch::pairs;
      pairing_ ? right_values_.rewind() : left.pop();
      match_.key = head->key();
      match_.values[kLeft] = head->value();
      continue;
    }

    const SortedRecord* const other = sides_[kRight]->peek();
    if (head == nullptr && other == nullptr) return nullptr;
    const int order = head == nullptr ? 1 : other == nullptr ? -1 : head->key().compare(other->key());
    if (order == 0 && !rules_.is_null(head->key())) {
      // Without the left's rows, the right's are kept as unmatched.
      if (rules_.on_match != OnMatch::right_rows) take_right_group();
      starts_group_ = true;
      continue;
    }
    const std::size_t side = order <= 0 ? kLeft : kRight;
    ++tally_[kUnmatchedRows[side]];
    if (rules_.keeps_unmatched[side]) return alone(side);
    sides_[side]->pop();
  }
}

const Match* MergeJoin::alone(std::size_t side) {
  to_pop_ = sides_[side];
  match_ = {to_pop_->peek()->key(), {}};
  match_.values[side] = to_pop_->peek()->value();
  return &match_;
}

void MergeJoin::take_right_group() {
  RecordStream& right = *sides_[kRight];
  right_values_.clear();
  do {
    if (rules_.on_match == JoinRules::OnMatch::pairs) right_values_.add(right.peek()->value());
    ++tally_[kMatchedRows[kRight]];
    right.pop();
  } while (right.peek() != nullptr && right.peek()->repeats_key);
}

}  // namespace mr::detail
