// Running one suite on every vector target of this processor, and on CUDA where there is a GPU.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "core/context.h"

namespace tiepoint::test {

struct Backend {
  std::string name;  // "AVX2", "cuda" and so on: the last part of the test's name.
  Device device;
  std::int64_t vector_target = 0;  // 0 leaves the choice to Highway.
};

std::ostream& operator<<(std::ostream& out, const Backend& backend);

// Every vector target, and the GPU. With TIEPOINT_REQUIRE_CUDA set, a missing GPU fails its tests.
std::vector<Backend> all_backends();
// The best vector target, and the GPU.
std::vector<Backend> all_devices();

class BackendTest : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;
  void TearDown() override;

  static Device device() { return GetParam().device; }
  [[nodiscard]] const Context& context() const { return *context_; }

 private:
  std::unique_ptr<Context> context_;
};

}  // namespace tiepoint::test

// For a suite of TEST_P on a fixture derived from BackendTest. Kernels take every backend; slow
// tests of whole jobs take each device once.
#define TIEPOINT_TEST_ON(backends, Suite)                                          \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(tiepoint::test::backends()), \
                           testing::PrintToStringParamName())
