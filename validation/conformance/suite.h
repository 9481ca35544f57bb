#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "sim/workload/device.h"
#include "validation/conformance/forms.h"

namespace warpline::conformance {

/// A hash of all the results of each form, by its PTX.
using Record = std::map<std::string, std::uint32_t>;

/// The cubin with the forms that `target` has.
std::string assemble_forms(std::span<const Form> forms, int target);

/// Runs the forms that `target` has on a real or simulated GPU. `code` holds their kernels.
Record run_forms(Device& device, const Code& code, std::span<const Form> forms, int target);

std::string format_record(const Record& record, const std::string& device);
Record read_record(const std::filesystem::path& file);

}  // namespace warpline::conformance
