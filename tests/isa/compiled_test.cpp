#include <gmock/gmock.h>

#include "sim/core/files.h"
#include "sim/toolkit/tools.h"
#include "tests/isa/kernel_runner.h"
#include "tests/support/support.h"

namespace warpline::testing {
namespace {

class CompiledCode : public ::testing::TestWithParam<std::vector<std::string>> {};

TEST_P(CompiledCode, PassesItsOwnChecks) {
  if (!toolkit::find_tool("nvcc") || !toolkit::find_tool("nvdisasm")) GTEST_SKIP() << "needs the CUDA Toolkit";
  std::vector<std::string> options = GetParam();
  options.emplace_back("-cubin");
  const auto cubin = toolkit::nvcc(source_folder() / "tests/isa/features.cu", options);
  KernelRunner runner(toolkit::disassemble(read_file(cubin), "features.cu"));
  ASSERT_EQ(runner.module.module().kernels.size(), 11);
  for (const isa::Kernel& kernel : runner.module.module().kernels) {
    runner.parameters.clear();
    const auto failed = runner.buffer(Lanes(1));
    runner.buffer(Lanes(512));
    runner.parameter(std::array{5, 6});
    if (kernel.name == "asserts") {
      EXPECT_THAT(fault_of(isa::Fault::Kind::Assert, [&] { runner.run(kernel, 2, 64); }),
                  ::testing::EndsWith("block: [0,0,0], thread: [7,0,0] Assertion `threadIdx.x != 7` failed."));
      continue;
    }
    EXPECT_NO_THROW(runner.run(kernel, 2, 64)) << kernel.name;
    EXPECT_EQ(runner.read(failed)[0], 0) << "is the line of features.cu that failed";
  }
  EXPECT_EQ(runner.printed, "0 of 2.0 1099511627776 x\n1 of 2.0 1099511627776 x\n");
}

using NvccOptions = std::vector<std::string>;
INSTANTIATE_TEST_SUITE_P(Builds, CompiledCode,
                         ::testing::Values(NvccOptions{"-arch=sm_75"},
                                           NvccOptions{"-arch=sm_80", "-rdc=true", "-dlink"},
                                           NvccOptions{"-arch=sm_90"}, NvccOptions{"-arch=sm_90", "-G"}),
                         [](const auto& build) {
                           return build.param[0].substr(6) + "_" + std::to_string(build.index);
                         });

}  // namespace
}  // namespace warpline::testing
