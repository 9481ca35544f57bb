#pragma once

#include <memory>
#include <string>

#include "sim/workload/device.h"

namespace warpline::validation {

/// The physical GPU of this number, through the CUDA driver. Throws InputError if there is no driver or no such GPU.
/// It reads no counters, so `take_results` lists the launches without their cycles. It changes no setting of the card.
std::unique_ptr<Device> open_real_gpu(int ordinal = 0);

/// The CUDA version that the installed driver serves, such as `13.0`.
std::string driver_version();

}  // namespace warpline::validation
