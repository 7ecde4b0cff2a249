#include <gtest/gtest.h>
#include <mr/testing/files.hpp>

#include <bit>
#include <thread>

#include "join/broadcast_tables.hpp"
#include "shuffle/block_list.hpp"
#include "side_data/side_leases.hpp"

namespace mr::test {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

constexpr std::uint32_t kThreads = 4;

void on_all_threads(const std::function<void(std::uint32_t)>& work) {
  std::vector<std::jthread> threads;
  for (std::uint32_t thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
}

TEST(Threads, ThePoolGivesNoBufferToTwoAndKeepsItsStoreLimit) {
  MemoryPool pool(4 << 20);
  pool.set_store_limit(1 << 20);
  on_all_threads([&](std::uint32_t thread) {
    for (std::size_t round = 0; round < 200; ++round) {
      const std::size_t size = 1000 << round % 9;
      const Buffer buffer = pool.allocate_stored(size).value_or(pool.allocate(size));
      std::fill(buffer.data(), buffer.end(), static_cast<char>(thread));
      if (round % 50 == 0) pool.trim();
      ASSERT_EQ(buffer.view().find_first_not_of(static_cast<char>(thread)), std::string_view::npos);
    }
  });
  EXPECT_TRUE(pool.allocate_stored(900 << 10));
  EXPECT_FALSE(pool.allocate_stored(1100 << 10));
}

TEST(Threads, SpilledBlocksComeBackToTheirOwners) {
  const testing::TempDir dir;
  MemoryPool pool(4 << 20);
  Scratch scratch(dir.path());
  on_all_threads([&](std::uint32_t thread) {
    for (std::uint32_t round = 0; round < 100; ++round) {
      const std::string records(5000 + round, static_cast<char>('a' + thread));
      const Block block{.size = 5000 + round, .bytes = pool.allocate(records.size())};
      records.copy(block.bytes.data(), records.size());
      BlockList run(scratch);
      run.append(std::vector(100, block));
      run.evict(pool);
      ASSERT_EQ(unpack(read_back(run[round], scratch, pool), pool).view(), records);
    }
  });
}

/// The keys of one partition, each with itself as its value.
class KeyStream final : public RecordStream {
 public:
  KeyStream(const std::vector<std::string>& doubled_keys, std::uint32_t partition)
      : keys_(doubled_keys), partition_(partition) {}

  std::size_t fill(std::span<SortedRecord> batch) override {
    std::size_t count = 0;
    for (; next_ < keys_.size() && count < batch.size(); ++next_) {
      const Record record{keys_[next_].data(), 4, 4};
      if (hash_partition(record.key(), 8) == partition_) batch[count++] = {record, false};
    }
    return count;
  }

 private:
  const std::vector<std::string>& keys_;
  std::uint32_t partition_;
  std::size_t next_ = 0;
};

TEST(Threads, AJoinsTableIsBuiltOnceAndCountsEachMatchedRowOnce) {
  std::vector<std::string> keys;
  for (int key = 1000; key < 5000; ++key)
    keys.push_back(std::to_string(key) + std::to_string(key) + std::string(kPadding, ' '));
  MemoryPool pool(16 << 20);
  BroadcastTables tables;
  std::atomic<int> partitions_built = 0;
  on_all_threads([&](std::uint32_t thread) {
    Pulse pulse;
    const std::shared_ptr<BroadcastTable> table = tables.get(0, 0, 8);
    table->build(
        thread,
        [&](std::uint32_t partition) { return ++partitions_built, std::make_unique<KeyStream>(keys, partition); },
        [&](std::size_t size) { return pool.allocate(size); }, pulse);
    for (std::size_t i = 0; i < keys.size(); i += 2) {
      const std::string_view key = std::string_view(keys[i]).substr(0, 4);
      const std::uint64_t hash = hash_bytes(key);
      const BroadcastTable::Index& index = table->index_for(hash);
      char* const entry = BroadcastTable::Index::entry_at(
          index.find(index.home(hash), hash, [&](const char* held) { return BroadcastTable::key_of(held) == key; }));
      ASSERT_EQ(BroadcastTable::values_of(entry).next(), key);
      table->note_match(entry, hash);
    }
    int matched = 0;
    for (const std::uint64_t bits : table->matched_rows()) matched += std::popcount(bits);
    EXPECT_EQ(matched, 2000);
  });
  EXPECT_EQ(partitions_built, 8);
}

TEST(Threads, ALeasedCopyStaysWhileOthersFillAndEvict) {
  const testing::TempDir dir;
  const std::array files{side_file_at(dir.write("a", "first")), side_file_at(dir.write("b", "second"))};
  on_all_threads([&](std::uint32_t thread) {
    SideLeases leases(dir.path(), /*cache_size=*/0);
    for (std::uint32_t round = 0; round < 25; ++round) {
      const SideFile& file = files[(thread + round) % 2];
      leases.lease(file, file.path);
      ASSERT_EQ(testing::read_file(SideCache::path_of(dir.path(), file.content)), testing::read_file(file.path));
      leases.release({file.content});
    }
  });
}

}  // namespace
}  // namespace mr::test
