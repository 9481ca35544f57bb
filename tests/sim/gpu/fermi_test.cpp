// The classic latency-hiding figures for a Fermi SM: 48 warps, and two dispatchers that each feed 16 cores.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/sim/gpu/rig.h"

namespace warpline::gpu {
namespace {

const Assignments one_sm{"sm.count=1", "memory.model=plain"};

/// Steady warp instructions a cycle, when `warps` warps repeat `step`.
double fermi_ipc(const Assignments& changes, int warps, const std::string& step, int copies = 24) {
  Rig rig("tesla-s2050", one_sm + changes);
  const auto run = [&](int times) { return rig.run(address_own_word + repeated(step, times), warps * 16, 2); };
  const Results shorter = run(copies), longer = run(3 * copies);
  return (longer.number("warp_instructions") - shorter.number("warp_instructions")) /
         (longer.number("cycles") - shorter.number("cycles"));
}

std::string chains(int count) {
  std::string code;
  for (int chain = 8; chain < 8 + count; ++chain) code += fmt::format("FFMA R{0}, R{0}, R0, R0;\n", chain);
  return code;
}

Assignments ffma_latency(int cycles) { return {fmt::format("sm.pipes.fp32.latency={}", cycles)}; }

TEST(Fermi, EachDispatcherGivesItsWarpsOverTheLatencyUpToOneHalf) {
  for (const int warps : {4, 8, 16, 20, 48}) {
    EXPECT_DOUBLE_EQ(fermi_ipc({}, warps, chains(1)), 2 * std::min(0.5, warps / 2.0 / 18)) << warps;
  }
}

TEST(Fermi, FortyEightCyclesAreHiddenForEachIndependentInstruction) {
  for (const int ilp : {1, 2, 4}) {
    EXPECT_DOUBLE_EQ(fermi_ipc(ffma_latency(48 * ilp), 48, chains(ilp)), 1) << ilp;
    EXPECT_DOUBLE_EQ(fermi_ipc(ffma_latency(50 * ilp), 48, chains(ilp)), 48.0 / 50) << ilp;
  }
}

/// A load that waits for the one before it, and independent arithmetic, `count` instructions in all.
double ipc_with_one_load_in(int count, const std::string& bandwidth) {
  const std::string step = "LDG.E R1, [R2.64];\n" + repeated("FFMA RZ, R0, R0, R0;", count - 1);
  return fermi_ipc({"memory.latency=500", "memory.bandwidth=" + bandwidth}, 48, step, 60);
}

TEST(Fermi, A500CycleLoadNeedsElevenIndependentInstructions) {
  EXPECT_NEAR(ipc_with_one_load_in(10, "inf"), 48 * 10 / 500.0, 0.005);
  EXPECT_NEAR(ipc_with_one_load_in(11, "inf"), 1, 0.005);
}

TEST(Fermi, AtTheCardsBandwidthItNeedsFourteen) {
  const std::string share_of_one_sm = fmt::format("{} GB/s", 148.0 / 14);
  const double cycles_a_load = 128 / (148 / 1.15 / 14);
  EXPECT_NEAR(ipc_with_one_load_in(11, share_of_one_sm), 11 / cycles_a_load, 0.01);
  EXPECT_NEAR(ipc_with_one_load_in(13, share_of_one_sm), 13 / cycles_a_load, 0.01);
  EXPECT_NEAR(ipc_with_one_load_in(14, share_of_one_sm), 1, 0.01);
}

TEST(Fermi, OneWideDispatcherHasTheSamePeakButSharesOutUnevenWork) {
  const Assignments one_wide{"sm.dispatchers.count=1", "sm.dispatchers.lanes=32", "sm.dispatchers.issue_interval=1"};
  EXPECT_DOUBLE_EQ(fermi_ipc(one_wide, 48, chains(1)), 1);

  // Both are bound by the four special-function units, or by issue, when those mix with arithmetic and loads.
  const std::string mix = "LDS R1, [0x400];\nMUFU.RCP R4, R0;\n";
  EXPECT_NEAR(fermi_ipc({}, 48, mix + chains(2)), 0.5, 0.005);
  EXPECT_NEAR(fermi_ipc(one_wide, 48, mix + chains(2)), 0.5, 0.005);

  // Two dispatchers each own half of the warps, so one warp can never use more than 16 cores.
  const auto alone = [](const Assignments& changes) {
    return Rig("tesla-s2050", one_sm + changes).cycles_each(chains(20));
  };
  EXPECT_EQ(alone({}), 40);
  EXPECT_EQ(alone(one_wide), 20);
}

}  // namespace
}  // namespace warpline::gpu
