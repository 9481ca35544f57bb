#pragma once

#include <string>

#include "sim/report/page.h"
#include "validation/microbenchmarks/measurements.h"

namespace warpline::validation {

struct Calibration {
  std::string config;  ///< the YAML file's text
  Results results;     ///< `parameters`, each with its evidence and residual, and `unmeasured`
};

/// Makes a GPU config from microbenchmarks alone.
Calibration calibrate(const Measurements& measurements);

report::Page calibration_page(const Measurements& measurements, const Results& results);

}  // namespace warpline::validation
