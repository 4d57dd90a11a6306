#include "model/host_array.h"

#include <new>

#include <sys/mman.h>

#include "support/errors.h"

namespace clgauge {

HostArray::HostArray(std::size_t bytes) : size_(bytes) {
  // Huge pages are far quicker to fault in, and make caches behave alike from one process to the next.
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : 1;
  const std::size_t mapped_bytes = bytes + alignment;
  void* const mapping =
      mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(mapping, mapped_bytes, MADV_HUGEPAGE);
  void* start = mapping;
  std::size_t space = mapped_bytes;
  std::align(alignment, bytes, start, space);
  data_.reset(static_cast<std::byte*>(start), [=](std::byte*) { munmap(mapping, mapped_bytes); });
}

HostArray HostArray::Slice(std::size_t offset, std::size_t bytes) const {
  return {std::shared_ptr<std::byte>(data_, data_.get() + offset), bytes};
}

const HostArray& Arrays::At(std::string_view name) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) throw Error("there is no buffer '{}' on the host", name);
  return found->second;
}

}  // namespace clgauge
