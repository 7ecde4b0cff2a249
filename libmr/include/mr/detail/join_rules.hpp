/// Joins work on encoded records. Only turning a match into a row is typed.
#pragma once

#include <mr/detail/null_keys.hpp>
#include <mr/detail/operator.hpp>

#include <array>
#include <optional>

namespace mr::detail {

inline constexpr std::size_t kLeft = 0;
inline constexpr std::size_t kRight = 1;

struct JoinRules {
  /// What a key that is on both sides gives.
  enum class OnMatch { pairs, left_rows, right_rows, nothing };

  [[nodiscard]] bool is_null(std::string_view key) const { return holds_null != nullptr && holds_null(key); }

  /// A table of one side cannot tell which of its rows are to be kept for want of a match.
  [[nodiscard]] bool may_broadcast(std::size_t side) const {
    return !keeps_unmatched[side] && (on_match == OnMatch::pairs || side == kRight);
  }

  OnMatch on_match = OnMatch::pairs;
  std::array<bool, 2> keeps_unmatched{};
  NullTest holds_null = nullptr;
};

/// One row of a join, encoded.
struct Match {
  std::string_view key;
  std::array<std::optional<std::string_view>, 2> values;
};

class MatchReader : public Operator {
 public:
  void open() override {}
  void close() override {}
  virtual void read(const Match& match) = 0;
};

}  // namespace mr::detail
