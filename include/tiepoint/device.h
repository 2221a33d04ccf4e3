// Where the work runs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tiepoint {

struct Device {
  enum class Kind : std::uint8_t { automatic, cpu, cuda };

  // `automatic` takes a GPU when there is one and the job repays its start-up.
  Kind kind = Kind::automatic;
  // Which GPU, as CUDA counts them.
  int index = 0;
  // CPU threads; 0 takes every core that the process may use.
  int threads = 0;
};

// Reads "auto", "cpu", "cuda" or "cuda:N".
Device parse_device(std::string_view text, int threads = 0);
// The inverse of parse_device.
std::string name(const Device& device);

// Replaces `automatic` by a real device and 0 threads by their number, for a job that one CPU core
// would finish in about `core_seconds`. Throws DeviceError, with the reason, for a GPU that is
// asked for and cannot be used.
Device resolve(Device device, double core_seconds);
// The same for a job of unknown length, such as a stream of frames.
Device resolve(Device device);

struct Gpu {
  std::string name;
  int compute_capability = 0;  // 90 for 9.0
  std::uint64_t memory_bytes = 0;
};

struct Machine {
  std::string vector_instructions;  // The set that the CPU kernels use here, such as "AVX2".
  int threads = 0;
  std::vector<Gpu> gpus;
  std::string why_no_gpu;  // Empty when there is one.
};

Machine describe_machine();
std::string_view version();

}  // namespace tiepoint
