#include "storage/scratch.hpp"

namespace mr::detail {

Scratch::Writer::Writer(Scratch& scratch) try : scratch_(scratch) {
  const std::scoped_lock lock(scratch_.mutex_);
  if (scratch_.free_ends_.empty()) {
    end_.file = static_cast<std::uint32_t>(scratch_.files_.size());
    scratch_.files_.push_back(File::anonymous(scratch_.directory_));
  } else {
    end_ = scratch_.free_ends_.back();
    scratch_.free_ends_.pop_back();
  }
} catch (const PlacedError& error) {
  throw ScratchError(error.what());
}

Scratch::Writer::~Writer() {
  const std::scoped_lock lock(scratch_.mutex_);
  scratch_.free_ends_.push_back(end_);
}

ScratchRange Scratch::Writer::append(std::string_view bytes) try {
  const ScratchRange range{end_.file, end_.offset, bytes.size()};
  scratch_.file(range.file).write_at(range.offset, bytes);
  end_.offset += range.size;
  return range;
} catch (const PlacedError& error) {
  throw ScratchError(error.what());
}

void Scratch::read(const ScratchRange& range, char* into) try {
  const File& source = file(range.file);
  for (std::size_t done = 0; done < range.size;) {
    const std::size_t count = source.read_at(range.offset + done, {into + done, range.size - done});
    if (count == 0) throw PlacedError(source.name() + ": a spill file was cut short.");
    done += count;
  }
} catch (const PlacedError& error) {
  throw ScratchError(error.what());
}

const File& Scratch::file(std::uint32_t index) {
  const std::scoped_lock lock(mutex_);
  return files_.at(index);
}

}  // namespace mr::detail
