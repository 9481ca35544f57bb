#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "isa/module.h"
#include "sim/core/files.h"
#include "sim/gpu/simulated_gpu.h"
#include "sim/toolkit/tools.h"
#include "tests/support/support.h"
#include "validation/conformance/suite.h"

namespace warpline::conformance {
namespace {

TEST(Forms, ExpandEveryAlternativeAndCountResults) {
  const auto forms = expand_forms("# note\n[sm_80]\n(add|sub).s32(|.sat) x0, i0, i1\nsetp.lt.f32 q0|q1, f0, f1\n");
  ASSERT_EQ(forms.size(), 5U);
  EXPECT_EQ(forms[3].ptx, "sub.s32.sat x0, i0, i1");
  EXPECT_EQ(forms[3].first_target, 80);
  EXPECT_EQ(forms[3].results, 1);
  EXPECT_EQ(forms[4].results, 2);
}

class Conformance : public ::testing::TestWithParam<int> {
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(Conformance, EveryFormGivesTheBitsOfAnH100) {
  if (!toolkit::find_tool("ptxas") || !toolkit::find_tool("nvdisasm")) GTEST_SKIP() << "needs the CUDA Toolkit";
  const int target = GetParam();
  const auto folder = testing::source_folder() / "validation/conformance";
  const auto forms = expand_forms(read_file(folder / "forms.txt"));
  Record card = read_record(folder / "h100.txt");
  const Code code{isa::parse_listing(toolkit::disassemble(assemble_forms(forms, target), "forms"), "forms")};

  // sm_90 code runs on each of the host's instruction sets that has handlers; the others on the best.
  std::vector<std::int64_t> hosts{hwy::SupportedTargets()};
  if (target == 90) {
    if ((hosts[0] & HWY_AVX3) != 0) hosts.push_back(HWY_AVX2);
    hosts.push_back(HWY_EMU128 | HWY_SCALAR);
  }
  for (const std::int64_t host : hosts) {
    hwy::SetSupportedTargetsForTest(host);
    const auto device = gpu::make_simulated_gpu(Parameters(Settings::load("h100")), {.functional = true});
    const Record simulated = run_forms(*device, code, forms, target);
    EXPECT_GT(simulated.size(), forms.size() / 2);
    for (const auto& [ptx, hash] : simulated)
      EXPECT_EQ(hash, card[ptx]) << ptx << " on " << hwy::TargetName(host & -host);
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Conformance, ::testing::Values(75, 80, 86, 89, 90),
                         [](const auto& info) { return "sm_" + std::to_string(info.param); });

}  // namespace
}  // namespace warpline::conformance
