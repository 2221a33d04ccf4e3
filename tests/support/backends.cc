#include "support/backends.h"

#include <hwy/targets.h>

#include <cstdlib>

namespace tiepoint::test {
namespace {

std::vector<Backend> with_gpu(std::vector<Backend> backends) {
  if (std::getenv("TIEPOINT_REQUIRE_CUDA") != nullptr || !describe_machine().gpus.empty()) {
    backends.push_back({"cuda", {Device::Kind::cuda}});
  }
  return backends;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Backend& backend) { return out << backend.name; }

std::vector<Backend> all_backends() {
  std::vector<Backend> backends;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    backends.push_back({hwy::TargetName(target), {Device::Kind::cpu}, target});
  }
  return with_gpu(backends);
}

std::vector<Backend> all_devices() { return with_gpu({{"cpu", {Device::Kind::cpu}}}); }

void BackendTest::SetUp() {
  hwy::SetSupportedTargetsForTest(GetParam().vector_target);
  context_ = Context::create(device());
}

void BackendTest::TearDown() { hwy::SetSupportedTargetsForTest(0); }

}  // namespace tiepoint::test
