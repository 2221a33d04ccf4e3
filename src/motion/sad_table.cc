#include <algorithm>
#include <limits>

#include "core/fail.h"
#include "motion/picture.h"
#include "tiepoint/sad.h"

namespace tiepoint {
namespace {

using block_motion::kMacroblock;
using block_motion::PictureFormat;

PictureFormat format_of(const ImageView& picture, int range) {
  check(picture);
  const PictureFormat format{picture.width, picture.height, picture.type,
                             block_motion::border_for(range)};
  if (format.scaled()) {
    fail<InputError>("the samples are {}; a SAD table needs 8 or 16-bit ones", name(picture.type));
  }
  return format;
}

// A table that goes to the host comes from a GPU no faster than a few cores make it.
Device device_for(const ImageView& picture, const Device& wanted) {
  return resolve(wanted,
                 picture.memory == Memory::cuda ? std::numeric_limits<double>::infinity() : 0);
}

}  // namespace

class SadTable::State {
 public:
  State(const ImageView& picture, const SadOptions& options)
      : format_(format_of(picture, options.search)),
        range_(options.search),
        shape_{ceil_div(picture.height, kMacroblock), ceil_div(picture.width, kMacroblock),
               2 * range_ + 1, format_.deep() ? SampleType::uint32 : SampleType::uint16},
        context_(Context::create(device_for(picture, options.device))),
        tiles_(upload(*context_, block_motion::make_tiles(range_))),
        loader_(*context_, format_),
        reference_(*context_, format_),
        current_(*context_, format_) {}

  void load(const ImageView& reference, const ImageView& current) {
    loader_.load(reference, reference_);
    loader_.load(current, current_);
    context_->synchronize();
  }

  void compute(int first_row, int rows, void* table, Memory memory) {
    if (first_row < 0 || rows < 0 || rows > shape_.rows - first_row) {
      fail<InputError>("{} rows from row {} leave the table's {}", rows, first_row, shape_.rows);
    }
    if (memory == context_->memory()) {
      write(first_row, rows, table);
    } else if (context_->is_cuda()) {
      write_through_band(first_row, rows, static_cast<std::byte*>(table));
    } else {
      fail<InputError>("the table's memory is on a GPU but the device is cpu");
    }
    context_->synchronize();
  }

  [[nodiscard]] const SadShape& shape() const { return shape_; }
  [[nodiscard]] const Device& device() const { return context_->device(); }

 private:
  void write(int first_row, int rows, void* table) const {
    const block_motion::Windows windows{current_.at(0), reference_.at(0), tiles_.data(),
                                        static_cast<int>(tiles_.size())};
    block_motion::kernels_for(*context_).write_table(*context_,
                                                     {windows, range_, first_row, rows, table});
  }

  void write_through_band(int first_row, int rows, std::byte* table) {
    constexpr std::size_t kBandBytes = 64 << 20;
    const std::size_t row_bytes = shape_.row_bytes();
    const int band_rows = std::max(1, static_cast<int>(kBandBytes / row_bytes));
    band_.reserve(*context_, std::min(band_rows, rows) * row_bytes);
    for (int done = 0; done < rows; done += band_rows) {
      const int count = std::min(band_rows, rows - done);
      write(first_row + done, count, band_.data());
      context_->copy(table + done * row_bytes, band_.data(), count * row_bytes);
    }
  }

  PictureFormat format_;
  int range_;
  SadShape shape_;
  std::unique_ptr<Context> context_;
  Buffer<block_motion::Tile> tiles_;
  block_motion::PictureLoader loader_;
  block_motion::Picture reference_, current_;
  Buffer<std::byte> band_;
};

SadTable::SadTable(const ImageView& reference, const ImageView& current,
                   const SadOptions& options) {
  check(options);
  state_ = std::make_unique<State>(reference, options);
  load(reference, current);
}

SadTable::SadTable(SadTable&&) noexcept = default;
SadTable& SadTable::operator=(SadTable&&) noexcept = default;
SadTable::~SadTable() = default;

void SadTable::load(const ImageView& reference, const ImageView& current) {
  state_->load(reference, current);
}

void SadTable::compute(int first_row, int rows, void* table, Memory memory) {
  state_->compute(first_row, rows, table, memory);
}

const SadShape& SadTable::shape() const { return state_->shape(); }

Device SadTable::device() const { return state_->device(); }

}  // namespace tiepoint
