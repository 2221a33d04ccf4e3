// An array that many threads of either device add to, in no particular order.
#pragma once

#include <algorithm>
#include <array>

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

// Collects a CPU thread's items and adds them a batch at a time, so that threads seldom wait for
// the list's counter and each one's items stay together.
template <class T>
class ListBatch {
 public:
  explicit ListBatch(const List<T>& list) : list_(list) {}
  ListBatch(const ListBatch&) = delete;
  ListBatch& operator=(const ListBatch&) = delete;
  ~ListBatch() { flush(); }

  [[nodiscard]] T* claim() {
    if (count_ == kSize) flush();
    return &items_[count_++];
  }

  void push(const T& item) { *claim() = item; }

 private:
  static constexpr int kSize = 64;

  void flush() {
    if (count_ == 0) return;
    const int first = std::min(atomic_add(list_.offered, count_), list_.capacity);
    std::copy_n(items_.begin(), std::min(count_, list_.capacity - first), list_.items + first);
    count_ = 0;
  }

  List<T> list_;
  std::array<T, kSize> items_;
  int count_ = 0;
};

}  // namespace tiepoint
