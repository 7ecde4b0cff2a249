#pragma once

#include <mr/detail/join_rules.hpp>

#include "join/value_list.hpp"

namespace mr::detail {

/// Joins two sorted streams. The left is streamed past the right's values for each key, which spill beyond
/// `memory_share`. Rows come by key, then in the left's order, then in the right's.
class MergeJoin {
 public:
  MergeJoin(RecordStream& left, RecordStream& right, JoinRules rules, std::size_t memory_share, Workspace& workspace,
            Tally& tally)
      : sides_{&left, &right}, rules_(rules), right_values_(memory_share, workspace, tally), tally_(tally) {}

  /// Null at the end. Valid until the next call.
  const Match* next();

 private:
  const Match* alone(std::size_t side);
  void take_right_group();

  std::array<RecordStream*, 2> sides_;
  JoinRules rules_;
  ValueList right_values_;
  Tally& tally_;
  Match match_;
  bool in_group_ = false;  ///< The left's last key was on the right too.
  bool starts_group_ = false;
  bool pairing_ = false;  ///< The left's head is going through the right's values.
  RecordStream* to_pop_ = nullptr;
};

}  // namespace mr::detail
