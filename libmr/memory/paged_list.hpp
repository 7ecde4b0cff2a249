#pragma once

#include <mr/detail/encoding.hpp>

#include <algorithm>
#include <stdexcept>

#include "memory/paged_bytes.hpp"

namespace mr::detail {

/// For whatever grows with a job's files, tasks or blocks: a list in PagedBytes, whose items go in and out by value.
/// They are trivially copyable, or of a type that rows may have.
template <class T>
class PagedList {
 public:
  struct Iterator {
    T operator*() const { return (*list)[index]; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;

    const PagedList* list;
    std::size_t index;
  };

  [[nodiscard]] std::size_t size() const { return entries_.size() / sizeof(Entry); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }

  /// Throws std::out_of_range.
  [[nodiscard]] T operator[](std::size_t index) const {
    Entry entry;
    entries_.read(offset_of(index), {reinterpret_cast<char*>(&entry), sizeof entry});
    if constexpr (kIsPlain) {
      return entry;
    } else {
      if (entry.size == 0) return {};
      std::string bytes(entry.size, '\0');
      encoded_.read(entry.offset, bytes);
      DecodedText unused;
      return decode<Role::value, T>(bytes, unused);
    }
  }

  void push_back(const T& item) { entries_.append(bytes_of(entry_for(item))); }
  void set(std::size_t index, const T& item) { entries_.write(offset_of(index), bytes_of(entry_for(item))); }
  /// Adds items that are T{} until there are that many.
  void grow_to(std::size_t count) {
    while (size() < count) entries_.append(bytes_of(Entry{}));
  }

  /// The first index from `first` up to `end` whose item fails the test, if all that pass come first.
  template <class Test>
  [[nodiscard]] std::size_t partition_point(std::size_t first, std::size_t end, Test test) const {
    while (first != end) {
      const std::size_t middle = first + (end - first) / 2;
      test((*this)[middle]) ? first = middle + 1 : end = middle;
    }
    return first;
  }

  /// A stable merge sort that holds a few thousand items at a time.
  template <class Less>
  void sort(Less less) {
    constexpr std::size_t kRun = 4096;
    *this = sorted_runs(kRun, less);
    if (size() > kRun) *this = merged_runs(kRun, less);
  }

 private:
  struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };
  static constexpr bool kIsPlain = std::is_trivially_copyable_v<T>;
  using Entry = std::conditional_t<kIsPlain, T, Extent>;

  static std::string_view bytes_of(const Entry& entry) { return {reinterpret_cast<const char*>(&entry), sizeof entry}; }

  [[nodiscard]] std::uint64_t offset_of(std::size_t index) const {
    if (index >= size()) throw std::out_of_range("an index lies past the end of a list.");
    return index * sizeof(Entry);
  }

  Entry entry_for(const T& item) {
    if constexpr (kIsPlain) {
      return item;
    } else {
      const std::uint64_t offset = encoded_.size();
      encoded_.append(encode_to_string<Role::value>(item));
      return {offset, encoded_.size() - offset};
    }
  }

  template <class Less>
  [[nodiscard]] PagedList sorted_runs(std::size_t length, Less less) const {
    PagedList runs;
    for (std::size_t next = 0; next < size();) {
      std::vector<T> run;
      while (next < size() && run.size() < length) run.push_back((*this)[next++]);
      std::stable_sort(run.begin(), run.end(), less);
      for (const T& item : run) runs.push_back(item);
    }
    return runs;
  }

  template <class Less>
  [[nodiscard]] PagedList merged_runs(std::size_t length, Less less) const {
    using Head = std::pair<T, std::size_t>;
    const auto comes_later = [&](const Head& a, const Head& b) {
      return a.second > b.second ? !less(a.first, b.first) : less(b.first, a.first);
    };
    std::vector<Head> heads;
    for (std::size_t index = 0; index < size(); index += length) heads.emplace_back((*this)[index], index);
    std::make_heap(heads.begin(), heads.end(), comes_later);
    PagedList merged;
    while (!heads.empty()) {
      std::pop_heap(heads.begin(), heads.end(), comes_later);
      merged.push_back(heads.back().first);
      const std::size_t next = heads.back().second + 1;
      heads.pop_back();
      if (next % length == 0 || next == size()) continue;
      heads.emplace_back((*this)[next], next);
      std::push_heap(heads.begin(), heads.end(), comes_later);
    }
    return merged;
  }

  PagedBytes entries_;
  PagedBytes encoded_;
};

}  // namespace mr::detail
