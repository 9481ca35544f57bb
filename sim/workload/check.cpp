#include "sim/workload/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace warpline::workload {
namespace {

struct Mismatches {
  size_t first = 0, count = 0;
};

template <class Type>
Mismatches find_mismatches(const Array& actual, const Array& expected, Tolerance tolerance) {
  const ElementType& type = actual.type();
  Mismatches found;
  std::array<Type, 512> got, wanted;
  for (size_t start = 0; start < actual.size(); start += got.size()) {
    const size_t count = std::min(got.size(), actual.size() - start);
    if (std::memcmp(actual.element(start), expected.element(start), count * type.bytes) == 0) continue;
    type.load(actual.element(start), got.data(), count);
    type.load(expected.element(start), wanted.data(), count);
    for (size_t at = 0; at < count; ++at) {
      const double error = std::abs(static_cast<double>(got[at] - wanted[at]));
      const double allowed = tolerance.absolute + tolerance.relative * std::abs(static_cast<double>(wanted[at]));
      if (error <= allowed && std::isfinite(error)) continue;
      if (got[at] == wanted[at] || (std::isnan(got[at]) && std::isnan(wanted[at]))) continue;
      if (found.count++ == 0) found.first = start + at;
    }
  }
  return found;
}

/// With no more digits than its type has.
std::string element_text(const Array& array, size_t index) {
  const ElementType& type = array.type();
  if (type.name == "uint64") return std::to_string(static_cast<std::uint64_t>(std::get<Whole>(array[index])));
  return type.real && type.bytes < 8 ? fmt::format("{}", static_cast<float>(to_real(array[index])))
                                     : to_text(array[index]);
}

}  // namespace

Tolerance tolerance_for(const Array& expected, double relative) {
  constexpr size_t samples = 1021;
  std::vector<double> sizes;
  for (size_t index = 0; index < expected.size(); index += expected.size() / samples | 1) {
    if (const double size = std::abs(to_real(expected[index])); std::isnormal(size)) sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  return {relative, sizes.empty() ? 0 : relative * sizes[(sizes.size() - 1) / 2]};
}

std::optional<std::string> first_mismatch(const std::string& name, const Array& actual, const Array& expected,
                                          Tolerance tolerance) {
  const auto [first, count] = actual.type().real ? find_mismatches<double>(actual, expected, tolerance)
                                                 : find_mismatches<Whole>(actual, expected, tolerance);
  if (count == 0) return std::nullopt;
  const double allowed = tolerance.absolute + tolerance.relative * std::abs(to_real(expected[first]));
  return fmt::format("{}{} is {}, expected {}{}; {} of {} elements {} wrong", name, to_text(actual.position(first)),
                     element_text(actual, first), element_text(expected, first),
                     std::isnormal(allowed) ? fmt::format(" within {:.2g}", allowed) : "", count, actual.size(),
                     count == 1 ? "is" : "are");
}

}  // namespace warpline::workload
