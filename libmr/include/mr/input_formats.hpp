/// Formats for Job::read_format. One of your own looks the same.
#pragma once

#include <mr/emit.hpp>
#include <mr/input.hpp>

namespace mr {

/// A pair of each file's name and content.
struct WholeFiles {
  using Row = std::pair<std::string_view, std::string_view>;
  static constexpr bool kSplittable = false;

  static void read(FileSlice& file, const Emit<Row>& emit);
};

/// Records of `size` bytes each. A file that ends within one is an error.
struct FixedLength {
  using Row = std::string_view;
  static constexpr bool kSplittable = true;

  std::size_t size;

  void read(FileSlice& file, const Emit<Row>& emit) const;
};

/// The text between delimiters, which may have several bytes. The last record needs none.
struct Delimited {
  using Row = std::string_view;
  static constexpr bool kSplittable = true;
  static constexpr bool kIsText = true;  ///< --encoding applies.

  std::string delimiter;

  void read(FileSlice& file, const Emit<Row>& emit) const;
};

}  // namespace mr
