#include "table/script_files.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/fail.h"
#include "table/csv_text.h"
#include "tiepoint/script_files.h"
#include "tiepoint/table.h"

namespace tiepoint {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kGridX = "grid_x";
constexpr std::string_view kValidX = "validx";

std::size_t find_in_name(const fs::path& path, std::string_view part) {
  return lower_case(path.filename().string()).rfind(part);
}

std::vector<double> read_grid_column(const fs::path& path, const std::string& axis) {
  TableReader table(path, {{axis}, {}, /*allow_headerless=*/true});
  std::vector<double> values;
  for (auto row = table.next_row(); !row.empty(); row = table.next_row()) {
    if (!std::isfinite(row[0]) || values.size() == kMaxPoints) {
      fail<FileError>("{}: a grid has a number on each line, and at most {}", table.where(),
                      kMaxPoints);
    }
    values.push_back(row[0] - 1);
  }
  return values;
}

void read_valid_axis(const fs::path& path, double Point::* axis,
                     std::vector<std::vector<Point>>& rows) {
  LineReader lines(path);
  std::vector<std::string_view> cells;
  std::size_t count = 0;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!split_cells(*line, ' ', cells) || cells.empty()) continue;
    if (++count > rows.size()) continue;
    if (!rows[0].empty() && cells.size() != rows[0].size()) {
      fail<FileError>("{}, line {}: it has {} frames where others have {}", path.string(),
                      lines.number(), cells.size(), rows[0].size());
    }
    rows[count - 1].resize(cells.size());
    for (std::size_t frame = 0; frame < cells.size(); ++frame) {
      const std::optional<double> value = parse_number(cells[frame]);
      if (!value) {
        fail<FileError>("{}, line {}: '{:.40}' is not a number", path.string(), lines.number(),
                        cells[frame]);
      }
      rows[count - 1][frame].*axis = *value;
    }
  }
  if (count != rows.size()) {
    fail<FileError>("{}: it has {} rows but the grid has {} points", path.string(), count,
                    rows.size());
  }
}

// As MATLAB's save -ascii -tabs does: a line for each point, with `columns` values.
template <class Value>
void write_rows(OutputFile& file, std::size_t points, std::size_t columns, const Value& value) {
  constexpr std::size_t kPiece = 1 << 16;
  std::string text;
  for (std::size_t point = 0; point < points; ++point) {
    for (std::size_t column = 0; column < columns; ++column) {
      fmt::format_to(std::back_inserter(text), "{:16.7e}\t", value(point, column));
    }
    text += '\n';
    if (text.size() > kPiece || point + 1 == points) file.write(std::exchange(text, {}));
  }
}

fs::path checked(const fs::path& validx, const TrackOptions& tracking) {
  if (tracking.method != TrackMethod::cpcorr) {
    fail<OptionError>("{}: only the method cpcorr writes .dat files, which cannot mark lost points",
                      validx.string());
  }
  if (find_in_name(validx, kValidX) == std::string::npos) {
    fail<OptionError>("{}: the name of a .dat output must hold '{}'", validx.string(), kValidX);
  }
  return validx;
}

// To the eight digits of the files.
bool holds_grid(const fs::path& grid_x, const FrameTracks& tracks) {
  if (!exists(grid_x) || !exists(y_file_of(grid_x))) return false;
  const std::vector<Point> points = read_grid(grid_x);
  const auto is_close = [](double a, double b) { return std::abs(a - b) < 0.01; };
  return std::ranges::equal(points, tracks.x, is_close, &Point::x) &&
         std::ranges::equal(points, tracks.y, is_close, &Point::y);
}

}  // namespace

bool is_valid_file(const fs::path& path) { return extension_of(path) == ".dat"; }

bool is_grid_file(const fs::path& path) {
  return extension_of(path) == ".dat" && find_in_name(path, kGridX) != std::string::npos;
}

fs::path y_file_of(const fs::path& x_file) {
  for (const std::string_view part : {kGridX, kValidX}) {
    const std::size_t start = find_in_name(x_file, part);
    if (start == std::string::npos) continue;
    std::string name = x_file.filename().string();
    ++name[start + part.size() - 1];  // From x to y, in either case.
    return x_file.parent_path() / name;
  }
  fail_file(x_file, "of the DIC scripts' files, name grid_x.dat or validx.dat");
}

fs::path grid_file_of(const fs::path& validx) { return validx.parent_path() / "grid_x.dat"; }

std::vector<Point> read_grid(const fs::path& grid_x) {
  const fs::path grid_y = y_file_of(grid_x);
  const std::vector<double> x = read_grid_column(grid_x, "x");
  const std::vector<double> y = read_grid_column(grid_y, "y");
  if (x.size() != y.size() || x.empty()) {
    fail<FileError>("{}: it has {} points and {} has {}", grid_x.string(), x.size(),
                    grid_y.string(), y.size());
  }
  std::vector<Point> points(x.size());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {x[i], y[i]};
  return points;
}

std::vector<std::vector<Point>> read_valid(const fs::path& validx, std::size_t points) {
  std::vector<std::vector<Point>> rows(points);
  read_valid_axis(validx, &Point::x, rows);
  read_valid_axis(y_file_of(validx), &Point::y, rows);
  return rows;
}

ValidWriter::ValidWriter(const fs::path& validx, const TrackOptions& tracking,
                         const OutputOptions& options)
    : path_(checked(validx, tracking)),
      options_(options),
      steps_per_pixel_(std::pow(10, tracking.decimals)),
      x_file_(validx, options),
      y_file_(y_file_of(validx), options) {}

ValidWriter::~ValidWriter() {
  if (frames_.size() < 2) return;
  try {
    write_frames();
  } catch (...) {  // NOLINT(*-empty-catch): the run has already failed, with an error of its own.
  }
}

void ValidWriter::start(const FrameTracks& reference) {
  const std::size_t count = reference.x.size();
  std::vector<Point>& anchors = frames_.emplace_back(count);
  for (std::size_t i = 0; i < count; ++i) {
    anchors[i] = {std::round(reference.x[i] + 1), std::round(reference.y[i] + 1)};
  }
  const fs::path grid = grid_file_of(path_);
  if (holds_grid(grid, reference)) return;
  write_rows(grid_x_.emplace(grid, options_), count, 1,
             [&](std::size_t i, std::size_t /*column*/) { return reference.x[i] + 1; });
  write_rows(grid_y_.emplace(y_file_of(grid), options_), count, 1,
             [&](std::size_t i, std::size_t /*column*/) { return reference.y[i] + 1; });
}

void ValidWriter::append(const FrameTracks& tracks) {
  if (frames_.empty()) {
    start(tracks);
    return;
  }
  const auto exact = [this](double move) {
    return std::round(move * steps_per_pixel_) / steps_per_pixel_;
  };
  std::vector<Point> positions(tracks.x.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Point anchor = frames_.front()[i];
    const Point last = frames_.back()[i];
    positions[i] = tracks.status[i] == Status::ok
                       ? Point{anchor.x + exact(tracks.u[i]), anchor.y + exact(tracks.v[i])}
                       : Point{std::round(last.x), std::round(last.y)};
  }
  frames_.push_back(std::move(positions));
}

void ValidWriter::write_frames() {
  const std::vector<std::vector<Point>> frames = std::exchange(frames_, {});
  if (frames.empty()) return;
  for (const auto& [file, axis] : {std::pair{&x_file_, &Point::x}, {&y_file_, &Point::y}}) {
    write_rows(*file, frames[0].size(), frames.size() - 1,
               [&, member = axis](std::size_t i, std::size_t column) {
                 return frames[column + 1][i].*member;
               });
    file->keep();
  }
}

void ValidWriter::finish() {
  write_frames();
  if (grid_x_) grid_x_->commit();
  if (grid_y_) grid_y_->commit();
  y_file_.commit();
  x_file_.commit();
}

}  // namespace tiepoint
