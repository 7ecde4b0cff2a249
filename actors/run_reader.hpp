#pragma once

#include "routes.hpp"

namespace mr::actors {

/// An actor's reading of shuffles, wherever their runs are. Calls throw what failed at the other end.
class RunReader {
 public:
  RunReader(Self& self, Routes& routes, const Pulse& pulse) : self_(self), routes_(routes), pulse_(pulse) {}

  /// The committed runs with records in the partitions from `first` up to `end`, in upstream order.
  PagedList<RunSlice> list(const Whereabouts& shuffle, std::uint32_t first, std::uint32_t end);
  /// Asks for the first block of each slice.
  void request(const Whereabouts& shuffle, std::span<const RunSlice> slices);
  Block receive(ShuffleKey shuffle, const BlockId& block);

  /// Gives `use` every block of the shuffle in upstream order, unpacked and checked.
  void read_all(const Whereabouts& shuffle, MemoryPool& pool, const std::function<void(const RunId&, Block)>& use);

  /// Waits a moment for a message. Keeps one that answers this reader, and returns any other.
  std::optional<Message> poll();

 private:
  [[nodiscard]] const Address& route_to(const Whereabouts& shuffle, WorkerId holder);

  Self& self_;
  Routes& routes_;
  const Pulse& pulse_;
  std::map<WorkerId, Address> known_routes_;
  std::vector<RunList> lists_;
  /// A task may read one shuffle as two inputs.
  using BlocksById = std::multimap<std::pair<ShuffleKey, BlockId>, Block>;
  BlocksById listed_;  ///< They came with a list, and have not been requested yet.
  BlocksById arrived_;
  std::optional<Failure> failure_;  ///< It stays, since user code may catch it.
};

}  // namespace mr::actors
