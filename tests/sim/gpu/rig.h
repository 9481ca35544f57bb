#pragma once

#include <string>
#include <vector>

#include "sim/gpu/simulated_gpu.h"

namespace warpline::gpu {

using Assignments = std::vector<std::string>;

Assignments operator+(Assignments first, const Assignments& second);
Parameters config_with(const std::string& name, const Assignments& assignments);
std::string repeated(const std::string& code, int times);
/// An instruction with control bits, in nvdisasm's layout.
std::string encoded(const std::string& instruction, int stall, int write_counter = 7, int wait_mask = 0,
                    bool yields = false);

/// Leaves the thread's index in R0, and in R2:R3 the address of its word of the buffer.
extern const std::string address_own_word;

/// A simulated GPU that runs hand-written kernels, whose one parameter is a zeroed buffer.
class Rig {
 public:
  explicit Rig(const std::string& config = "textbook", const Assignments& assignments = {},
               const Options& options = {});

  /// Queues `code`, followed by an EXIT unless it has control bits.
  void launch(const std::string& code, unsigned threads = 32, unsigned blocks = 1, int stream = 0,
              unsigned shared_bytes = 8192);
  /// The results of this launch alone.
  Results run(const std::string& code, unsigned threads = 32, unsigned blocks = 1);
  std::int64_t cycles(const std::string& code, unsigned threads = 32, unsigned blocks = 1);
  /// The steady cycles that one more copy of `step` adds.
  double cycles_each(const std::string& step, unsigned threads = 32, const std::string& prologue = "", int copies = 32);
  std::vector<std::uint32_t> words(size_t count);

  std::unique_ptr<Device> device;
  DeviceAddress buffer;
};

double in_group(const Results& results, const std::string& group, const std::string& name);

}  // namespace warpline::gpu
