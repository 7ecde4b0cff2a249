#pragma once

#include <mr/detail/encoding.hpp>
#include <mr/detail/text_format.hpp>

#include <functional>

namespace mr::detail {

/// Prints the rows of a record file as write_text would, from the name of their type alone.
class RowPrinter {
 public:
  using Reader = Decoder<Role::value, Trust::none>;
  /// Takes a value from the reader. Its fields are joined by the character.
  using Print = std::function<void(Reader&, ByteSink&, char)>;

  /// Throws Error if that is not what type_name makes.
  explicit RowPrinter(std::string_view type);

  /// Throws Error if the bytes are no such row.
  void print(ByteSink& out, std::string_view row) const;

 private:
  Print print_;
};

}  // namespace mr::detail
