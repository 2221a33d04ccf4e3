// The search on the CPU: a tile at a time, so that its levels stay in the second-level cache.
#include <algorithm>
#include <cstring>

#include "sift/kernels.h"
#include "sift/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sift/search_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiepoint::sift_detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;

constexpr int kWidth = 128;
constexpr int kHeight = 64;
constexpr int kTileValues = kWidth * kHeight;
// Filters work on this many vectors at once, and so may run that many rows past the end.
constexpr int kTogether = 4;
constexpr int kSourceStride = round_up(kWidth + 2 * kMaxRadius, 16);

// A worker's scratch memory.
struct TileMemory {
  float level[kTileValues];
  float differences[3][kTileValues + 16];
  float across[(kHeight + 2 * kMaxRadius + kTogether) * kWidth];
  float source[(kHeight + 2 * kMaxRadius + kTogether) * kSourceStride];
};

// Filters four vectors that are `apart` values from each other, with taps `step` values apart.
// Calls store(i, on, between) for each, where `between` lies half a step further on.
template <bool Between, class Store>
HWY_INLINE void filter_vectors(const float* centre, int step, int apart, const Filter& filter,
                               const Store& store) {
  const Floats d;
  Vector before0, before1, before2, before3, on0, on1, on2, on3, mid0, mid1, mid2, mid3;
  const auto for_all = [&](const auto& action) HWY_ATTR {
    action(0, before0, on0, mid0);
    action(1, before1, on1, mid1);
    action(2, before2, on2, mid2);
    action(3, before3, on3, mid3);
  };
  for_all([&](int i, Vector& before, Vector& on, Vector& between) HWY_ATTR {
    before = hn::LoadU(d, centre + i * apart);
    on = hn::Mul(before, hn::Set(d, filter.on[0]));
    between = hn::Zero(d);
  });
  for (std::ptrdiff_t tap = 1; tap <= filter.radius; ++tap) {
    const Vector on_weight = hn::Set(d, filter.on[tap]);
    const Vector between_weight = hn::Set(d, filter.between[tap - 1]);
    for_all([&](int i, Vector& before, Vector& on, Vector& between) HWY_ATTR {
      const Vector after = hn::LoadU(d, centre + tap * step + i * apart);
      if constexpr (Between) between = hn::MulAdd(hn::Add(before, after), between_weight, between);
      before = hn::LoadU(d, centre - tap * step + i * apart);
      on = hn::MulAdd(hn::Add(before, after), on_weight, on);
    });
  }
  for_all([&](int i, Vector&, Vector& on, Vector& between) HWY_ATTR { store(i, on, between); });
}

class TileSearch {
 public:
  TileSearch(const Search& search, int index, TileMemory& memory)
      : search_(search),
        tile_(search.tiling.tile(index)),
        octave_(search.space.octaves[tile_.octave]),
        columns_(std::min(kWidth, round_up(octave_.width - tile_.left, kTogether * lanes()))),
        rows_(std::min(kHeight, round_up(octave_.height - tile_.top, 2))),
        memory_(memory),
        extrema_(search.extrema) {}

  void run() {
    for (int level = 0; level < search_.space.layers + 3; ++level) {
      const bool is_kept = level == 0 || level == search_.space.middle_level();
      const Plane<float>& kept = octave_.kept[level == 0 ? 0 : 1];
      if (is_kept) prefetch(kept, tile_.left / 2, tile_.top / 2, kWidth / 2, kHeight / 2);
      if (level < octave_.first_coarse) {
        if (level == 0) load_source(octave_.fine, 1);
        blur<1>(level, octave_.fine.reach);
      } else {
        if (level == octave_.first_coarse) load_source(octave_.coarse, 2);
        blur<2>(level, octave_.coarse.reach);
      }
      if (is_kept) keep(kept);
      if (level >= 3) list_extrema(level - 2);
    }
  }

 private:
  static int lanes() { return static_cast<int>(hn::Lanes(Floats())); }
  [[nodiscard]] float* difference(int layer) const { return memory_.differences[(layer + 3) % 3]; }

  void load_source(const Source& source, int zoom) {
    const Plane<const float>& plane = source.plane;
    const int left = tile_.left / zoom - source.reach, top = tile_.top / zoom - source.reach;
    const int width = columns_ / zoom + 2 * source.reach;
    const int begin = std::max(-left, 0), end = std::min(width, plane.width - left);
    for (int y = 0; y < rows_ / zoom + 2 * source.reach; ++y) {
      const float* from = plane.row(mirror(top + y, plane.height));
      float* to = memory_.source + y * kSourceStride;
      for (int x = 0; x < begin; ++x) to[x] = from[mirror(left + x, plane.width)];
      std::memcpy(to + begin, from + (left + begin), (end - begin) * sizeof(float));
      for (int x = end; x < width; ++x) to[x] = from[mirror(left + x, plane.width)];
    }
    // For the next tile.
    prefetch(plane, left + width, top, kWidth / zoom, rows_ / zoom + 2 * source.reach);
  }

  // Computes a level, and its difference from the one before.
  template <int Zoom>
  HWY_NOINLINE void blur(int level, int reach) {
    const Floats d;
    const Filter& filter = octave_.filters[level];
    const int radius = filter.radius, columns = columns_, rows = rows_ / Zoom;
    const float* source = memory_.source + (reach - radius) * kSourceStride + reach;
    for (int y = 0; y < rows + 2 * radius; y += kTogether) {
      for (int x = 0; x < columns / Zoom; x += lanes()) {
        float* out = memory_.across + y * kWidth + x * Zoom;
        const auto store = [&](int i, Vector on, Vector between) HWY_ATTR {
          if constexpr (Zoom == 2) hn::StoreInterleaved2(on, between, d, out + i * kWidth);
          if constexpr (Zoom == 1) hn::Store(on, d, out + i * kWidth);
        };
        filter_vectors<Zoom == 2>(source + y * kSourceStride + x, 1, kSourceStride, filter, store);
      }
    }

    float* levels = memory_.level;
    float* differences = difference(level - 1);
    const auto update = [&](int at, Vector value) HWY_ATTR {
      hn::Store(hn::Sub(value, hn::Load(d, levels + at)), d, differences + at);
      hn::Store(value, d, levels + at);
    };
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < columns; x += kTogether * lanes()) {
        const auto store = [&](int i, Vector on, Vector between) HWY_ATTR {
          update(y * Zoom * kWidth + x + i * lanes(), on);
          if constexpr (Zoom == 2) update((y * Zoom + 1) * kWidth + x + i * lanes(), between);
        };
        const float* centre = memory_.across + (y + radius) * kWidth + x;
        filter_vectors<Zoom == 2>(centre, kWidth, lanes(), filter, store);
      }
    }
  }

  HWY_NOINLINE void keep(const Plane<float>& kept) const {
    const int left = tile_.left / 2, top = tile_.top / 2;
    const int width = std::min(kWidth / 2 - 1, kept.width - left);
    for (int y = 0; y < std::min(kHeight / 2 - 1, kept.height - top); ++y) {
      const float* HWY_RESTRICT from = memory_.level + 2 * y * kWidth;
      float* HWY_RESTRICT to = kept.row(top + y) + left;
      for (int x = 0; x < width; ++x) to[x] = from[2 * x];
    }
  }

  // Only samples that pass the threshold and their six nearest neighbours get the whole test.
  HWY_NOINLINE void list_extrema(int layer) {
    const Floats d;
    const float *below = difference(layer - 1), *own = difference(layer);
    const float* above = difference(layer + 1);
    const SearchedPart part = searched_part(octave_, tile_, kWidth, kHeight);
    const Vector threshold = hn::Set(d, search_.threshold);
    const auto size = [&](const float* values) HWY_ATTR { return hn::Abs(hn::LoadU(d, values)); };
    for (int y = part.top; y < part.bottom; ++y) {
      for (int left = 0; left < part.right; left += lanes()) {
        const int at = y * kWidth + left;
        Vector rival = hn::Max(threshold, hn::Max(size(below + at), size(above + at)));
        rival = hn::Max(rival, hn::Max(size(own + at - 1), size(own + at + 1)));
        rival = hn::Max(rival, hn::Max(size(own + at - kWidth), size(own + at + kWidth)));
        const auto passed = hn::Ge(size(own + at), rival);
        if (HWY_LIKELY(hn::AllFalse(d, passed))) continue;
        std::uint8_t bits[8] = {};
        hn::StoreMaskBits(d, passed, bits);
        for (unsigned rest = bits[0] | bits[1] << 8; rest != 0; rest &= rest - 1) {
          const int i = std::countr_zero(rest), x = left + i;
          if (x < part.left || x >= part.right) continue;
          list_if_extremum({below + at + i, own + at + i, above + at + i}, kWidth,
                           {tile_.left + x, tile_.top + y, layer, tile_.octave}, extrema_);
        }
      }
    }
  }

  const Search& search_;
  Tiling::Tile tile_;
  const Octave& octave_;
  int columns_;  // The part of the tile that is computed.
  int rows_;
  TileMemory& memory_;
  ListBatch<Extremum> extrema_;
};

void search_tile(const Search& search, int index, int worker) {
  TileSearch(search, index, reinterpret_cast<TileMemory*>(search.scratch)[worker]).run();
}

// The compiler vectorises both filters, for each target.
HWY_FLATTEN void halve_row(const Plane<float>& from, const Plane<float>& to, int y) {
  constexpr int kPiece = 512;
  constexpr int kReach = 3;
  const float* rows[2 * kReach + 1];
  for (int i = -kReach; i <= kReach; ++i)
    rows[i + kReach] = from.row(mirror(2 * y + i, from.height));
  const auto down = [&](int x) { return binomial([&](int i) { return rows[i + kReach][x]; }); };
  for (int first = 0; first < to.width; first += kPiece) {
    const int count = std::min(kPiece, to.width - first);
    const int left = 2 * first - kReach, width = 2 * (count + kReach) - 1;
    const int begin = std::max(-left, 0), end = std::min(width, from.width - left);
    float line[2 * (kPiece + kReach)];
    for (int x = 0; x < begin; ++x) line[x] = down(mirror(left + x, from.width));
    for (int x = begin; x < end; ++x) line[x] = down(left + x);
    for (int x = end; x < width; ++x) line[x] = down(mirror(left + x, from.width));
    float* out = to.row(y) + first;
    for (int x = 0; x < count; ++x)
      out[x] = binomial([&](int i) { return line[2 * x + kReach + i]; });
  }
}

}  // namespace tiepoint::sift_detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint::sift_detail {
namespace {

HWY_EXPORT(search_tile);
HWY_EXPORT(halve_row);

void fill_pyramid(const Context& context, std::span<const Plane<float>> pyramid) {
  for (std::size_t i = 1; i < pyramid.size(); ++i) {
    const int grain = 1 + (1 << 14) / pyramid[i].width;
    context.parallel_for(pyramid[i].height, grain, [&](int begin, int end, int /*worker*/) {
      for (int y = begin; y < end; ++y)
        HWY_DYNAMIC_DISPATCH(halve_row)(pyramid[i - 1], pyramid[i], y);
    });
  }
}

void search_tiles(const Context& context, const Search& search) {
  context.parallel_for(search.tiling.count, 1, [&](int begin, int end, int worker) {
    for (int i = begin; i < end; ++i) HWY_DYNAMIC_DISPATCH(search_tile)(search, i, worker);
  });
}

void refine_extrema(const Context& context, const RefineExtremum& step) {
  context.parallel_for(std::max(step.extrema.size(), 1), 256,
                       [&](int begin, int end, int /*worker*/) {
                         ListBatch<Keypoint> found(step.keypoints);
                         for (int i = begin; i < end; ++i) step.refine(i, found);
                       });
}

}  // namespace

const SearchKernels kSearchCpu = {
    HWY_NAMESPACE::kWidth, HWY_NAMESPACE::kHeight, sizeof(HWY_NAMESPACE::TileMemory),
    fill_pyramid,          search_tiles,           refine_extrema};

}  // namespace tiepoint::sift_detail
#endif
