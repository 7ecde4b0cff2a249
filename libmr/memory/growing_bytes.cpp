#include <mr/detail/growing_bytes.hpp>
#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace mr::detail {
namespace {

char* checked_mapping(void* address) {
  if (address == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(address);
}

}  // namespace

void GrowingBytes::resize(std::size_t size) {
  if (size >= kMany && size_ >= kMany) {
    data_ = checked_mapping(mremap(data_, size_, size, MREMAP_MAYMOVE));
  } else {
    char* const moved =
        size >= kMany ? checked_mapping(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))
        : size != 0   ? new char[size]
                      : nullptr;
    std::copy_n(data_, std::min(size, size_), moved);
    size_ >= kMany ? static_cast<void>(munmap(data_, size_)) : delete[] data_;
    data_ = moved;
  }
  size_ = size;
}

}  // namespace mr::detail
