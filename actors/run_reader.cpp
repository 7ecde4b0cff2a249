#include "run_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "shuffle/reduce_input.hpp"

namespace mr::actors {

PagedList<RunSlice> RunReader::list(const Whereabouts& shuffle, std::uint32_t first, std::uint32_t end) {
  // For a small partition, that saves a round trip.
  constexpr std::size_t kBytesWithLists = 64 << 10;
  constexpr std::size_t kSlicesAtOnce = 4096;
  struct Listing {
    const Holding* holding;
    std::uint32_t runs = 0;
  };
  const auto ask = [&](const Holding& holding, std::uint64_t first_run) {
    const std::size_t holders = shuffle.holdings.size();
    self_.send(route_to(shuffle, holding.holder.id),
               RunQuery{shuffle.key, holding.origin, first, end, shuffle.committed,
                        static_cast<std::uint32_t>(first_run == 0 ? kBytesWithLists / holders : 0), first_run,
                        static_cast<std::uint32_t>(kSlicesAtOnce / holders + 16)});
  };
  std::map<WorkerId, Listing> unfinished;
  for (const Holding& holding : shuffle.holdings) {
    unfinished.emplace(holding.origin, Listing{&holding});
    ask(holding, 0);
  }
  PagedList<RunSlice> slices;
  while (!unfinished.empty()) {
    poll();
    for (const RunList& page : std::exchange(lists_, {})) {
      auto& [holding, runs] = unfinished.at(page.origin);
      runs += page.runs;
      if (page.next_run != 0) ask(*holding, page.next_run);
      for (const RunSlice& slice : page.slices) slices.push_back(slice);
      for (const FetchedBlock& fetched : page.blocks)
        listed_.emplace(std::pair{shuffle.key, fetched.id}, fetched.block);
      if (page.next_run != 0) continue;
      if (runs != holding->runs) {
        throw RelayedFailure({Failure::Kind::unreachable, fmt::format("it holds {} of {} runs.", runs, holding->runs),
                              holding->holder.id});
      }
      unfinished.erase(page.origin);
    }
  }
  slices.sort([](const RunSlice& a, const RunSlice& b) { return a.run < b.run; });
  return slices;
}

void RunReader::request(const Whereabouts& shuffle, std::span<const RunSlice> slices) {
  // The other end has all blocks of one answer in memory together.
  constexpr std::size_t kAnswerBytes = 1 << 20;
  constexpr std::size_t kAnswerBlocks = 128;
  std::map<WorkerId, std::pair<Fetch, std::size_t>> open;
  for (const RunSlice& slice : slices) {
    if (auto block = listed_.extract({shuffle.key, {slice.run, slice.first}})) {
      arrived_.insert(std::move(block));
      continue;
    }
    auto& [fetch, bytes] = open.try_emplace(slice.holder, Fetch{shuffle.key}, 0).first->second;
    if (bytes != 0 && (bytes + slice.largest_block > kAnswerBytes || fetch.blocks.size() == kAnswerBlocks)) {
      self_.send(route_to(shuffle, slice.holder), std::exchange(fetch, {shuffle.key}));
      bytes = 0;
    }
    fetch.blocks.push_back({slice.run, slice.first});
    bytes += slice.largest_block;
  }
  for (const auto& [holder, rest] : open) self_.send(route_to(shuffle, holder), rest.first);
}

Block RunReader::receive(ShuffleKey shuffle, const BlockId& block) {
  while (!arrived_.contains({shuffle, block})) poll();
  return std::move(arrived_.extract({shuffle, block}).mapped());
}

void RunReader::read_all(const Whereabouts& shuffle, MemoryPool& pool,
                         const std::function<void(const RunId&, Block)>& use) {
  constexpr std::size_t kBytesAhead = 2 << 20;
  constexpr std::size_t kBytesToDescribeABlock = 512;
  std::deque<RunSlice> requested;
  std::vector<RunSlice> wanted;
  std::size_t ahead = 0;
  const auto use_until = [&](std::size_t bytes_left) {
    request(shuffle, wanted);
    requested.insert(requested.end(), wanted.begin(), wanted.end());
    wanted.clear();
    for (; ahead > bytes_left; requested.pop_front()) {
      const RunSlice& next = requested.front();
      Block block = receive(shuffle.key, {next.run, next.first});
      ahead -= next.largest_block + kBytesToDescribeABlock;
      block.bytes = unpack_from(next.holder, block, pool);
      block.spill.reset();
      use(next.run, std::move(block));
    }
  };
  for (RunSlice slice : list(shuffle, 0, std::numeric_limits<std::uint32_t>::max())) {
    for (; slice.first != slice.end; ++slice.first) {
      wanted.push_back(slice);
      if ((ahead += slice.largest_block + kBytesToDescribeABlock) >= kBytesAhead) use_until(kBytesAhead / 2);
    }
  }
  use_until(0);
}

std::optional<Message> RunReader::poll() {
  constexpr Time kCancelCheck{50};
  if (failure_) throw RelayedFailure(*failure_);
  pulse_.check_wanted();
  std::optional<Envelope> envelope = self_.receive_within(kCancelCheck);
  if (!envelope) return std::nullopt;
  if (auto* const blocks = envelope->as<Blocks>()) {
    for (FetchedBlock& fetched : blocks->blocks)
      arrived_.emplace(std::pair{blocks->shuffle, fetched.id}, std::move(fetched.block));
  } else if (auto* const list = envelope->as<RunList>()) {
    lists_.push_back(std::move(*list));
  } else if (auto* const failure = envelope->as<Failure>()) {
    failure_ = std::move(*failure);
  } else {
    return std::move(envelope->message());
  }
  return std::nullopt;
}

const Address& RunReader::route_to(const Whereabouts& shuffle, WorkerId holder) {
  if (!known_routes_.contains(holder)) {
    for (const Holding& holding : shuffle.holdings)
      known_routes_.emplace(holding.holder.id, routes_.to(self_, holding.holder));
  }
  return known_routes_.at(holder);
}

}  // namespace mr::actors
