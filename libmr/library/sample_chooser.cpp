#include <mr/detail/hash.hpp>
#include <mr/detail/sample_steps.hpp>
#include <mr/error.hpp>

#include <algorithm>

namespace mr::detail {

SampleChooser::SampleChooser(const SplitSampler& sampler) : SampleChooser(1, sampler.samples, sampler.max_splits, {}) {}

SampleChooser::SampleChooser(const IntervalSampler& sampler)
    : SampleChooser(sampler.frequency, std::numeric_limits<std::size_t>::max(), sampler.max_splits, {}) {}

SampleChooser::SampleChooser(const RandomSampler& sampler)
    : SampleChooser(sampler.frequency, sampler.samples, sampler.max_splits, sampler.seed) {}

SampleChooser::SampleChooser(double frequency, std::size_t samples, std::uint32_t max_splits,
                             std::optional<std::uint64_t> seed)
    : frequency_(frequency), samples_(samples), max_splits_(max_splits), random_(seed), seed_(seed.value_or(0)) {
  if (!(frequency > 0 && frequency <= 1)) throw UsageError("a sampler's frequency is above 0 and at most 1.");
  if (max_splits == 0) throw UsageError("a sampler reads at least one split.");
}

void SampleChooser::start(std::uint32_t task, std::uint32_t tasks) {
  const std::uint64_t splits = std::min(tasks, max_splits_);
  const auto splits_before = [&](std::uint64_t end) { return (end * splits + tasks - 1) / tasks; };
  const std::uint64_t split = splits_before(task);
  samples_ = splits_before(task + 1) == split ? 0 : samples_ / splits + (split < samples_ % splits ? 1 : 0);
  draws_ = std::uint64_t{task} << 44;
}

std::optional<std::size_t> SampleChooser::choose() {
  if (!wants_rows()) return std::nullopt;
  const double share =
      random_ ? static_cast<double>(draw()) * 0x1p-64 : static_cast<double>(chosen_) / static_cast<double>(++seen_);
  if (share >= frequency_) return std::nullopt;
  const std::uint64_t place = chosen_++ < samples_ ? chosen_ - 1 : draw() % chosen_;
  return place < samples_ ? std::optional(place) : std::nullopt;
}

/// The same on every platform, which the standard distributions are not.
std::uint64_t SampleChooser::draw() {
  const std::array<std::uint64_t, 2> state{seed_, draws_++};
  return hash_bytes({reinterpret_cast<const char*>(state.data()), sizeof state});
}

}  // namespace mr::detail
