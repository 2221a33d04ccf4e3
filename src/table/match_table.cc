#include <utility>

#include "core/fail.h"
#include "io/file.h"
#include "tiepoint/align_files.h"

namespace tiepoint {
namespace {

// COLMAP keeps the features of a.png in a.png.txt.
std::string image_name(const std::filesystem::path& source) {
  std::string name = (extension_of(source) == ".txt" ? source.stem() : source.filename()).string();
  if (name.find_first_of(" \t\n") != std::string::npos) {
    fail<InputError>("{}: COLMAP's list of matches cannot hold a name with a space",
                     source.string());
  }
  return name;
}

}  // namespace

MatchWriter::MatchWriter(const std::filesystem::path& path, TableInfo info,
                         const OutputOptions& options) {
  if (extension_of(path) == ".txt") {
    list_head_ = image_name(info.sources.at(0)) + ' ' + image_name(info.sources.at(1)) + '\n';
    list_.emplace(path, options);
    return;
  }
  std::vector<Column> columns;
  for (const char* name : {"x1", "y1", "x2", "y2"})
    columns.push_back({name, SampleType::float32, "px"});
  columns.insert(columns.end(), {{"distance", SampleType::float32}, {"inlier", SampleType::uint8}});
  table_.emplace(path, std::move(columns), std::move(info), options);
}

void MatchWriter::write(const Matches& matches) {
  const std::size_t count = matches.matches.size();
  const std::vector<std::uint8_t> inlier =
      matches.fit ? matches.fit->inlier : std::vector<std::uint8_t>(count, 1);
  if (list_) {
    std::string text = list_head_;
    for (std::size_t i = 0; i < count; ++i) {
      if (inlier[i] != 0)
        text += fmt::format("{} {}\n", matches.matches[i].first, matches.matches[i].second);
    }
    list_->write(text + '\n');
    list_->commit();
  }
  if (!table_) return;

  TableInfo& info = table_->info();
  info.device = name(matches.device);
  if (const auto& fit = matches.fit) {
    info.properties = {{"transform", std::vector(fit->transform.h.begin(), fit->transform.h.end())},
                       {"inliers", fit->inliers},
                       {"rms", fit->rms},
                       {"status", std::string(name(fit->status))}};
  }
  std::array<std::vector<float>, 5> columns;
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [from, to] = matches.pairs[i];
    const std::array<double, 5> row = {from.x, from.y, to.x, to.y, matches.matches[i].distance};
    for (std::size_t k = 0; k < row.size(); ++k)
      columns.at(k).push_back(static_cast<float>(row.at(k)));
  }
  table_->append({columns[0], columns[1], columns[2], columns[3], columns[4], inlier});
  table_->finish();
}

}  // namespace tiepoint
