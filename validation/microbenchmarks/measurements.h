#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "validation/microbenchmarks/catalogue.h"

namespace warpline::validation {

struct Figure {
  double median, least, greatest;
};

/// What the microbenchmarks found on one card: all that joins measuring to fitting.
struct Measurements {
  DeviceProperties card;
  std::string driver, toolkit, method;
  std::map<std::string, Figure> figures;  ///< by a microbenchmark's name and label

  /// Summarises `runs`, each of which is what `benchmark.measure` gave.
  void add(const Microbenchmark& benchmark, const std::vector<std::vector<double>>& runs);
};

/// Calls `visit(key, field)` for each number of the card in a results file.
template <class Properties, class Visit>
void visit_card(Properties& card, Visit visit) {
  visit("compute_capability", card.compute_capability);
  visit("sms", card.sms);
  visit("clock_hz", card.clock_hz);
  visit("max_warps_per_sm", card.max_warps_per_sm);
  visit("max_blocks_per_sm", card.max_blocks_per_sm);
  visit("max_threads_per_block", card.max_threads_per_block);
  visit("registers_per_sm", card.registers_per_sm);
  visit("shared_per_sm", card.shared_per_sm);
  visit("max_shared_per_block", card.max_shared_per_block);
  visit("reserved_shared_per_block", card.reserved_shared_per_block);
  visit("l2_bytes", card.l2_bytes);
  visit("memory_bytes", card.memory_bytes);
  visit("memory_bytes_per_second", card.memory_bytes_per_second);
  visit("memory_bus_bits", card.memory_bus_bits);
  visit("copy_engines", card.copy_engines);
}

std::string to_yaml(const Measurements& measurements);

/// Writes the kernels' source into `folder`, and gives its path.
std::filesystem::path write_kernel_source(const std::filesystem::path& folder);

}  // namespace warpline::validation
