#include "io/hdf5_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/fail.h"
#include "io/file.h"

namespace tiepoint {
namespace {

constexpr std::size_t kMostChoicesShown = 8;
// NeXus has two links in its chain; a longer one is taken for a loop.
constexpr int kMostDefaults = 8;

// The number of axes of a dataset, 0 for any other object, and -1 if there is none.
int rank_of(const Hdf5File& file, const std::string& name) {
  const hid_t id = H5Oopen(file.id(), name.c_str(), H5P_DEFAULT);
  if (id < 0) return -1;
  const Hdf5Handle object(id);
  if (H5Iget_type(object) != H5I_DATASET) return 0;
  return H5Sget_simple_extent_ndims(file.own(H5Dget_space(object)));
}

std::string nexus_signal(const Hdf5File& file) {
  std::string place = "/";
  for (int depth = 0; depth < kMostDefaults && rank_of(file, place) == 0; ++depth) {
    const Hdf5Handle group = file.own(H5Oopen(file.id(), place.c_str(), H5P_DEFAULT));
    if (const auto signal = file.text_attribute(group, "signal")) return place + *signal;
    const auto next = file.text_attribute(group, "default");
    if (!next) break;
    if (next->starts_with('/')) place.clear();
    place += *next + '/';
  }
  return {};
}

std::vector<std::string> all_links(const Hdf5File& file) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->push_back(std::string("/") + name);
    return 0;
  };
  file.check(H5Lvisit(file.id(), H5_INDEX_NAME, H5_ITER_INC, add, &names));
  return names;
}

}  // namespace

std::string find_stack(const Hdf5File& file) {
  for (const std::string& name : {nexus_signal(file), std::string("/exchange/data")}) {
    if (!name.empty() && rank_of(file, name) >= 2) return name;
  }
  // A broken link may have led to frames, so it counts as a choice.
  std::vector<std::string> stacks;
  std::vector<std::string> images;
  for (const std::string& name : all_links(file)) {
    const int rank = rank_of(file, name);
    if (rank > 2 || rank < 0) stacks.push_back(name);
    if (rank == 2) images.push_back(name);
  }
  const std::vector<std::string>& choices = stacks.empty() ? images : stacks;
  if (choices.empty()) fail_file(file.path(), "it has no dataset of images");
  if (choices.size() == 1) return choices.front();
  fail<InputError>(
      "{0}: it has several stacks; name one as in {0}:{1}, from {2}{3}", file.path().string(),
      choices.front(),
      fmt::join(std::span(choices).first(std::min(choices.size(), kMostChoicesShown)), ", "),
      choices.size() > kMostChoicesShown ? " and more" : "");
}

InvalidValues detector_gaps(const Hdf5File& file, SampleType type) {
  const std::string detector =
      lower_case(file.text_dataset("/entry/instrument/detector/description").value_or(""));
  const auto is = [&](const char* make) { return detector.find(make) != std::string::npos; };
  if (is("pilatus") && type == SampleType::int32) return {{-1, -2}, 2};
  if (is("eiger") && type == SampleType::uint16) return {{UINT16_MAX}, 1};
  return {};
}

}  // namespace tiepoint
