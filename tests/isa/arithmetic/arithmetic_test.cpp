// What the conformance suite cannot reach: forms that ptxas seldom emits, and refusals. These need no toolkit.

#include <gtest/gtest.h>

#include <bit>

#include "isa/arithmetic/formats.h"
#include "tests/isa/kernel_runner.h"
#include "tests/support/support.h"

namespace warpline::isa {
namespace {

/// R0 of lane 0, after code whose R0, R1... start with these values.
std::uint32_t first_result(const std::string& code, const std::vector<std::uint32_t>& values = {}) {
  std::vector<testing::Lanes> inputs;
  inputs.reserve(values.size());
  for (const std::uint32_t value : values) inputs.push_back({value});
  return testing::run_warp(code, inputs, 1)[0][0];
}

std::uint32_t float_bits(float value) { return std::bit_cast<std::uint32_t>(value); }

TEST(Arithmetic, OnlyGuardedLanesChange) {
  for (const std::string line :
       {"IADD3 R0, R0, 2, RZ", "IMAD.WIDE R0, R0, 1, R2", "LEA R0, R1, R0, 1", "FADD R0, R0, R2", "DADD R0, R2, R0",
        "I2F.U64 R0, R2", "MUFU.EX2 R0, R2", "HADD2 R0, R0, R2"}) {
    const auto lanes = testing::run_warp("ISETP.NE.AND P0, PT, R1, RZ, PT\n@P0 " + line, {{5}, {0, 1}, {2}, {0}}, 1)[0];
    EXPECT_EQ(lanes[30], 5U) << line;
    EXPECT_NE(lanes[31], 5U) << line;
  }
}

TEST(Arithmetic, AResultMayOverlapItsSources) {
  EXPECT_EQ(first_result("IMAD.WIDE.U32 R0, R1, R0, R0\nMOV R0, R1", {0x8000'0000, 6}), 9U);
  EXPECT_EQ(first_result("F2F.F64.F32 R0, R1\nF2F.F32.F64 R0, R0", {0, float_bits(1.25F)}), float_bits(1.25F));
}

TEST(Arithmetic, UniformTwinsCarry) {
  EXPECT_EQ(first_result("UMOV UR4, 0xffffffff\nUIADD3 UR4, UP0, UR4, 0x1, URZ\n"
                         "UIADD3.X UR5, UR4, 0x7, URZ, UP0, !UPT\nMOV R0, UR5"),
            8U);
}

TEST(Arithmetic, PredicatesMoveToAByteAndBack) {
  EXPECT_EQ(first_result("R2P PR, R0.B1, 0x7e\nP2R.B2 R0, PR, R1, 0x3e", {0x5500, 0xffff'ffff}), 0xffd5'ffffU);
  EXPECT_EQ(first_result("UMOV UR4, 0x5\nUR2UP UPR, UR4, 0x7\nUP2UR UR5, UPR, URZ, 0x6\nMOV R0, UR5"), 4U);
}

TEST(Arithmetic, ScaledProductsDoNotOverflowOnTheWay) {
  EXPECT_EQ(first_result("FMUL.D2 R0, R0, R1", {float_bits(0x1p127F), float_bits(3)}), float_bits(0x1.8p127F));
  EXPECT_EQ(first_result("FMUL.M4 R0, R0, R1", {float_bits(0x1p127F), float_bits(0.25F)}), float_bits(0x1p127F));
}

TEST(Arithmetic, ConstantsLoadThroughTheHalfPipe) {
  EXPECT_EQ(first_result("HFMA2.MMA R0, -RZ, RZ, 1, 5.9604644775390625e-08"), 0x3c00'0001U);
}

TEST(Arithmetic, DivisionTakesTheSlowPathWhereTheCardDoes) {
  const auto slow = [](std::uint32_t a, std::uint32_t b) {
    return first_result("FCHK P0, R0, R1\nSEL R0, RZ, 0x1, !P0", {a << 23, b << 23}) == 1;
  };
  EXPECT_TRUE(slow(0, 127) && slow(24, 127) && slow(127, 1) && slow(127, 252) && slow(129, 2) && slow(25, 150));
  EXPECT_FALSE(slow(25, 149) || slow(128, 2) || slow(254, 251));
}

TEST(Arithmetic, SpecialFunctionsHaveTheCardsErrors) {
  EXPECT_EQ(first_result("MUFU.RSQ R0, R0", {float_bits(2)}), 0x3f35'04f2U);
  EXPECT_EQ(first_result("MUFU.LG2 R0, R0", {float_bits(0.5F)}), 0xbf7f'fffeU);
  EXPECT_EQ(first_result("MUFU.RCP64H R0, 2"), 0x3fe0'0000U);
}

TEST(Arithmetic, NothingUnknownIsIgnored) {
  for (const std::string line :
       {"FFMA.SAT.BOGUS R0, R0, R0, R0", "IADD3.X R0, -R0, R0, RZ, P0, !PT", "MUFU.TAN R0, R0", "F2I.F32.F64 R0, R0",
        "HMMA.8816.F32 R0, R0, R0, R0", "IMMA.1684.S8.S8 R0, R0, R0, R0", "POPC R0, -R0", "HADD2 R0, R0.H2_H2, R0"}) {
    EXPECT_NE(testing::refusal([&] { first_result(line); }).find(line), std::string::npos) << line;
  }
}

TEST(FloatFormat, EveryValueSurvivesARoundTrip) {
  for (const FloatFormat format : {fp16, bf16, e5m2, e4m3})
    for (std::uint64_t bits = 0; bits < 2 * format.sign(); ++bits) {
      const bool nan = (bits & format.nan()) > format.infinity() || (bits & format.nan()) == format.nan();
      ASSERT_EQ(format.encode(format.decode(bits), Rounding::Down), nan ? format.nan() : bits);
    }
}

}  // namespace
}  // namespace warpline::isa
