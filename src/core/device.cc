#include "tiepoint/device.h"

#include <hwy/targets.h>
#include <oneapi/tbb/info.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "core/fail.h"
#include "core/gpu.h"

namespace tiepoint {
namespace {

constexpr std::string_view kBuiltWithoutCuda = "this build of tiepoint has no CUDA kernels";

// A job is sent to the GPU if it would keep the CPU's threads busy for longer than this.
constexpr double kGpuStartSeconds = 0.4;
constexpr double kStartedGpuSeconds = 0.004;

std::string why_unusable(int index) {
  if constexpr (kWithCuda) return why_gpu_is_unusable(index);
  return std::string(kBuiltWithoutCuda);
}

bool repays_gpu(double cpu_seconds) {
  if constexpr (kWithCuda) {
    return cpu_seconds > (gpu_is_started() ? kStartedGpuSeconds : kGpuStartSeconds);
  }
  return false;
}

void check_threads(int threads) {
  if (threads < 0) fail<OptionError>("threads is {}; it must be 0 (all) or more", threads);
}

}  // namespace

Device parse_device(std::string_view text, int threads) {
  check_threads(threads);
  if (text == "auto") return {Device::Kind::automatic, 0, threads};
  if (text == "cpu") return {Device::Kind::cpu, 0, threads};
  if (text == "cuda") return {Device::Kind::cuda, 0, threads};
  if (constexpr std::string_view kPrefix = "cuda:"; text.starts_with(kPrefix)) {
    const std::string_view digits = text.substr(kPrefix.size());
    int index = -1;
    const auto parsed = std::from_chars(digits.begin(), digits.end(), index);
    if (parsed.ptr == digits.end() && index >= 0) return {Device::Kind::cuda, index, threads};
  }
  fail<OptionError>("device is '{}'; it must be auto, cpu, cuda or cuda:N", text);
}

std::string name(const Device& device) {
  if (device.kind == Device::Kind::cuda) return fmt::format("cuda:{}", device.index);
  return device.kind == Device::Kind::cpu ? "cpu" : "auto";
}

Device resolve(Device device, double core_seconds) {
  check_threads(device.threads);
  const int cores = tbb::info::default_concurrency();
  device.threads = device.threads == 0 ? cores : std::min(device.threads, cores);
  if (device.kind == Device::Kind::automatic) {
    const bool gpu =
        repays_gpu(core_seconds / device.threads) && why_unusable(device.index).empty();
    device.kind = gpu ? Device::Kind::cuda : Device::Kind::cpu;
  } else if (device.kind == Device::Kind::cuda) {
    if (const std::string why = why_unusable(device.index); !why.empty()) {
      fail<DeviceError>("device {} cannot be used: {}", name(device), why);
    }
  }
  return device;
}

Device resolve(Device device) { return resolve(device, std::numeric_limits<double>::infinity()); }

Machine describe_machine() {
  Machine machine;
  machine.vector_instructions = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  machine.threads = tbb::info::default_concurrency();
  if constexpr (kWithCuda) {
    list_gpus(machine);
  } else {
    machine.why_no_gpu = kBuiltWithoutCuda;
  }
  return machine;
}

std::string_view version() { return TIEPOINT_VERSION; }

}  // namespace tiepoint
