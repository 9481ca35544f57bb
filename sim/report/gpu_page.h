#pragma once

#include "sim/report/page.h"

namespace warpline::report {

/// What a GPU did and why, from Device::take_results(), timed or functional. The full page goes kernel by kernel, down
/// to source lines and instructions.
Page gpu_page(const Record& record, Detail detail);

}  // namespace warpline::report
