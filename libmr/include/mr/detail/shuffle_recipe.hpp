#pragma once

#include <mr/detail/plan.hpp>

namespace mr::detail {

/// What a job has said about a shuffle so far. Contradictions throw UsageError.
class ShuffleRecipe {
 public:
  struct ByRow {};  ///< The sink asks the user's function.
  struct ByRank {};
  struct ByFields {
    std::size_t count;
    PrefixSize prefix;  ///< Null for all of the key's fields.
  };
  struct ByPoints {
    /// Encoded as whole keys, and as keys that a value's order follows.
    std::vector<std::string> alone;
    std::vector<std::string> leading;
  };
  using Choice = std::variant<std::monostate, ByRow, ByRank, ByFields, ByPoints>;

  void choose(Choice choice);
  void group_by_fields(std::size_t count, PrefixSize prefix);
  void group_by_test(KeyTest same);
  /// Says that each stored key is the user's key, of that size, and then the order of its value.
  void sort_values_after(PrefixSize key_size);
  void fold_in_table();

  /// Unless the job chose one, the partitioning follows the grouping.
  [[nodiscard]] Shuffle finish() const;

  /// True if keys are hashed, ordered and grouped as by default.
  [[nodiscard]] bool is_default() const {
    return std::holds_alternative<std::monostate>(choice_) && shuffle.order.is_plain();
  }

  Shuffle shuffle;

 private:
  Choice choice_;
  std::optional<std::size_t> group_fields_;
  bool sorts_values_ = false;
};

}  // namespace mr::detail
