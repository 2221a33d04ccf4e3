// Features in files. The extension gives the format; docs/features.md describes each.
//   .csv, .h5  a table with the columns x, y, scale, angle, response, d0, d1 and so on,
//              and last, for SURF, laplacian
//   .npz       NumPy arrays of those names, with d0, d1 and so on as `descriptors`
//   .key       Lowe's, with plain SIFT descriptors
//   .txt       COLMAP's, whose descriptors are RootSIFT
// In memory, features always follow this library's conventions.
#pragma once

#include <filesystem>
#include <memory>

#include "tiepoint/features.h"
#include "tiepoint/output.h"
#include "tiepoint/table.h"

namespace tiepoint {

// Is created before the features are found, so that a file that cannot be written wastes no work.
class FeatureWriter {
 public:
  // An empty path is CSV on standard output. Throws OptionError if the format cannot hold
  // descriptors of this kind. `threads` is as for TableWriter.
  FeatureWriter(const std::filesystem::path& path, const DescriptorKind& kind, TableInfo info,
                const OutputOptions& options, int threads = 0);
  FeatureWriter(FeatureWriter&&) noexcept;
  FeatureWriter& operator=(FeatureWriter&&) noexcept;
  ~FeatureWriter();

  // What tables and .npz files record beside the features. May be added to until write().
  TableInfo& info();
  // Writes the whole file and gives it its name.
  void write(const FeaturesView& features);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

void write_features(const std::filesystem::path& path, const FeaturesView& features,
                    const OutputOptions& options = {});

// Whether the name is that of a file of features and not of an image. An .h5 file is looked into.
bool is_feature_file(const std::filesystem::path& path);

// Only x, y and scale must be there: a missing angle or response is NaN. Descriptors are bytes if
// all their values are whole numbers from 0 to 255. Any other extension, and a .txt file that does
// not start as COLMAP's do, is read as a table. Throws FileError.
Features read_features(const std::filesystem::path& path);

}  // namespace tiepoint
