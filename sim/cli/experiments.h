#pragma once

#include "sim/cli/command.h"
#include "sim/study/experiment.h"

namespace warpline::cli {

/// Lays --config, --set and the machines' options over an experiment.
void apply_arguments(study::Experiment& experiment, const Arguments& arguments);

}  // namespace warpline::cli
