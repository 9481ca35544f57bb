#include <gtest/gtest.h>

#include "tests/isa/kernel_runner.h"
#include "tests/support/support.h"

namespace warpline::testing {
namespace {

TEST(Listing, RunsAKernelTypedByHand) {
  KernelRunner runner(
      "\xEF\xBB\xBF.kernel fill  // every thread stores seven\r\n"
      "  ldc.64 r2, c[0x0][0x210]; mov r0, 7\r\n"
      "  bra Done  # past the trap\r\n"
      "  bpt.trap\r\n"
      "done: stg.e [r2.64+4], r0 ;\r\n"
      "  exit\r\n");
  const auto out = runner.buffer(Lanes(2));
  const isa::FunctionalCounts counts = runner.run(2, 40);
  EXPECT_EQ(runner.read(out), (Lanes{0, 7}));
  EXPECT_EQ(counts.warp_instructions, 4 * 5);
  EXPECT_EQ(counts.thread_instructions, 80 * 5);
  const isa::Kernel& kernel = *runner.module.module().find_kernel("fill");
  EXPECT_EQ(kernel.registers, 4);
  EXPECT_FALSE(kernel.has_control_bits);
}

}  // namespace
}  // namespace warpline::testing
