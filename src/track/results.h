// A frame's results on the device and on the host. They are one block, which is one copy.
#pragma once

#include <cstddef>

#include "core/buffer.h"
#include "track/review.h"

namespace tiepoint::tracking {

class Results {
 public:
  Results(const Context& context, int count)
      : context_(&context),
        count_(count),
        device_(context, sizeof(Tally) + count * (4 * sizeof(float) + sizeof(Status))),
        host_(context.memory() == Memory::host
                  ? device_
                  : Buffer<std::byte>(context, device_.size(), Memory::host)) {
    context.fill(device_.data(), 0, device_.size());
  }

  [[nodiscard]] Columns on_device() const { return columns_in(device_); }
  [[nodiscard]] Columns on_host() const { return columns_in(host_); }
  [[nodiscard]] Tally* device_tally() const { return reinterpret_cast<Tally*>(device_.data()); }
  [[nodiscard]] const Tally& tally() const { return *reinterpret_cast<Tally*>(host_.data()); }

  // Both wait for the context.
  void fetch_all() const { fetch(device_.size()); }
  void fetch_tally() const { fetch(sizeof(Tally)); }

 private:
  [[nodiscard]] Columns columns_in(const Buffer<std::byte>& block) const {
    auto* first = reinterpret_cast<float*>(block.data() + sizeof(Tally));
    return {first, first + count_, first + 2 * count_, first + 3 * count_,
            reinterpret_cast<Status*>(first + 4 * count_)};
  }

  void fetch(std::size_t bytes) const {
    if (host_.data() != device_.data()) context_->copy(host_.data(), device_.data(), bytes);
    context_->synchronize();
  }

  const Context* context_;
  std::ptrdiff_t count_;
  Buffer<std::byte> device_;
  Buffer<std::byte> host_;
};

}  // namespace tiepoint::tracking
