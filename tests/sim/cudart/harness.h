#pragma once

#include <gmock/gmock.h>

#include "sim/exec/program.h"
#include "sim/toolkit/tools.h"
#include "tests/support/support.h"

namespace warpline::testing {

/// The fixture of tests that compile and run a CUDA program.
class WithToolkit : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!toolkit::find_tool("nvcc") || !toolkit::find_tool("nvdisasm")) GTEST_SKIP() << "needs nvcc and nvdisasm";
  }

  static std::string source(const std::string& name) { return source_folder() / "tests/sim/cudart/programs" / name; }

  static exec::Execution run(const std::vector<std::string>& words, bool functional,
                             const std::vector<std::string>& nvcc_options = {}, const std::string& config = "h100") {
    return exec::run_program({words, nvcc_options, true}, {.config = config, .options = {.functional = functional}});
  }
};

}  // namespace warpline::testing
