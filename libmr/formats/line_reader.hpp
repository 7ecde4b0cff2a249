#pragma once

#include <mr/detail/split_files.hpp>

#include "formats/piece_reader.hpp"

namespace mr::detail {

/// The lines of a split, without their endings.
class LineReader final : public PieceReader, public BatchSource<std::string_view> {
 public:
  using PieceReader::PieceReader;

  std::span<const std::string_view> next_batch() override;
  [[nodiscard]] std::string text(std::size_t row) override { return std::string(lines_.at(row)); }

 private:
  std::vector<std::string_view> lines_;
  std::size_t size_ = 0;
  std::size_t count_ = 0;
};

}  // namespace mr::detail
