// Throwing the library's errors. For host code in .cc files.
#pragma once

#include <fmt/core.h>

#include <span>
#include <string_view>
#include <utility>

#include "tiepoint/error.h"

namespace tiepoint {

template <class E, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw E(fmt::format(message, std::forward<Args>(args)...));
}

// The position of `text` among `names`. Otherwise throws an OptionError that lists them.
std::size_t choice_index(std::string_view option, std::string_view text,
                         std::span<const std::string_view> names);

// Reads an enumerator from its name; `names` is in the enumeration's order.
template <class Enum>
Enum parse_choice(std::string_view option, std::string_view text,
                  std::span<const std::string_view> names) {
  return static_cast<Enum>(choice_index(option, text, names));
}

}  // namespace tiepoint
