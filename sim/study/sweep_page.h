#pragma once

#include "sim/report/page.h"
#include "sim/study/findings.h"

namespace warpline::study {

/// A table, curves and any knees. The full page plots every headline statistic, and adds a heat map for two keys.
report::Page sweep_page(const Findings& findings, const report::Record& record, report::Detail detail);

}  // namespace warpline::study
