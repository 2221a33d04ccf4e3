#pragma once

#include <cstddef>
#include <type_traits>

#include "core/buffer.h"

namespace tiepoint {

// Enqueues a copy between planes of one size.
template <class T>
void copy_plane(const Context& context, const std::type_identity_t<Plane<const T>>& from,
                const Plane<T>& to) {
  constexpr auto kSize = static_cast<std::ptrdiff_t>(sizeof(T));
  context.copy_rows({to.data, to.stride * kSize, from.data, from.stride * kSize,
                     from.width * sizeof(T), static_cast<std::size_t>(from.height)});
}

}  // namespace tiepoint
