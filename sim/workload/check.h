#pragma once

#include <optional>
#include <string>

#include "sim/workload/array.h"

namespace warpline::workload {

/// An element passes if its error is at most `absolute + relative * |expected|`.
struct Tolerance {
  double relative = 0, absolute = 0;
};

/// `relative`, and as much again of a typical element's size, since terms that cancel leave their rounding behind.
Tolerance tolerance_for(const Array& expected, double relative);

/// Describes the first wrong element, if there is one. NaN matches NaN.
std::optional<std::string> first_mismatch(const std::string& name, const Array& actual, const Array& expected,
                                          Tolerance tolerance);

}  // namespace warpline::workload
