// Columns that the tables of tracks and of strain share.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "tiepoint/strain.h"
#include "tiepoint/table.h"

namespace tiepoint {

inline void add_strain_columns(std::vector<Column>& columns, const std::string& status_name) {
  for (const char* name : {"exx", "eyy", "exy", "e1", "e2", "von_mises"}) columns.push_back({name});
  columns.push_back({status_name, SampleType::uint8});
}

inline void add_strain_values(std::vector<Values>& values, const FrameStrains& strains) {
  values.insert(values.end(), {strains.exx, strains.eyy, strains.exy, strains.e1, strains.e2,
                               strains.von_mises, strains.status});
}

// Lengths in the unit in which a pixel has this size.
template <class T>
std::vector<float> scaled(std::span<const T> pixels, double size) {
  std::vector<float> lengths(pixels.size());
  std::ranges::transform(pixels, lengths.begin(),
                         [size](T value) { return static_cast<float>(value * size); });
  return lengths;
}

}  // namespace tiepoint
