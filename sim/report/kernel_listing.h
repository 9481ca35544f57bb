#pragma once

#include "sim/report/page.h"

namespace warpline::report {

/// A kernel's `instructions` under their source lines, each with its share of the kernel's issue slots. Code without
/// line information gives the instructions alone. Sources are looked for from `folder`.
Listing kernel_listing(const Results& kernel, const std::filesystem::path& folder);

}  // namespace warpline::report
