#pragma once

#include "sim/report/page.h"

namespace warpline::report {

/// What differs between two results: the parameters, the figures, and for GPUs where the cycles went.
Page comparison_page(const Record& before, const Record& after, Detail detail);

/// Whether every statistic of the two is the same, down to the last list.
bool same_results(const Results& a, const Results& b);

}  // namespace warpline::report
