#include "shuffle/spill.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace mr::test {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

class SpillTest : public ::testing::Test {
 protected:
  Block spilled(const std::string& content) {
    Block block{.size = static_cast<std::uint32_t>(content.size()), .bytes = pool.allocate(content.size())};
    content.copy(block.bytes.data(), content.size());
    Scratch::Writer writer(scratch);
    spill(block, writer, pool);
    EXPECT_TRUE(block.bytes.empty());
    return read_back(block, scratch, pool);
  }

  TempDir dir;
  MemoryPool pool{1 << 20};
  Scratch scratch{dir.path()};
};

TEST_F(SpillTest, BlocksAreCompressedWhenThatPays) {
  const std::string repetitive(100'000, 'a');
  const std::string noise = Random(1).text(100'000, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
  EXPECT_LT(spilled(repetitive).stored_size(), 1000);
  EXPECT_EQ(spilled(noise).stored_size(), noise.size());
  EXPECT_EQ(unpack(spilled(repetitive), pool).view(), repetitive);
  EXPECT_EQ(unpack(spilled(noise), pool).view(), noise);
  EXPECT_EQ(names_in(dir.path()), Lines{}) << "spill files have no names";
}

TEST_F(SpillTest, AFlippedBitIsNoticed) {
  const Block block = spilled("some records");
  block.bytes.data()[3] ^= 1;
  EXPECT_THROW(unpack(block, pool), Error);
}

TEST(MemoryPool, RecyclesBuffersAndKeepsTheStoreWithinItsLimit) {
  MemoryPool pool(64 << 20);
  const char* const first = pool.allocate(1 << 20).data();
  EXPECT_EQ(pool.allocate(1 << 20).data(), first);

  pool.set_store_limit(3 << 20);
  std::optional<Buffer> stored = pool.allocate_stored(MemoryPool::kHugePageBuffer);
  EXPECT_TRUE(stored);
  EXPECT_FALSE(pool.allocate_stored(MemoryPool::kHugePageBuffer));
  stored.reset();
  EXPECT_TRUE(pool.allocate_stored(MemoryPool::kHugePageBuffer));
}

}  // namespace
}  // namespace mr::test
