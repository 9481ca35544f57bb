#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "isa/ordered_queue.h"
#include "isa/progress.h"
#include "isa/warp.h"
#include "tests/isa/kernel_runner.h"

namespace warpline::testing {
namespace {

TEST(GlobalMemory, PacksPhysicalAddressesAndReusesThem) {
  isa::GlobalMemory memory;
  const isa::Allocation first = memory.allocate(100), second = memory.allocate(600, true);
  EXPECT_EQ(first.physical, 0);
  EXPECT_EQ(second.physical, 512);
  EXPECT_EQ(second.address, reinterpret_cast<std::uint64_t>(second.host));
  EXPECT_EQ(memory.allocate(std::uint64_t{4} << 30).physical, 2 << 20);
  EXPECT_EQ(memory.find(first.address + 100), nullptr);
  EXPECT_THROW(memory.bytes(first.address + 96, 8), isa::Fault);
  EXPECT_TRUE(memory.release(first.address));
  EXPECT_FALSE(memory.release(first.address));
  const isa::Allocation again = memory.allocate(100);
  EXPECT_EQ(again.physical, 0);
  EXPECT_NE(again.address, first.address);
}

struct TransferCase {
  std::string load, store, address;  ///< the offset is in R0
  bool per_thread = false;
};

/// Stores, then loads, through every size, space, pattern and mask, against a model of one byte array.
TEST(LoadsAndStores, MatchAByteArrayWhateverThePattern) {
  const TransferCase spaces[] = {
      {"LDG.E", "STG.E", "[R20.64+0x1000]"}, {"LDS", "STS", "[R0+0x10]"},
      {"LDL", "STL", "[R0]", true},          {"LD.E", "ST.E", "[R22]"},
      {"LD.E", "ST.E", "[R24]", true},       {"LDG.E.STRONG.GPU", "STG.E.STRONG.GPU", "[R20+0x1000]"}};
  const std::pair<const char*, unsigned> sizes[] = {{"U8", 1}, {"S8", 1}, {"U16", 2}, {"S16", 2},
                                                    {"32", 4}, {"64", 8}, {"128", 16}};
  std::mt19937 random(2);
  for (const TransferCase& space : spaces) {
    for (const auto& size : sizes) {
      const unsigned bytes = size.second;
      for (int variant = 0; variant < 6; ++variant) {
        const auto offsets =
            by_lane([&](unsigned lane) { return bytes * std::array{3U, lane + 2, lane * 7 % 32}[variant % 3]; });
        const Lanes guard = by_lane([&](unsigned lane) { return variant < 3 || (lane > 0 && random() % 2 == 0); });
        std::vector<Lanes> rows{offsets, guard, {0}, {0}};
        for (int word = 0; word < 4; ++word) {
          const std::uint32_t common = random();
          rows.push_back(by_lane([&](unsigned) { return variant % 3 == 0 && !space.per_thread ? common : random(); }));
        }
        rows.insert(rows.end(), 4, {5});
        const auto out = run_warp(fmt::format(R"(
            LDC.64 R20, c[0][0x210]; IMAD.WIDE.U32 R20, R0, 1, R20; MOV R22, R0; S2R R23, SR_SWINHI
            MOV R24, R0; MOV R25, c[0][0x24]; ISETP.NE.AND P0, PT, R1, RZ, PT; @!PT STL [RZ], RZ
            @P0 {1}.{3} {2}, R4
            @P0 {0}.{3} R8, {2})",
                                              space.load, space.store, space.address, size.first),
                                  rows, 40);
        for (unsigned word = 0; word < 4; ++word) {
          const auto expected = by_lane([&](unsigned lane) -> std::uint32_t {
            if (guard[lane] == 0 || word * 4 >= bytes) return 5;
            const unsigned unused = 32 - 8 * std::min(bytes, 4U), high = rows[4 + word][lane] << unused;
            return size.first[0] == 'S' ? static_cast<std::int32_t>(high) >> unused : high >> unused;
          });
          ASSERT_EQ(out[8 + word], expected)
              << space.load << '.' << size.first << ' ' << space.address << ' ' << variant;
        }
      }
    }
  }
}

TEST(LoadsAndStores, OneGenericAccessReachesThreeSpaces) {
  const auto out = run_warp(R"(
      MOV R4, 11; STS [0x40], R4; MOV R4, 22; STL [0x40], R4
      MOV R4, R200; MOV R5, R201; ISETP.EQ.AND P0, PT, R0, 1, PT; ISETP.EQ.AND P1, PT, R0, 2, PT
      @P0 MOV R4, 0x40; @P0 S2R R5, SR_SWINHI; @P1 MOV R4, 0x40; @P1 MOV R5, c[0][0x24]
      LD.E R1, [R4]; QSPC.E.L P2, RZ, [R4]; SEL R2, RZ, 1, !P2)",
                            {{7, 1, 2}}, 3);
  EXPECT_EQ(out[1], by_lane([](unsigned lane) { return std::array{7, 11, 22}[lane % 3]; }));
  EXPECT_EQ(out[2], by_lane([](unsigned lane) { return lane % 3 == 2; }));
}

TEST(LoadsAndStores, FaultsSayWhoWentWhere) {
  const auto fault = [](isa::Fault::Kind kind, const char* code) {
    return fault_of(kind, [&] { run_warp(code, {lane_numbers()}, 1); });
  };
  EXPECT_EQ(fault(isa::Fault::Kind::IllegalAddress, "STG.E [R200+8], R0"),
            "invalid __global__ write of size 4 bytes\n"
            "  at 0x40 (STG.E [R200+8], R0) in kernel\n"
            "  by thread (30,0,0) in block (0,0,0)\n"
            "  address 0x10000000080 is out of bounds, and is 0 bytes after the nearest allocation at 0x10000000000 of "
            "size 128 bytes");
  EXPECT_THAT(fault(isa::Fault::Kind::Misaligned, "LDG.E.64 R0, [R200]"), ::testing::HasSubstr("thread (1,0,0)"));
  EXPECT_THAT(fault(isa::Fault::Kind::IllegalAddress, "LDS R0, [R0.X4+-4]"), ::testing::HasSubstr("__shared__ read"));
  EXPECT_THAT(fault(isa::Fault::Kind::IllegalAddress, "STL [0x400], R0"), ::testing::HasSubstr("__local__ write"));
  EXPECT_THAT(fault(isa::Fault::Kind::IllegalAddress, "LDC.U8 R0, c[3][R0+0xfff0]"),
              ::testing::HasSubstr("__constant__"));
  EXPECT_THAT(fault(isa::Fault::Kind::IllegalAddress, "REDG.E.ADD [RZ], R0"), ::testing::HasSubstr("atomic"));
}

TEST(Atomics, LanesTakeTurns) {
  struct Case {
    const char* operation;
    std::uint32_t initial;
    Lanes operands;
    std::uint32_t second_lane_sees, last;
  };
  const Case cases[] = {
      {"ADD", 5, {2}, 7, 69},
      {"MIN.S32", 5, {~0U, 3}, ~0U, ~0U},
      {"MAX", 5, {~0U, 3}, ~0U, ~0U},
      {"INC", 9, {4}, 0, 1},
      {"DEC", 0, {4}, 4, 3},
      {"XOR", 1, {6}, 7, 1},
      {"EXCH", 1, lane_numbers(), 0, 31},
      {"ADD.F32.FTZ.RN", 1, {0x3f800000}, 0x3f800000, 0x42000000},
      {"ADD.F16x2.RN", 0, {0x3c000001}, 0x3c000001, 0x50000020},
  };
  for (const Case& c : cases) {
    const auto out = run_warp(
        fmt::format("LDC.64 R4, c[0][0x210]; ATOMG.E.{}.STRONG.GPU PT, R2, [R4], R1; LDG R3, [R4]", c.operation),
        {{c.initial}, c.operands}, 4);
    EXPECT_EQ(out[2][1], c.second_lane_sees) << c.operation;
    EXPECT_EQ(out[3][0], c.last) << c.operation;
  }
}

TEST(Matrices, LoadTransposedEqualsLoadThenTranspose) {
  const auto out =
      run_warp(R"(STS [R0.X4], R1; LOP3.LUT R5, R0, 7, RZ, 0xc0, !PT
                               LDSM.16.M88 R2, [R5.X16]; LDSM.16.MT88 R3, [R5.X16]; MOVM.16.MT88 R4, R2
                               STSM.16.MT88 [R5.X16+0x100], R3; LDS R5, [R0.X4+0x100])",
               {lane_numbers(), by_lane([](unsigned lane) { return (2 * lane + 1) << 16 | 2 * lane; })}, 6);
  EXPECT_EQ(out[2], out[1]);
  EXPECT_EQ(out[3][1], 24 << 16 | 16);
  EXPECT_EQ(out[4], out[3]);
  EXPECT_EQ(out[5], out[1]);
}

TEST(AsynchronousCopies, FillWithZerosWhatTheyDoNotRead) {
  const auto out = run_warp(R"(ISETP.LT.AND P0, PT, R202, 16, PT; STS [R202.X4], R0
                               LDGSTS.E.ZFILL [R202.X4], [R200.64+1], P0; LDGDEPBAR; DEPBAR.LE SB0, 0x0; LDS R1, [R202.X4])",
                            {{0x11223344}}, 2);
  EXPECT_EQ(out[1], by_lane([](unsigned lane) { return lane < 16 ? 0x223344 : 0; }));
}

TEST(AsynchronousCopies, AnMbarrierWaitsForArrivalsAndBytes) {
  const auto out = run_warp(R"(
      UMOV UR4, 0x1fffc0; UMOV UR5, 0x7fff0000; SYNCS.EXCH.64 URZ, [URZ+8], UR4
      MOV R6, 4; SYNCS.ARRIVE.TRANS64 R4, [URZ+8], R6; SYNCS.PHASECHK.TRANS64 P0, [URZ+8], R5; SEL R1, RZ, 1, !P0
      ULDC.64 UR4, c[0][0x210]; UMOV UR8, 0x100; UMOV UR9, 8; UMOV UR6, 8; UBLKCP.S.G [UR8], [UR4], UR6
      SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ+8], R5; SEL R2, RZ, 1, !P0; LDS R3, [R0.X4+0x100])",
                            {lane_numbers()}, 4);
  EXPECT_EQ(out[1], Lanes(32, 0));
  EXPECT_EQ(out[2], Lanes(32, 1));
  EXPECT_EQ(out[3], lane_numbers());
}

/// One warp, stepped as a timing model would step it.
class SteppedWarp : public ::testing::Test {
 protected:
  void start(const std::string& code) {
    runner.emplace("LDC.64 R2, c[0][0x210]; S2R R0, SR_LANEID; IMAD.WIDE R4, R0, 4, R2; " + code);
    runner->memory.allocate(1);
    buffer = runner->buffer(Lanes(64));
    grid.emplace(runner->module, runner->module.module().kernels[0], isa::LaunchShape{{1}, {32}}, runner->parameters);
    block.start(*grid, 0, 0);
    block.queue = &queue;
    warp.start(block, 0, 0);
    step(3);
  }
  void step(int count = 1) {
    while (count-- > 0) warp.step();
  }

  std::optional<KernelRunner> runner;
  std::optional<isa::Grid> grid;
  std::uint64_t buffer = 0;
  isa::OrderedQueue queue;
  isa::Block block;
  isa::Warp warp;
};

TEST_F(SteppedWarp, RecordsWhereItWent) {
  start(
      "ISETP.GE.AND P0, PT, R0, 2, PT; @P0 LDG R1, [R4+8]; LDG R1, [R2]; STS [R0.X8+4], R1; LDC R1, c[3][8]; @!PT LDS "
      "R1, [RZ]");
  const isa::Access& access = warp.access();
  step(2);
  EXPECT_EQ(access.global_lanes, ~3U);
  EXPECT_EQ(access.global_pattern, isa::Pattern::Contiguous);
  EXPECT_EQ(access.physical[0], 512 + 8);
  step();
  EXPECT_EQ(access.global_pattern, isa::Pattern::Uniform);
  step();
  EXPECT_EQ(access.global_lanes, 0);
  EXPECT_EQ(access.offset_pattern, isa::Pattern::Scattered);
  EXPECT_EQ(access.offset[5], 44);
  step();
  EXPECT_EQ(access.offset[0], 3 << 16 | 8);
  step();
  EXPECT_EQ(access.constant_lanes | access.shared_lanes, 0);
}

TEST_F(SteppedWarp, AtomicsWaitForTheirTurnUnlessAPlainAccessNeedsThem) {
  start("ATOMG.E.ADD.STRONG.GPU PT, R6, [R4], R0; LDG R7, [R4+0x80]; LDG R7, [R2+0xc]; STG [R4+0x80], R7");
  warp.set_time(17, 0);
  step(2);
  EXPECT_TRUE(warp.awaits_result());
  EXPECT_EQ(queue.next_cycle(), 17);
  EXPECT_EQ(runner->read(buffer), Lanes(64));
  step(2);
  EXPECT_EQ(runner->read(buffer)[32], 3);
  EXPECT_EQ(runner->read(buffer)[4], 0);
  queue.apply_next();
  EXPECT_TRUE(queue.empty());
  EXPECT_FALSE(warp.awaits_result());
  EXPECT_EQ(runner->read(buffer)[3], 3);
  EXPECT_EQ(runner->read(buffer)[4], 4);
}

TEST_F(SteppedWarp, LookingForDeadlockChangesNothing) {
  start("MOV R1, 9; again: REDG.E.ADD.STRONG.GPU [R2], R1; BRA again");
  const std::array warps{&warp};
  isa::ProgressWatch().check(warps, 1, true);
  EXPECT_EQ(warp.next(), 3);
  EXPECT_EQ(block.queue, &queue);
  EXPECT_EQ(runner->read(buffer), Lanes(64));
}

}  // namespace
}  // namespace warpline::testing
