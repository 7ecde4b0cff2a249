/// What a job leaves with its session. Each is made while the plan is built, and has its content once the job has
/// succeeded; before that, reading it throws Error.
#pragma once

#include <mr/detail/encoding.hpp>
#include <mr/detail/record.hpp>

#include <memory>

namespace mr {

namespace detail {

struct ShuffleSize {
  std::uint32_t runs = 0;
  std::uint64_t bytes = 0;
  std::uint64_t records = 0;
};

/// A shuffle that outlives its job: in the workers for as long as this exists, or as `records` in the driver.
struct KeptShuffle {
  enum class Where { workers, driver };

  static std::shared_ptr<KeptShuffle> make(Where where);
  /// Null if there is no such one any more.
  static std::shared_ptr<KeptShuffle> find(std::uint64_t id);

  /// What a job function may ask of a cached dataset, and so what a worker process has to be told.
  struct Summary {
    std::uint64_t id;
    bool ready;
    std::uint32_t partitions;
    ShuffleSize size;
  };
  /// The one that it describes, or a stand-in if that is in another process.
  static std::shared_ptr<KeptShuffle> find(const Summary& summary);

  void check_ready() const;

  std::uint64_t id;
  Where where;
  bool ready = false;
  std::uint32_t partitions = 0;
  ShuffleSize size{};
  std::string records{};
};

}  // namespace detail

/// Rows that were brought to the driver.
template <class T>
class Collected {
 public:
  explicit Collected(std::shared_ptr<detail::KeptShuffle> kept) : kept_(std::move(kept)) {}

  /// In upstream order. Views in them are valid as long as this object or a copy is.
  [[nodiscard]] std::vector<T> rows() const {
    kept_->check_ready();
    std::vector<T> rows;
    detail::DecodedText unused;  // Only keys need it.
    for (const char* at = kept_->records.data(); rows.size() < kept_->size.records;
         at = detail::read_record(at).end()) {
      rows.push_back(detail::decode<detail::Role::value, T>(detail::read_record(at).value(), unused));
    }
    return rows;
  }

 private:
  std::shared_ptr<detail::KeptShuffle> kept_;
};

/// One value computed from all rows.
template <class T>
class Total {
 public:
  explicit Total(Collected<std::pair<detail::Nothing, T>> collected) : collected_(std::move(collected)) {}

  /// Empty if there were no rows.
  [[nodiscard]] std::optional<T> get() const {
    const auto rows = collected_.rows();
    return rows.empty() ? std::nullopt : std::optional<T>(rows.front().second);
  }
  [[nodiscard]] T value_or(T fallback) const { return get().value_or(std::move(fallback)); }

 private:
  Collected<std::pair<detail::Nothing, T>> collected_;
};

/// Pairs that stay with the session's workers, partitioned and sorted by key, within their memory budget. Pass it to
/// a later job as an argument, and read it there with Job::read. It is freed after its last copy.
template <class K, class V>
class Cached {
 public:
  explicit Cached(std::shared_ptr<detail::KeptShuffle> kept) : kept_(std::move(kept)) {}

  /// How many pairs there are.
  [[nodiscard]] std::uint64_t size() const {
    kept_->check_ready();
    return kept_->size.records;
  }

 private:
  friend class Job;
  friend struct Codec<Cached>;

  std::shared_ptr<detail::KeptShuffle> kept_;
};

template <class K, class V>
struct Codec<Cached<K, V>> {
  using Summary = detail::KeptShuffle::Summary;

  static Summary encode(const Cached<K, V>& cached) {
    return {cached.kept_->id, cached.kept_->ready, cached.kept_->partitions, cached.kept_->size};
  }
  static Cached<K, V> decode(const Summary& summary) { return Cached<K, V>(detail::KeptShuffle::find(summary)); }
};

}  // namespace mr
