// The real images with known answers, which cannot be shipped with the project.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace tiepoint::test {

// The folder that TIEPOINT_DATA names; empty if it is not set.
inline std::filesystem::path data_folder() {
  const char* folder = std::getenv("TIEPOINT_DATA");
  return folder == nullptr ? "" : folder;
}

}  // namespace tiepoint::test

// Starts a test that reads data_folder(). A folder that is named but lacks the files fails it.
#define TIEPOINT_NEEDS_DATA() \
  if (tiepoint::test::data_folder().empty()) GTEST_SKIP() << "TIEPOINT_DATA is not set"
