// An array that many threads of either device add to, in no particular order.
#pragma once

#include <algorithm>

#include "core/portable.h"

namespace tiepoint {

template <class T>
struct List {
  T* items = nullptr;
  // How many were offered, which is more than the capacity after an overflow.
  int* offered = nullptr;
  int capacity = 0;

  [[nodiscard]] TIEPOINT_HD int size() const { return std::min(*offered, capacity); }

  // The place for one more, or null if the list is full.
  [[nodiscard]] TIEPOINT_HD T* claim() const {
    const int index = atomic_add(offered, 1);
    return index < capacity ? items + index : nullptr;
  }

  TIEPOINT_HD void push(const T& item) const {
    if (T* place = claim()) *place = item;
  }
};

}  // namespace tiepoint
