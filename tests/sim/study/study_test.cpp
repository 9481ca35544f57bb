#include <gmock/gmock.h>

#include <functional>

#include "sim/study/dimension.h"
#include "sim/study/knee.h"
#include "tests/support/support.h"

namespace warpline::study {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> values_of(const std::string& text) {
  return read_dimension(parse_assignment("key=" + text, "--vary")).values;
}

TEST(Dimension, WritesOutListsAndRanges) {
  EXPECT_THAT(values_of("1, 2,inf"), ElementsAre("1", "2", "inf"));
  EXPECT_THAT(values_of("1..3,8"), ElementsAre("1", "2", "3", "8"));
  EXPECT_THAT(values_of("1..12:4"), ElementsAre("1", "5", "9"));
  EXPECT_THAT(values_of("-0.3..0.1:0.1"), ElementsAre("-0.3", "-0.2", "-0.1", "0", "0.1"));
  EXPECT_THAT(values_of("1..1000:x10"), ElementsAre("1", "10", "100", "1000"));
  EXPECT_THAT(values_of("4294967295..4294967296"), ElementsAre("4294967295", "4294967296"));
  EXPECT_THAT(values_of("../a.bin,b..c"), ElementsAre("../a.bin", "b..c"));
}

TEST(Dimension, RangesTakeUnits) {
  EXPECT_THAT(values_of("512KiB..2MiB:x2"), ElementsAre("512KiB", "1024KiB", "2048KiB"));
  EXPECT_THAT(values_of("1..2 GHz:500 MHz"), ElementsAre("1GHz", "1.5GHz", "2GHz"));
}

TEST(Dimension, RefusesWhatCouldBeMisread) {
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{"", "one is empty"},
                                                        {"1,,2", "one is empty"},
                                                        {"1,2,", "one is empty"},
                                                        {"1,024", "as '1024'"},
                                                        {"8..1", "goes upwards"},
                                                        {"1..8:0", "above 0"},
                                                        {"1..8:-1", "above 0"},
                                                        {"0..8:x2", "start above 0"},
                                                        {"0...4", "two dots"},
                                                        {"1..", "expected a range"},
                                                        {"1..2OO", "'2OO' is no number"},
                                                        {"1..4:2:1", "'2:1' is no number"},
                                                        {"1..4..8", "'4..8' is no number"},
                                                        {"0.1..0.5", "needs a step"},
                                                        {"1MiB..2GHz", "does not go with"},
                                                        {"1..1e12", "limit of 1,000,000 points"},
                                                        {"1..inf", "expected a range"}}) {
    EXPECT_THAT(testing::refusal([&typed = text] { values_of(typed); }), HasSubstr(cause)) << text;
  }
}

/// A sweep of 1 to 32 on a machine with room for 64 warps and a peak IPC of 4.
std::optional<Knee> knee_of(const std::function<double(double)>& warps, double ipc_per_warp, double ceiling = 4) {
  std::vector<WarpSample> samples;
  for (size_t i = 1; i <= 32; ++i) {
    const auto setting = static_cast<double>(i);
    samples.push_back({i, setting, 64, warps(setting), std::min(ceiling, warps(setting) * ipc_per_warp), 4});
  }
  return find_knee(samples);
}

TEST(Knee, StandsWhereLittlesLawSaysForAnIdealPipe) {
  const Knee knee = knee_of(std::identity(), 0.25).value();
  EXPECT_TRUE(knee.reached);
  EXPECT_EQ(knee.at.warps, 16);
  EXPECT_DOUBLE_EQ(knee.predicted_warps, 16);
}

TEST(Knee, IsNotReachedWhileIpcStillRises) {
  const Knee knee = knee_of(std::identity(), 0.05).value();
  EXPECT_FALSE(knee.reached);
  EXPECT_DOUBLE_EQ(knee.predicted_warps, 80);
}

TEST(Knee, IsFoundOnAPlateauBelowThePeak) {
  const Knee knee = knee_of(std::identity(), 0.25, 2).value();
  EXPECT_TRUE(knee.reached);
  EXPECT_EQ(knee.at.warps, 8);
}

TEST(Knee, IsNotClaimedWhenTheKeyIsNotAboutWarps) {
  EXPECT_FALSE(knee_of([](double) { return 12; }, 0.25));
  EXPECT_FALSE(knee_of([](double blocks) { return 8 + blocks; }, 0.25));
}

}  // namespace
}  // namespace warpline::study
