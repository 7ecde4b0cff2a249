#include "messages.hpp"

#include <gtest/gtest.h>

namespace mr::actors {
namespace {

TEST(Frame, PassesBlocksByPointer) {
  MemoryPool pool(1 << 20);
  const Buffer records = pool.allocate(100);
  const AddRun sent{7, {{1, 2, 3}, 4}, {{5, 6, 100, {}, records}, {8, 9, 10, Spill{{11, 12, 13}, 14}}}};

  const AddRun got = std::get<AddRun>(from_frame(to_frame(sent)));

  EXPECT_EQ(got.run, sent.run);
  EXPECT_EQ(got.blocks.at(0).bytes.data(), records.data());
  EXPECT_FALSE(got.blocks.at(0).spill);
  EXPECT_EQ(got.blocks.at(1).spill.value().range.offset, 12);
  EXPECT_EQ(got.blocks.at(1).spill.value().checksum, 14);
}

TEST(Frame, OneThatIsCutShortOrLacksItsBlockThrows) {
  const Frame frame = to_frame(Batch{});
  EXPECT_NO_THROW(from_frame(frame));
  EXPECT_THROW(from_frame({frame.message.slice(0, frame.message.size() - 8), frame.blocks}), std::exception);
  EXPECT_THROW(from_frame({frame.message}), std::exception);
}

}  // namespace
}  // namespace mr::actors
