#include "sim/workload/kernel_workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <limits>

#include "sim/core/bundled.h"

namespace warpline::workload {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::string_view parameter_prefix = "workload.";

bool spells_infinity(const std::string& text) { return boost::iequals(text, "inf") || boost::iequals(text, ".inf"); }

bool looks_numeric(const std::string& text) {
  return spells_infinity(text) || text.find_first_of("0123456789") == text.find_first_not_of("+-.");
}

double read_limit(const Node* limit, Unit unit, double fallback) {
  if (!limit) return fallback;
  return spells_infinity(limit->text()) ? infinity : limit->quantity(unit, {-infinity, infinity});
}

/// A parameter takes whole numbers unless its default has a decimal point.
void read_number(Parameter& parameter, const Node& declaration, const Node& fallback, const Node& chosen) {
  const auto option = [&](const char* key) { return declaration.is_map() ? declaration.find(key) : nullptr; };
  if (const Node* unit = option("unit")) parameter.unit = unit->choice({"none", "bytes"}) ? Unit::Bytes : Unit::None;
  constexpr double exact = 0x1p53;
  const Range range{read_limit(option("min"), parameter.unit, -exact),
                    read_limit(option("max"), parameter.unit, exact)};
  const bool whole = spells_infinity(fallback.text()) || fallback.text().find('.') == std::string::npos;
  const auto limit = [&](double value) { return std::isinf(value) ? "inf" : format_quantity(value, parameter.unit); };
  parameter.allowed = option("min") || option("max") ? fmt::format("{} to {}", limit(range.min), limit(range.max))
                      : whole                        ? "a whole number"
                                                     : "a number";

  if (spells_infinity(chosen.text()) && (std::isinf(range.max) || spells_infinity(fallback.text()))) {
    parameter.value = infinity;
    parameter.text = "inf";
  } else if (whole) {
    parameter.value = chosen.integer(range, parameter.unit);
  } else {
    parameter.value = chosen.quantity(parameter.unit, range);
  }
}

void read_choice(Parameter& parameter, const Node& choices, const Node& chosen) {
  std::vector<std::string> names;
  for (const Node& choice : choices.items()) {
    parameter.allowed += (names.empty() ? "" : ", ") + choice.text();
    names.push_back(choice.text());
  }
  parameter.text = names[chosen.choice(names)];
  parameter.value = parameter.text;
}

/// `NAME: DEFAULT`, or `NAME: {default: ..., ...}`.
Parameter read_parameter(const Node& declaration, const std::vector<Node>& overrides) {
  if (declaration.is_map()) declaration.allow_only({"default", "min", "max", "choices", "unit", "description"});
  const Node& fallback = declaration.is_map() ? declaration.at("default") : declaration;
  Parameter parameter{.key = std::string(parameter_prefix) + declaration.key, .origin = "default"};
  const Node* chosen = &fallback;
  for (const Node& assignment : overrides) {
    if (assignment.path != parameter.key) continue;
    chosen = &assignment;
    parameter.origin = "set";
  }
  parameter.text = chosen->text();
  parameter.where = chosen->where;
  if (const Node* about = declaration.is_map() ? declaration.find("description") : nullptr) {
    parameter.description = about->text();
  }

  const Node* choices = declaration.is_map() ? declaration.find("choices") : nullptr;
  if (!fallback.text().empty() && looks_numeric(fallback.text())) {
    read_number(parameter, declaration, fallback, *chosen);
  } else {
    parameter.value = parameter.text;
    parameter.allowed = choices ? "" : "text";
  }
  if (choices) read_choice(parameter, *choices, *chosen);
  return parameter;
}

}  // namespace

KernelWorkload load_kernel_workload(const std::string& name_or_path, const std::vector<Node>& overrides) {
  KernelWorkload workload{.file = locate(Bundle::Workloads, name_or_path)};
  workload.name = workload.file.stem();
  workload.document = load_yaml(workload.file);
  const Node& document = workload.document;
  document.at("kind").choice({"kernel"});
  if (const Node* description = document.find("description")) workload.description = description->text();

  std::vector<std::string> keys;
  if (const Node* declarations = document.find("parameters")) {
    for (const Node& declaration : declarations->entries()) {
      keys.push_back(workload.parameters.emplace_back(read_parameter(declaration, overrides)).key);
    }
  }
  for (const Node& assignment : overrides) {
    if (std::ranges::find(keys, assignment.path) != keys.end()) continue;
    assignment.refuse(fmt::format("{} has no such parameter; {}", workload.name, suggestion(assignment.path, keys)));
  }
  return workload;
}

std::vector<std::filesystem::path> input_files(const KernelWorkload& workload) { return {workload.file}; }

Results run(const KernelWorkload& workload, Device&, const RunOptions&) {
  workload.document.refuse("this build cannot load kernels");
}

}  // namespace warpline::workload
