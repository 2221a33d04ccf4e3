// The search on the CPU. The compiler vectorises the loops, for each target.
#include <algorithm>
#include <bit>
#include <tuple>
#include <vector>

#include "surf/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "surf/search_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tiepoint::surf_detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kTileWidth = 256;
constexpr int kTileHeight = 64;

// Goes down a tile with the last three rows of every layer's responses.
class TileSearch {
 public:
  TileSearch(const Search& search, ListBatch<Keypoint>& found) : search_(search), found_(found) {}

  void run(int tile) {
    corner_ = search_.tiling.corner_of(tile);
    const int layers = search_.layers;
    for (int layer = 0; layer < layers + 2; ++layer) filters_[layer] = {corner_.octave, layer};
    const int rows = std::min(
        kTileHeight, filters_[2].last_sample(search_.integral.image_height()) + 1 - corner_.row);
    for (int y = 0; y < rows; ++y) {
      for (int layer = 0; layer < layers + 2; ++layer) fill_row(layer, y);
      for (int layer = 1; layer <= layers && y >= 2; ++layer) find_maxima(layer, y - 1);
    }
  }

 private:
  // With room for a vector to pass the end.
  using Row = float[kTileWidth + 16];

  [[nodiscard]] float* responses(int layer, int y) { return responses_[layer][y % 3]; }

  // Samples whose filters leave the image keep old values, which no inner sample looks at.
  void fill_row(int layer, int y) {
    const Integral& integral = search_.integral;
    const Filter& filter = filters_[layer];
    const int row = corner_.row + y;
    const int first = std::max(corner_.column, filter.first_sample());
    const int count =
        std::min(corner_.column + kTileWidth, filter.last_sample(integral.image_width()) + 1) -
        first;
    if (count <= 0 || row < filter.first_sample() ||
        row > filter.last_sample(integral.image_height()))
      return;
    const int start = integral.index_of(filter.start_of(first), filter.start_of(row));
    float* out = responses(layer, y) + first - corner_.column;
    if (!filter.fits_narrow(integral)) {
      filter_row<Wide, 0>(filter, start, count, out);
    } else if (corner_.octave == 0) {
      filter_row<Narrow, 1>(filter, start, count, out);
    } else if (corner_.octave == 1) {
      filter_row<Narrow, 2>(filter, start, count, out);
    } else {
      filter_row<Narrow, 0>(filter, start, count, out);
    }
  }

  // Along y for every column, and then along x for every sample. A pitch of 0 stands for any.
  template <class Word, int kPitch>
  HWY_NOINLINE HWY_FLATTEN void filter_row(const Filter filter, std::ptrdiff_t start, int count,
                                           float* out) {
    const Integral integral = search_.integral;
    const std::ptrdiff_t pitch = kPitch > 0 ? kPitch : 1 << corner_.octave;
    const std::ptrdiff_t width = (count - 1) * pitch + filter.side() + 1;
    const auto room = round_up<std::ptrdiff_t>(width, 16);
    auto& columns = std::get<std::vector<Word>>(columns_);
    if (std::ssize(columns) < 3 * room) columns.resize(3 * room);
    Word* bands = columns.data();
    Word* seconds = bands + room;
    Word* firsts = seconds + room;
#pragma GCC ivdep
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      const auto entry = [&](int y) {
        return integral.at<Word>(start + integral.index_of(0, y) + x);
      };
      bands[x] = filter.band(entry);
      seconds[x] = filter.second(entry);
      firsts[x] = filter.first(entry);
    }
#pragma GCC ivdep
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      const auto from = [&](const Word* sums) {
        return [sums, at = i * pitch](int x) { return sums[at + x]; };
      };
      out[i] = filter.of_columns(from(bands), from(seconds), from(firsts)).response();
    }
  }

  void find_maxima(int layer, int y) {
    const hn::ScalableTag<float> d;
    const float* rows[3][3];
    for (int i = 0; i < 9; ++i) rows[i / 3][i % 3] = responses(layer - 1 + i / 3, y - 1 + i % 3);
    const int end =
        std::min(kTileWidth - 1,
                 filters_[layer + 1].last_sample(search_.integral.image_width()) - corner_.column);
    for (int x = 1; x < end; x += static_cast<int>(hn::Lanes(d))) {
      // The neighbours in the same layer, and the two nearest in the others, leave few samples.
      auto least = hn::Set(d, search_.threshold);
      TIEPOINT_UNROLL
      for (int i = 0; i < 9; ++i)
        least = hn::Max(least, hn::LoadU(d, rows[1][i / 3] + x + i % 3 - 1));
      least = hn::Max(least, hn::Max(hn::LoadU(d, rows[0][1] + x), hn::LoadU(d, rows[2][1] + x)));
      std::uint64_t lanes = 0;
      hn::StoreMaskBits(d, hn::Ge(hn::LoadU(d, rows[1][1] + x), least),
                        reinterpret_cast<std::uint8_t*>(&lanes));
      for (; lanes != 0; lanes &= lanes - 1) {
        const int column = x + std::countr_zero(lanes);
        const auto at = [&](int dx, int dy, int ds) { return rows[1 + ds][1 + dy][column + dx]; };
        const Sample sample{corner_.octave, layer, corner_.column + column, corner_.row + y};
        if (column < end && at(0, 0, 0) > search_.threshold && search_.is_inner(sample) &&
            is_maximum(at)) {
          search_.add(sample, at, found_);
        }
      }
    }
  }

  const Search& search_;
  ListBatch<Keypoint>& found_;
  Sample corner_{};
  Filter filters_[kMaxLayers + 2];
  alignas(64) Row responses_[kMaxLayers + 2][3] = {};
  std::tuple<std::vector<Narrow>, std::vector<Wide>> columns_;
};

HWY_FLATTEN void search_tiles(const Search& search, int begin, int end) {
  ListBatch<Keypoint> found(search.found);
  TileSearch tiles(search, found);
  for (int tile = begin; tile < end; ++tile) tiles.run(tile);
}

}  // namespace tiepoint::surf_detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tiepoint::surf_detail {
namespace {

HWY_EXPORT(search_tiles);

void search_all(const Context& context, const Search& search) {
  context.parallel_for(search.tiling.count(), 1, [&](int begin, int end, int /*worker*/) {
    HWY_DYNAMIC_DISPATCH(search_tiles)(search, begin, end);
  });
}

}  // namespace

const SearchKernels kSearchCpu = {HWY_NAMESPACE::kTileWidth, HWY_NAMESPACE::kTileHeight,
                                  search_all};

}  // namespace tiepoint::surf_detail
#endif
