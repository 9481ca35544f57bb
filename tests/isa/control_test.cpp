#include <gmock/gmock.h>

#include "tests/isa/kernel_runner.h"

namespace warpline::testing {
namespace {

using isa::Fault;

/// Leaves the buffer's address in R2, the thread in R0 and the block in R1.
const std::string prologue = ".shared 256\nLDC.64 R2, c[0][0x210]\nS2R R0, SR_TID.X\nS2R R1, SR_CTAID.X\n";

Lanes run_on_buffer(const std::string& code, size_t words, std::uint32_t blocks, std::uint32_t threads,
                    int resident = 8) {
  KernelRunner runner(prologue + code);
  const auto buffer = runner.buffer(Lanes(words));
  runner.run(blocks, threads, resident);
  return runner.read(buffer);
}

TEST(Divergence, LoopsOfDifferentLengthsMeetAtTheirBarrier) {
  const auto out = run_warp(R"(
          BSSY B0, done
    loop: IADD3 R1, R1, 2, RZ; IADD3 R0, R0, -1, RZ; ISETP.GT.AND P0, PT, R0, RZ, PT
          @P0 BRA loop
          BSYNC B0
    done: VOTE.ANY R2, PT, PT)",
                            {{1, 5, 3, 9}, {0}}, 3);
  EXPECT_EQ(out[1], by_lane([](unsigned lane) { return std::array{2, 10, 6, 18}[lane % 4]; }));
  EXPECT_EQ(out[2], Lanes(32, ~0U));
}

TEST(Divergence, BreakAndExitLeaveABarrier) {
  const auto out = run_warp(R"(
           ISETP.LT.AND P0, PT, R0, 8, PT; ISETP.GE.AND P1, PT, R0, 24, PT
           BSSY B1, outer; BSSY B0, inner
           @P0 BREAK B0
           @P0 BRA skip
           @P1 BRA gone
           BSYNC B0
    inner: VOTE.ANY R1, PT, PT
    skip:  BSYNC B1
    outer: VOTE.ANY R2, PT, PT
           BRA end
    gone:  EXIT
    end:)",
                            {lane_numbers(), {0}}, 3);
  EXPECT_EQ(out[1][8], 0x00ffff00);
  EXPECT_EQ(out[2][0], 0x00ffffff);
}

TEST(Divergence, JumpTablesAndRecursion) {
  // Sums 1 to n by recursion, saving the convergence barrier as compilers do.
  const auto out = run_warp(R"(
           LDC R10, c[0][0x28]; MOV R21, RZ; LEPC R20, back; BSSY B0, back
           CALL.REL.NOINC sum
    back:  BSYNC B0
           ISETP.LT.AND P0, PT, R202, 3, PT; SEL R4, RZ, 0x20, P0; MOV R5, RZ; BSSY B0, end
           BRX R4 0x0
           MOV R2, 100; BRA end
           MOV R2, 200; BRA end
    sum:   IADD3 R10, R10, -16, RZ; STL.64 [R10], R20; BMOV.32.CLEAR R11, B6; STL [R10+8], R11
           ISETP.EQ.AND P0, PT, R0, RZ, PT; BSSY B6, leave
           @P0 BRA leave
           IADD3 R1, R1, R0, RZ; IADD3 R0, R0, -1, RZ; LEPC R20, leave
           CALL.REL.NOINC sum
    leave: BSYNC B6
           LDL.64 R20, [R10]; LDL R11, [R10+8]; BMOV.32 B6, R11; IADD3 R10, R10, 16, RZ
           RET.ABS.NODEC R20 0x0
    end:   BSYNC B0; VOTE.ANY R3, PT, PT)",
                            {lane_numbers(), {0}}, 4);
  EXPECT_EQ(out[1], by_lane([](unsigned n) { return n * (n + 1) / 2; }));
  EXPECT_EQ(out[2], by_lane([](unsigned lane) { return lane < 3 ? 100 : 200; }));
  EXPECT_EQ(out[3], Lanes(32, ~0U));
}

TEST(Divergence, ACollectiveJoinsLanesFromDifferentPlaces) {
  const auto out = run_warp(R"(
          LOP3.LUT P0, RZ, R0, 1, RZ, 0xc0, !PT
          @P0 BRA odd
          BRA.CONV ~URZ, end
          WARPSYNC.COLLECTIVE.ALL even_done; SHFL.BFLY PT, R1, R0, 1, 31; ENDCOLLECTIVE
    even_done: MOV R2, 2; BRA end
    odd:  WARPSYNC.COLLECTIVE.ALL odd_done; SHFL.BFLY PT, R1, R0, 1, 31; ENDCOLLECTIVE
    odd_done: MOV R2, 3
    end:)",
                            {lane_numbers()}, 3);
  EXPECT_EQ(out[1], by_lane([](unsigned lane) { return lane ^ 1; }));
  EXPECT_EQ(out[2], by_lane([](unsigned lane) { return 2 + lane % 2; }));
}

TEST(Divergence, AnExclusiveSyncRunsEachGroupAlone) {
  const auto out =
      run_warp("WARPSYNC.EXCLUSIVE R1; REDUX.SUM UR4, R0; MOV R0, UR4", {lane_numbers(), {0x55555555, 0xaaaaaaaa}}, 1);
  EXPECT_EQ(out[0], by_lane([](unsigned lane) { return lane % 2 == 0 ? 240 : 256; }));
}

TEST(Collectives, Shuffles) {
  const auto out = run_warp(R"(SHFL.IDX PT, R1, R0, 3, 0x181f; SHFL.UP P0, R2, R0, 2, 0x1000; SEL R3, RZ, 1, !P0
                               SHFL.DOWN PT, R0, R0, 5, 0x1f)",
                            {lane_numbers()}, 4);
  EXPECT_EQ(out[0], by_lane([](unsigned lane) { return lane < 27 ? lane + 5 : lane; }));
  EXPECT_EQ(out[1], by_lane([](unsigned lane) { return lane / 8 * 8 + 3; }));
  EXPECT_EQ(out[2], by_lane([](unsigned lane) { return lane % 16 >= 2 ? lane - 2 : lane; }));
  EXPECT_EQ(out[3], by_lane([](unsigned lane) { return lane % 16 >= 2; }));
}

TEST(Collectives, MatchesReductionsAndElections) {
  const auto out = run_warp(R"(MATCH.ANY R1, R0; MATCH.ALL P0, R2, R0; REDUX.MIN.S32 UR4, R0; MOV R3, UR4
                               ISETP.EQ.AND P1, PT, R0, 9, PT; @P1 ELECT P2, UR5, PT; SEL R4, RZ, UR5, !P2)",
                            {{7, ~0U, 7, 9}}, 5);
  EXPECT_EQ(out[1], by_lane([](unsigned lane) { return std::array{5U, 2U, 5U, 8U}[lane % 4] * 0x11111111; }));
  EXPECT_EQ(out[2], Lanes(32, 0));
  EXPECT_EQ(out[3], Lanes(32, ~0U));
  EXPECT_EQ(out[4], by_lane([](unsigned lane) { return lane == 3 ? 3 : 0; }));
}

TEST(Barriers, CountVotesWithoutThreadsThatExited) {
  EXPECT_EQ(run_on_buffer(R"(ISETP.GE.AND P0, PT, R0, 70, PT; @P0 EXIT
                             ISETP.GE.AND P0, PT, R0, 20, PT; BAR.RED.POPC 1, P0; B2R.RESULT R4; STG [R2], R4; EXIT)",
                          1, 1, 128),
            Lanes{50});
}

TEST(Barriers, AProducerArrivesAndAConsumerWaits) {
  EXPECT_EQ(run_on_buffer(R"(ISETP.GE.AND P0, PT, R0, 32, PT; @P0 BRA produce
                             BAR.SYNC 3, 64; LDS R4, [RZ]; STG [R2], R4; EXIT
                    produce: MOV R4, 9; STS [RZ], R4; BAR.ARV 3, 64; EXIT)",
                          1, 1, 64),
            Lanes{9});
}

TEST(Progress, LanesOfOneWarpShareASpinLock) {
  EXPECT_EQ(run_on_buffer(R"(MOV R4, 0; MOV R5, 1; BSSY B0, held
                       spin: YIELD; ATOMG.E.CAS.STRONG.GPU PT, R6, [R2], R4, R5; ISETP.NE.AND P0, PT, R6, RZ, PT
                             @P0 BRA spin
                             BSYNC B0
                       held: LDG R6, [R2+4]; IADD3 R6, R6, 1, RZ; STG [R2+4], R6
                             ATOMG.E.EXCH.STRONG.GPU PT, RZ, [R2], RZ; EXIT)",
                          2, 3, 96),
            (Lanes{0, 288}));
}

/// Thread 0 of each block waits, counting its turns, until all blocks have arrived; the others wait for it.
const std::string grid_barrier = R"(
        ISETP.NE.AND P0, PT, R0, RZ, PT; @P0 BRA wait
        MOV R4, 1; REDG.E.ADD.STRONG.GPU [R2], R4
  spin: YIELD; IADD3 R7, R7, 1, RZ; LDG.E.STRONG.GPU R4, [R2]; ISETP.LT.AND P0, PT, R4, c[0][0xc], PT
        @P0 BRA spin
  wait: WARPSYNC.ALL; BAR.SYNC 0; EXIT)";

TEST(Progress, BlocksThatFitFinishWaitingForEachOther) {
  EXPECT_EQ(run_on_buffer(grid_barrier, 1, 4, 64, 4), Lanes{4});
}

TEST(Progress, BlocksThatDoNotFitAreExplained) {
  EXPECT_THAT(fault_of(Fault::Kind::Deadlock, [] { run_on_buffer(grid_barrier, 1, 6, 64, 4); }),
              ::testing::AllOf(::testing::HasSubstr("4 warps spin at 0x90 (LDG.E.STRONG.GPU R4, [R2])"),
                               ::testing::HasSubstr("2 more blocks cannot start")));
}

TEST(Progress, ALongSpinThatEndsGoesOn) {
  EXPECT_EQ(run_on_buffer(R"(MOV R7, 0
                       spin: IADD3 R7, R7, 1, RZ; ISETP.LT.AND P0, PT, R7, 1500000, PT; @P0 BRA spin
                             STG [R2], R7; EXIT)",
                          1, 1, 1),
            Lanes{1500000});
  EXPECT_EQ(run_on_buffer(R"(spin: CS2R.32 R7, SR_CLOCKLO; SHF.R.U32.HI R7, RZ, 21, R7; ISETP.EQ.AND P0, PT, R7, 0, PT
                                   @P0 BRA spin; STG [R2], R7; EXIT)",
                          1, 1, 1),
            Lanes{1});
}

TEST(Progress, ATimeoutEndsASpinAndABackOffDoesNot) {
  const std::string poll = R"(spin: LDG.STRONG.GPU R4, [R2]; ISETP.NE.AND P0, PT, R4, 0, PT; @P0 EXIT
                                    CS2R R6, SR_GLOBALTIMERLO; ISETP.LT.U32.AND P0, PT, R6, 1000000, PT; @P0 BRA spin
                                    )";
  EXPECT_EQ(run_on_buffer(poll + "MOV R4, 1; STG [R2], R4; EXIT", 1, 1, 1), Lanes{1});
  EXPECT_THAT(fault_of(Fault::Kind::Deadlock, [&] { run_on_buffer(poll + "NANOSLEEP 100; BRA spin", 1, 1, 1); }),
              ::testing::HasSubstr("1 warp spins"));
}

TEST(Progress, AVoteThatWillChangeEndsASpin) {
  // Only the second warp counts, so the first sees the end through the reduction alone.
  EXPECT_EQ(run_on_buffer(R"(MOV R7, 0; SHF.R.U32.HI R6, RZ, 5, R0
                       spin: IADD3 R7, R7, R6, RZ; ISETP.GE.AND P0, PT, R7, 100000, PT; BAR.RED.OR 0, P0
                             B2R.RESULT RZ, P1; @!P1 BRA spin
                             MOV R4, 1; STG [R2], R4; EXIT)",
                          1, 1, 64),
            Lanes{1});
}

TEST(Progress, PollingThatMayNeverEndIsNoted) {
  ::testing::internal::CaptureStderr();
  run_on_buffer(R"(MOV R5, 1
             spin: REDG.E.ADD.STRONG.GPU [R2], R5; LDG.E.STRONG.GPU R4, [R2]
                   ISETP.LT.AND P0, PT, R4, 1500000, PT; @P0 BRA spin; EXIT)",
                1, 2, 1, 1);
  EXPECT_THAT(
      ::testing::internal::GetCapturedStderr(),
      ::testing::AllOf(::testing::HasSubstr("may never end"), ::testing::HasSubstr("1 more block cannot start")));
}

TEST(Progress, DeadlocksAreExplained) {
  const std::pair<const char*, const char*> cases[] = {
      {"BAR.SYNC 2, 96; EXIT", "warps 0, 1 at 0x30 (BAR.SYNC 2, 96) in kernel: barrier 2 has 2 of the 3 warps"},
      {"forever: BRA forever", "2 warps spin at 0x30"},
      {"poll: BAR.SYNC 0; LDG.STRONG.GPU R4, [R2]; STS [RZ], R4; ISETP.EQ.AND P0, PT, R4, 0, PT; @P0 BRA poll", "spin"},
      {"ISETP.EQ.AND P0, PT, R0, 0, PT; @P0 BRA other; BAR.SYNC 0; other: WARPSYNC.ALL; EXIT", "within a warp"},
  };
  for (const auto& [code, message] : cases) {
    EXPECT_THAT(fault_of(Fault::Kind::Deadlock, [code = code] { run_on_buffer(code, 1, 1, 64); }),
                ::testing::HasSubstr(message));
  }
}

TEST(Warps, StartWithZerosInCodeTypedByHand) {
  EXPECT_EQ(run_on_buffer("IADD3 R9, R9, 1, RZ; STG [R2], R9; EXIT", 1, 5, 32), Lanes{1});
}

TEST(Faults, NameTheirKind) {
  const std::pair<const char*, Fault::Kind> cases[] = {
      {"BPT.TRAP 0x1", Fault::Kind::Trap},
      {"NOP", Fault::Kind::InvalidProgramCounter},
      {"CALL.ABS.NOINC R2", Fault::Kind::InvalidProgramCounter},
      {"BAR.SYNC 0, 33", Fault::Kind::IllegalInstruction},
      {"LDC R1, c[0][0x28]; deeper: IADD3 R1, R1, -8, RZ; STL [R1], R0; BRA deeper", Fault::Kind::StackOverflow},
  };
  for (const auto& [code, kind] : cases) {
    EXPECT_THAT(fault_of(kind, [code = code] { run_on_buffer(code, 1, 1, 1); }),
                ::testing::HasSubstr("by thread (0,0,0)"));
  }
}

TEST(SystemCalls, PrintfFormatsEachThreadsArguments) {
  KernelRunner runner(R"(LDC.64 R4, c[0][0x210]; LDC.64 R6, c[0][0x218]; CALL.ABS.NOINC `(vprintf); EXIT)");
  const std::string format = "%+4d|%*x|%lld|%.2f|%.3s|100%%|%y\n";
  const auto text = runner.buffer(std::vector<char>(format.c_str(), format.c_str() + format.size() + 1));
  runner.buffer(std::vector<std::uint64_t>{7 | 3ULL << 32, 0xab, ~0ULL << 40, std::bit_cast<std::uint64_t>(2.5), text});
  runner.run(1, 2);
  const std::string line = "  +7| ab|-1099511627776|2.50|%+4|100%|%y\n";
  EXPECT_EQ(runner.printed, line + line);
}

TEST(SystemCalls, MallocGivesDistinctMemoryAndFreeChecksIt) {
  const std::string allocate = ".type malloc,@function\nMOV R4, 24; MOV R5, 0; CALL.ABS.NOINC `(malloc)\n";
  const auto out = run_warp(allocate + "ST.E [R4], R0; LD.E R1, [R4]; CALL.ABS.NOINC `(free)", {lane_numbers()}, 2);
  EXPECT_EQ(out[1], lane_numbers());
  EXPECT_THAT(fault_of(Fault::Kind::IllegalAddress,
                       [&] { run_warp(allocate + "CALL.ABS.NOINC `(free); CALL.ABS.NOINC `(free)", {}, 1); }),
              ::testing::HasSubstr("invalid free"));
}

}  // namespace
}  // namespace warpline::testing
