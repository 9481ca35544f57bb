#pragma once

#include "sim/report/page.h"

namespace warpline::datapath {

// All are made from what `summarise` gave, so a stored result can be shown again.

/// The stages from top to bottom, with their FIFOs, converters and skip paths.
report::Picture datapath_picture(const Results& results);
/// A row a stage, with time running to the right and a colour or digit for each frame.
report::Picture space_time_diagram(const Results& results);
report::Page page(const report::Record& record, report::Detail detail);

}  // namespace warpline::datapath
