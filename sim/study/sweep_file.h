#pragma once

#include <optional>

#include "sim/study/dimension.h"
#include "sim/study/experiment.h"

namespace warpline::study {

/// What a sweep is made from, before the command line has had its say.
struct SweepPlan {
  Experiment base;
  bool has_config = false;
  std::vector<Dimension> dimensions;
  std::optional<Node> timeout;
  std::filesystem::path file;  ///< where it was read from, if anywhere
};

/// Reads a `kind: sweep` file.
SweepPlan load_sweep_file(const std::filesystem::path& file);

}  // namespace warpline::study
