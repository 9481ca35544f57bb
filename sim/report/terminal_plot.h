#pragma once

#include <string>
#include <vector>

#include "sim/report/page.h"

namespace warpline::report {

/// The lines of a plot drawn in Braille dots, with a symbol for each series.
std::vector<std::string> terminal_plot(const Plot& plot, const Terminal& terminal);

}  // namespace warpline::report
