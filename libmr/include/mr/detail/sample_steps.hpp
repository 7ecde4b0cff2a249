/// The steps behind Dataset::sample and Dataset::write_split_points.
#pragma once

#include <mr/context.hpp>
#include <mr/detail/ownership.hpp>
#include <mr/samplers.hpp>
#include <mr/split_points.hpp>

namespace mr::detail {

/// Decides, for one task, which rows a sampler keeps.
class SampleChooser {
 public:
  /// Each throws UsageError for a frequency outside (0, 1] or no splits.
  explicit SampleChooser(const SplitSampler& sampler);
  explicit SampleChooser(const IntervalSampler& sampler);
  explicit SampleChooser(const RandomSampler& sampler);

  void start(std::uint32_t task, std::uint32_t tasks);

  /// Where among the kept rows the next one goes, if anywhere. Only a random sampler names a place twice.
  std::optional<std::size_t> choose();
  [[nodiscard]] bool wants_rows() const { return random_ ? samples_ != 0 : chosen_ < samples_; }
  [[nodiscard]] bool is_random() const { return random_; }

 private:
  SampleChooser(double frequency, std::size_t samples, std::uint32_t max_splits, std::optional<std::uint64_t> seed);
  std::uint64_t draw();

  double frequency_;
  std::size_t samples_;
  std::uint32_t max_splits_;
  bool random_;
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  std::uint64_t seen_ = 0;
  std::uint64_t chosen_ = 0;
};

template <class T>
class SampleStep {
 public:
  static constexpr std::string_view kName = "sample";

  explicit SampleStep(SampleChooser chooser) : chooser_(chooser) {}

  void open(Context& context) { chooser_.start(context.task(), context.tasks()); }
  [[nodiscard]] bool wants_rows() const { return chooser_.wants_rows(); }

  template <class Next>
  void operator()(const T& row, Next& next, Context& /*context*/) {
    const std::optional<std::size_t> place = chooser_.choose();
    if (!place) return;
    if (!chooser_.is_random()) return next(row);
    reservoir_.resize(std::max(reservoir_.size(), *place + 1));
    reservoir_[*place] = encode_to_string<Role::value>(row);
  }

  template <class Next>
  void close(Next& next, Context& /*context*/) {
    DecodedText unused;  // Only keys need it.
    for (const std::string& row : reservoir_) next(decode<Role::value, T>(row, unused));
  }

 private:
  SampleChooser chooser_;
  std::vector<std::string> reservoir_;
};

/// Passes each key on, and then their number under no key, which sorts first.
template <class K>
struct KeysAndTheirCount {
  using Emits = std::pair<std::optional<K>, std::uint64_t>;

  std::uint64_t count = 0;

  void operator()(const K& key, auto& emit) {
    emit(key, std::uint64_t{0});
    ++count;
  }
  void cleanup(auto& emit) const { emit(std::nullopt, count); }
};

/// Reduces those to the text of a split points file. A part starts at the first new key once its predecessor has
/// its share of the keys that were left.
template <class K>
struct SplitPointPicker {
  std::uint64_t parts_left;
  std::uint64_t keys_left = 0;
  std::uint64_t in_part = 0;
  std::vector<std::string> points{};

  void operator()(const std::optional<K>& key, auto& counts, auto& /*emit*/) {
    if (key && in_part != 0 && parts_left > 1 && in_part >= keys_left / parts_left) {
      points.push_back(encode_to_string<Role::key>(*key));
      keys_left -= std::exchange(in_part, 0);
      --parts_left;
    }
    for (const std::uint64_t count : counts) key ? ++in_part : keys_left += count;
  }
  void cleanup(auto& emit) const { emit(format_split_points(points, type_name<K>())); }
};

}  // namespace mr::detail
