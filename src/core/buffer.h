// Arrays and images in a context's memory.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/context.h"

namespace tiepoint {

// An uninitialised array of trivially copyable elements.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Context& context, std::size_t size) : Buffer(context, size, context.memory()) {}
  Buffer(const Context& context, std::size_t size, Memory where)
      : memory_(context.allocate(size * sizeof(T), where)), size_(size) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t size_bytes() const { return size_ * sizeof(T); }
  // Only for host memory.
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }
  [[nodiscard]] const std::shared_ptr<void>& owner() const { return memory_; }

  // Makes room for at least `size` elements. The contents are lost if it has to grow.
  void reserve(const Context& context, std::size_t size) {
    if (size <= size_) return;
    *this = {};
    *this = Buffer(context, size);
  }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

// A new buffer with these values. Waits for the copy.
template <class T>
Buffer<T> upload(const Context& context, const std::vector<T>& values) {
  Buffer<T> buffer(context, values.size());
  context.copy(buffer.data(), values.data(), buffer.size_bytes());
  context.synchronize();
  return buffer;
}

// The values at `data` in the context's memory, once all enqueued work has finished.
template <class T>
std::vector<std::remove_const_t<T>> download(const Context& context, T* data, std::size_t count) {
  std::vector<std::remove_const_t<T>> values(count);
  context.copy(values.data(), data, count * sizeof(T));
  context.synchronize();
  return values;
}

// A grey image as kernels see it. The stride is in elements.
template <class T>
struct Plane {
  T* data = nullptr;
  int width = 0;
  int height = 0;
  int stride = 0;

  [[nodiscard]] TIEPOINT_HD T* row(int y) const { return data + std::ptrdiff_t{y} * stride; }
  [[nodiscard]] TIEPOINT_HD T& at(int x, int y) const { return row(y)[x]; }
  [[nodiscard]] TIEPOINT_HD bool contains(int x, int y) const {
    return x >= 0 && y >= 0 && x < width && y < height;
  }
  template <std::same_as<const T> Const>
  TIEPOINT_HD operator Plane<Const>() const {  // NOLINT(*-explicit-*): as T* to const T*
    return {data, width, height, stride};
  }
};

// Owns a plane whose rows start on 64-byte boundaries. `border` more rows and columns on every side
// can be addressed, and so can 64 bytes past any of them, so vector loads need no scalar tail.
// All of it starts as zeros.
template <class T>
class PlaneBuffer {
 public:
  PlaneBuffer() = default;
  PlaneBuffer(const Context& context, int width, int height, int border = 0) {
    constexpr int kLine = 64 / sizeof(T);
    const int left = round_up(border, kLine);
    // An odd number of cache lines keeps the pixels of a column in different cache sets.
    const int stride = (ceil_div(left + width + border, kLine) | 1) * kLine;
    storage_ = Buffer<T>(context, static_cast<std::size_t>(stride) * (height + 2 * border) + kLine);
    context.fill(storage_.data(), 0, storage_.size_bytes());
    plane_ = {storage_.data() + std::ptrdiff_t{border} * stride + left, width, height, stride};
  }

  [[nodiscard]] const Plane<T>& plane() const { return plane_; }
  [[nodiscard]] bool empty() const { return plane_.data == nullptr; }

 private:
  Buffer<T> storage_;
  Plane<T> plane_;
};

}  // namespace tiepoint
