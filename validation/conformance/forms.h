#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::conformance {

/// A few PTX statements that make ptxas emit one instruction form.
struct Form {
  std::string ptx;
  int first_target = 0;  ///< 80 for sm_80
  int results = 0;       ///< how many registers it stores, each in eight bytes a thread
};

/// Each thread may use this much at `global` and at `shared`.
inline constexpr int scratch_bytes = 16;
inline constexpr int most_results = 16;

/// The forms that the text of forms.txt stands for.
std::vector<Form> expand_forms(std::string_view text);

/// The kernel of the form at `index`. Its parameters are the addresses of the operands, the results and the scratch.
std::string kernel_name(std::size_t index);

/// A PTX module with a kernel for each form that `target` has.
std::string ptx_module(std::span<const Form> forms, int target);

}  // namespace warpline::conformance
