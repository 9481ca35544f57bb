#pragma once

#include "sim/cli/command.h"
#include "sim/study/experiment.h"

namespace warpline::cli {

/// Lays --config, --set and the machines' options over an experiment.
void apply_arguments(study::Experiment& experiment, const Arguments& arguments);

/// The config's files and the given ones: what an output must not overwrite.
std::vector<std::filesystem::path> files_read(const study::Experiment& experiment,
                                              std::vector<std::filesystem::path> inputs);

}  // namespace warpline::cli
