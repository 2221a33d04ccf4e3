#include "core/fail.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tiepoint {

std::size_t choice_index(std::string_view option, std::string_view text,
                         std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) {
    fail<OptionError>("{} is '{}'; it must be one of {}", option, text, fmt::join(names, ", "));
  }
  return found - names.begin();
}

}  // namespace tiepoint
