#include "storage/scratch.hpp"

#include "storage/scratch_access.hpp"

namespace mr::detail {
namespace {

template <class Use>
auto on_scratch(Use use) try {
  const ScratchAccess access;
  return use();
} catch (const PlacedError& error) {
  throw StorageError(error.what());
}

}  // namespace

ScratchFile::ScratchFile(const std::string& directory)
    : file_(on_scratch([&] { return File::anonymous(directory); })) {}

void ScratchFile::write(std::uint64_t offset, std::string_view bytes) const {
  on_scratch([&] { file_.write_at(offset, bytes); });
}

void ScratchFile::read(std::uint64_t offset, std::span<char> into) const {
  on_scratch([&] {
    for (std::size_t done = 0; done < into.size();) {
      const std::size_t count = file_.read_at(offset + done, into.subspan(done));
      if (count == 0) throw PlacedError(file_.name() + ": a spill file was cut short.");
      done += count;
    }
  });
}

void ScratchFile::discard(std::uint64_t offset, std::uint64_t size) const {
  on_scratch([&] { file_.discard(offset, size); });
}

Scratch::Writer::Writer(Scratch& scratch) : scratch_(scratch) {
  const std::scoped_lock lock(scratch_.mutex_);
  if (scratch_.free_ends_.empty()) {
    end_.file = static_cast<std::uint32_t>(scratch_.files_.size());
    scratch_.files_.emplace_back(scratch_.directory_);
  } else {
    end_ = scratch_.free_ends_.back();
    scratch_.free_ends_.pop_back();
  }
}

Scratch::Writer::~Writer() {
  const std::scoped_lock lock(scratch_.mutex_);
  scratch_.free_ends_.push_back(end_);
}

ScratchRange Scratch::Writer::append(std::string_view bytes) {
  const ScratchRange range{end_.file, end_.offset, bytes.size()};
  scratch_.file(range.file).write(range.offset, bytes);
  end_.offset += range.size;
  return range;
}

const ScratchFile& Scratch::file(std::uint32_t index) {
  const std::scoped_lock lock(mutex_);
  return files_.at(index);
}

}  // namespace mr::detail
