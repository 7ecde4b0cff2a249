#include "run_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "shuffle/reduce_input.hpp"

namespace mr::actors {

std::vector<RunSlice> RunReader::list(const Whereabouts& shuffle, std::uint32_t first, std::uint32_t end) {
  // For a small partition, that saves a round trip.
  constexpr std::size_t kBytesWithLists = 64 << 10;
  std::map<WorkerId, const Holding*> by_origin;
  for (const Holding& holding : shuffle.holdings) {
    by_origin[holding.origin] = &holding;
    self_.send(route_to(shuffle, holding.holder.id),
               RunQuery{shuffle.key, holding.origin, first, end, shuffle.committed,
                        static_cast<std::uint32_t>(kBytesWithLists / shuffle.holdings.size())});
  }
  while (lists_.size() < by_origin.size()) poll();
  std::vector<RunSlice> slices;
  for (const RunList& list : std::exchange(lists_, {})) {
    const Holding& holding = *by_origin.at(list.origin);
    if (list.runs != holding.runs) {
      throw RelayedFailure({Failure::Kind::unreachable, fmt::format("it holds {} of {} runs.", list.runs, holding.runs),
                            holding.holder.id});
    }
    slices.insert(slices.end(), list.slices.begin(), list.slices.end());
    for (const FetchedBlock& fetched : list.blocks) listed_.emplace(std::pair{shuffle.key, fetched.id}, fetched.block);
  }
  std::ranges::sort(slices, {}, &RunSlice::run);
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
  std::vector<RunSlice> blocks;
  for (RunSlice slice : list(shuffle, 0, std::numeric_limits<std::uint32_t>::max())) {
    for (; slice.first != slice.end; ++slice.first) blocks.push_back(slice);
  }
  std::size_t requested = 0;
  std::size_t ahead = 0;
  for (const RunSlice& next : blocks) {
    const std::size_t from = requested;
    while (requested < blocks.size() && ahead < kBytesAhead) ahead += blocks[requested++].largest_block;
    request(shuffle, std::span(blocks).subspan(from, requested - from));
    Block block = receive(shuffle.key, {next.run, next.first});
    ahead -= next.largest_block;
    block.bytes = unpack_from(next.holder, block, pool);
    block.spill.reset();
    use(next.run, std::move(block));
  }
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
