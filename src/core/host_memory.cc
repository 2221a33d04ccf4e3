#include "core/host_memory.h"

#include <sys/mman.h>

#include <new>

namespace tiepoint {

std::shared_ptr<void> allocate_host(std::size_t bytes) {
  // Touching an image-sized block in 4 KiB pages can cost more than the work done on it.
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const bool huge = bytes >= kHugePage;
  const std::align_val_t alignment{huge ? kHugePage : 64};
  void* memory = ::operator new(bytes, alignment);
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return {memory, [alignment](void* block) { ::operator delete(block, alignment); }};
}

}  // namespace tiepoint
