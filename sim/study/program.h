#pragma once

#include "sim/study/machine.h"

namespace warpline::study {

/// Machine::prepare for a whole CUDA program, which runs under `warpline exec` with its output dropped.
Prepared prepare_program(const Machine& machine, const Parameters& config, const Request& request,
                         const std::vector<std::string>& program);

}  // namespace warpline::study
