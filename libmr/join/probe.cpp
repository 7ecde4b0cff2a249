#include "join/probe.hpp"

#include "join/join_counts.hpp"

namespace mr::detail {

Probe::Probe(std::shared_ptr<BroadcastTable> table, std::size_t table_side, JoinRules rules,
             std::unique_ptr<MatchReader> rows, Scope& scope, TaskMemory& memory, Tally& tally)
    : BatchWriter(1, {}, false),
      table_(std::move(table)),
      table_side_(table_side),
      rules_(rules),
      rows_(std::move(rows)),
      scope_(scope),
      memory_(memory),
      tally_(tally) {
  is_shuffle_ = false;
}

void Probe::make_room(std::size_t size) {
  constexpr std::size_t kBatchBytes = 32 << 10;
  memory_.limits().check_encoded_record(size);
  memory_.admit_record(size);
  flush();
  if (buffer_.size() <= size) buffer_ = memory_.allocate(std::max(size + 1, kBatchBytes));
  cursor_ = buffer_.data();
  limit_ = buffer_.end();
}

/// Each record passes three stations, a few records apart: its slot is asked for, then its entry, then it is joined.
void Probe::flush() {
  struct Lookup {
    Record record;
    std::uint64_t hash;
    const BroadcastTable::Index* index;
    BroadcastTable::Index::Slot* slot;
  };
  constexpr std::size_t kApart = 12;
  std::array<Lookup, 32> ring;
  // The rows of a join have no place in a file, whatever its strategy.
  const std::optional<RowPlace> place = std::exchange(scope_.earlier_row, RowPlace{});
  const char* at = buffer_.data();

  const std::size_t count = std::exchange(partition_records_[0], 0);
  for (std::size_t i = 0; i < count + 2 * kApart; ++i) {
    if (i < count) {
      const Record record = read_record(at + sizeof(std::uint32_t));
      at = record.end();
      const std::uint64_t hash = hash_bytes(record.key());
      const BroadcastTable::Index& index = table_->index_for(hash);
      ring[i % ring.size()] = {record, hash, &index, index.home(hash)};
      prefetch(index.home(hash));
    }
    if (i - kApart < count) {
      Lookup& lookup = ring[(i - kApart) % ring.size()];
      lookup.slot = lookup.index->candidate(lookup.slot, lookup.hash);
      if (const char* const entry = BroadcastTable::Index::entry_at(*lookup.slot)) {
        prefetch(entry);
        prefetch(entry + 56);
      }
    }
    if (i - 2 * kApart < count) {
      const Lookup& lookup = ring[(i - 2 * kApart) % ring.size()];
      const std::string_view key = lookup.record.key();
      const auto has_key = [key](const char* entry) {
        const std::string_view held = BroadcastTable::key_of(entry);
        return held.size() == key.size() && common_prefix(held.data(), key.data(), 0, key.size()) == key.size();
      };
      char* entry = BroadcastTable::Index::entry_at(lookup.index->find(lookup.slot, lookup.hash, has_key));
      if (entry != nullptr && rules_.is_null(key)) entry = nullptr;
      if (entry != nullptr) table_->note_match(entry, lookup.hash);
      join(lookup.record, entry);
    }
  }
  scope_.earlier_row = place;
}

void Probe::join(const Record& record, const char* entry) {
  const std::size_t side = 1 - table_side_;
  Match match{record.key(), {}};
  match.values[side] = record.value();
  if (entry == nullptr) {
    ++tally_[kUnmatchedRows[side]];
    if (rules_.keeps_unmatched[side]) rows_->read(match);
    return;
  }
  ++tally_[kMatchedRows[side]];
  if (rules_.on_match == JoinRules::OnMatch::left_rows) rows_->read(match);
  if (rules_.on_match != JoinRules::OnMatch::pairs) return;
  for (auto values = BroadcastTable::values_of(entry); (match.values[table_side_] = values.next());) rows_->read(match);
}

}  // namespace mr::detail
