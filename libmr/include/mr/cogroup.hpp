#pragma once

#include <mr/dataset.hpp>

namespace mr {

/// Several datasets of pairs with one key type, waiting for a reducer.
template <class K, class... Vs>
class [[nodiscard]] Cogrouped {
 public:
  template <class... Pairs>
  explicit Cogrouped(const Pairs&... inputs) : plan_(std::get<0>(std::tie(inputs...)).plan_) {
    const std::optional<std::uint32_t> partitions = detail::first_set({inputs.stored_partitions()...});
    shuffles_ = {inputs.shuffle_by_key("cogroup", partitions)...};
  }

  /// Calls `reducer(key, groups..., emit)` for each key, in ascending order within a partition. There is an
  /// `mr::Group<K, V>&` for each input, which may be empty.
  template <class Out, class F>
  [[nodiscard]] Dataset<Out> reduce(F reducer) && {
    return detail::read_shuffles<Out, detail::Coreducer<K, Out, F, Vs...>>(*plan_, "cogroup", shuffles_,
                                                                           std::move(reducer));
  }

 private:
  detail::Plan* plan_;
  std::vector<detail::ShuffleId> shuffles_;
};

/// Brings the values that each input has for a key together.
template <class First, class... Others>
auto cogroup(First&& first, Others&&... others) {
  using K = typename std::remove_cvref_t<First>::Row::first_type;
  static_assert((std::same_as<K, typename std::remove_cvref_t<Others>::Row::first_type> && ...),
                "All inputs of cogroup() need the same key type.");
  using Joined = Cogrouped<K, typename std::remove_cvref_t<First>::Row::second_type,
                           typename std::remove_cvref_t<Others>::Row::second_type...>;
  return Joined(detail::as_input_of_a_step(std::forward<First>(first)),
                detail::as_input_of_a_step(std::forward<Others>(others))...);
}

}  // namespace mr
