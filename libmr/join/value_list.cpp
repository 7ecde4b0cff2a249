#include "join/value_list.hpp"

#include <mr/detail/sinks.hpp>

namespace mr::detail {

void ValueList::add(std::string_view value) {
  append_record(newest_, Nothing{}, value);
  // Once there is a spill, small blocks do as well and compress.
  if (newest_.bytes().size() <
      (spilled_.size() == 0 ? memory_limit_ : std::min(memory_limit_, workspace_.limits.block_bytes)))
    return;
  Block block{.size = static_cast<std::uint32_t>(newest_.bytes().size()), .bytes = newest_.buffer()};
  Scratch::Writer writer(workspace_.scratch);
  spill(block, writer, workspace_.pool);
  spilled_.append({&block, 1});
  tally_[Builtin::SPILLED_RECORDS] += newest_.records() - records_before_newest_;
  tally_[Builtin::FILE_BYTES_WRITTEN] += block.stored_size();
  records_before_newest_ = newest_.records();
  newest_.clear();
}

void ValueList::clear() {
  if (spilled_.size() != 0) spilled_.clear();
  records_before_newest_ = newest_.records();
  newest_.clear();
}

void ValueList::rewind() {
  next_block_ = 0;
  unread_ = {};
}

std::optional<std::string_view> ValueList::next() {
  while (unread_.empty()) {
    if (next_block_ > spilled_.size()) return std::nullopt;
    if (next_block_++ == spilled_.size()) {
      unread_ = newest_.bytes();
      continue;
    }
    workspace_.pulse.check();
    const Block block = spilled_[next_block_ - 1];
    loaded_ = {};
    loaded_ = unpack(read_back(block, workspace_.scratch, workspace_.pool), workspace_.pool);
    tally_[Builtin::FILE_BYTES_READ] += block.stored_size();
    unread_ = loaded_.view();
  }
  const Record record = read_record(unread_.data());
  unread_ = {record.end(), unread_.end()};
  return record.value();
}

}  // namespace mr::detail
