#pragma once

#include <cstddef>
#include <memory>

namespace tiepoint {

// Uninitialised memory, aligned to a cache line. Throws std::bad_alloc.
std::shared_ptr<void> allocate_host(std::size_t bytes);

}  // namespace tiepoint
