#pragma once

#include <string>
#include <vector>

#include "sim/workload/scope.h"
#include "sim/workload/term.h"

namespace warpline::workload {

/// An index of the buffer that an expression fills.
struct Variable {
  std::string name;
  TermPtr term;
};

/// The buffer that an expression fills, if it fills one.
struct Target {
  const Array* array = nullptr;
  std::vector<Variable> indices;
  TermPtr element;  ///< the position, counted through the whole buffer
};

/// Resolves names and types, and computes at once whatever is constant. Refuses what is wrong at `written`.
TermPtr compile(const Syntax& syntax, const Node& written, const Scope& scope, const Target& target = {});

}  // namespace warpline::workload
