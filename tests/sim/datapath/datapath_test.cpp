#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "sim/core/bundled.h"
#include "sim/datapath/folding.h"
#include "sim/datapath/pictures.h"
#include "sim/datapath/pipeline.h"
#include "sim/datapath/summary.h"
#include "sim/network/load.h"
#include "tests/support/support.h"

namespace warpline::datapath {
namespace {

using ::testing::HasSubstr;
using testing::refusal;
using Assignments = std::vector<std::string>;

/// A network, by name, path or YAML text, planned and simulated. Assignments to layers start with `layers.`.
struct Trial {
  explicit Trial(const std::string& source, const Assignments& assignments = {}, Count frames = 4,
                 const std::string& chip = "fpga") {
    std::vector<Node> for_config, for_network;
    for (const std::string& text : assignments)
      (text.starts_with("layers.") ? for_network : for_config).push_back(parse_assignment(text));
    const testing::ScratchFolder folder;
    const auto file = source.starts_with("input") ? folder.write("net.yaml", "kind: network\n" + source)
                                                  : locate(Bundle::Workloads, source);
    net = network::load_workload(file, for_network).network;
    config = read_config(Parameters(Settings::load(chip, for_config)));
    design = plan(net, config);
    timing = simulate(design, config, frames);
  }

  Results results() const { return summarise(net, design, config, timing); }

  network::Network net;
  Config config;
  Design design;
  Timing timing;
};

void expect_within(double simulated, double published, double percent) {
  EXPECT_NEAR(simulated, published, published * percent / 100);
}

TEST(Published, IntrusionDetectionMlp) {
  const Trial trial(R"(input: [600]
layers:
  - {dense: 64, pe: 16, simd: 40, fifo: 32}
  - {dense: 64, pe: 1, simd: 64, fifo: 0}
  - {dense: 64, pe: 1, simd: 64, fifo: 0}
  - {dense: 1, pe: 1, simd: 1, fifo: 0})",
                    {}, 7);
  expect_within(trial.timing.latency, 211, 3);
  expect_within(trial.timing.interval, 72, 3);
  expect_within(trial.timing.total, 643, 3);
}

TEST(Published, FacileMlp) {
  const Trial trial(R"(input: [14]
layers:
  - {dense: 31, pe: 1, simd: 1, fifo: 32}
  - {dense: 11, pe: 1, simd: 1, fifo: 32}
  - {dense: 3, pe: 1, simd: 1, fifo: 0}
  - {dense: 1, pe: 1, simd: 1, fifo: 0}
  - {activation: threshold, fifo: 0})",
                    {}, 7);
  expect_within(trial.timing.latency, 782, 3);
  expect_within(trial.timing.interval, 440, 3);
  expect_within(trial.timing.total, 3422, 3);
}

TEST(Published, StridedLeNet) {
  const Trial trial(R"(input: [28, 28, 1]
layers:
  - {activation: threshold}
  - {conv: 6, kernel: 5, stride: 2, padding: 2}
  - {conv: 16, kernel: 5, stride: 2}
  - {conv: 120, kernel: 5}
  - {dense: 84}
  - {dense: 10})",
                    {"layers.*.pe=1", "layers.*.simd=1"});
  expect_within(trial.timing.latency, 128320, 10);
}

TEST(Published, CnvWithSizedAndWithPublishedFifos) {
  for (const Assignments& fifos : {Assignments{},
                                   {"layers.*.fifo=128", "layers.p1.fifo=2", "layers.p2.fifo=2", "layers.c5.fifo=81",
                                    "layers.c6.fifo=1", "layers.d1.fifo=1", "layers.d3.fifo=3"}}) {
    const Trial trial("cnv", fifos, 10000);
    expect_within(trial.timing.latency, 158400, 10);
    expect_within(trial.timing.total, 327869100, 3);
  }
}

TEST(Published, CnvFromTheFinnCompiler) {
  const auto total = [](int classes, int pe, Count frames) {
    return Trial(fmt::format(R"(input: [32, 32, 3]
layers:
  - {{activation: threshold, pe: 1}}
  - {{conv: 64, kernel: 3, pe: 16, simd: 3}}
  - {{conv: 64, kernel: 3, pe: 32, simd: 32}}
  - {{maxpool: 2}}
  - {{conv: 128, kernel: 3, pe: 16, simd: 32}}
  - {{conv: 128, kernel: 3, pe: 16, simd: 32}}
  - {{maxpool: 2}}
  - {{conv: 256, kernel: 3, pe: 4, simd: 32}}
  - {{conv: 256, kernel: 3, pe: 1, simd: 32}}
  - {{dense: 512, pe: 1, simd: 4}}
  - {{dense: 512, pe: 1, simd: 8}}
  - {{dense: {}, pe: {}, simd: 1}}
  - {{argmax: true}})",
                             classes, pe),
                 {}, frames)
        .timing.total;
  };
  expect_within(total(10, 5, 1000), 33107000, 3);
  expect_within(total(44, 4, 100), 3464200, 3);
}

TEST(Published, WideTfcWithALabelSelector) {
  const Trial trial(R"(input: [784]
layers:
  - {activation: threshold, pe: 1}
  - {dense: 64, pe: 64, simd: 56}
  - {dense: 64, pe: 64, simd: 64}
  - {dense: 64, pe: 64, simd: 64}
  - {dense: 10, pe: 10, simd: 64}
  - {argmax: true, pe: 10})");
  expect_within(trial.timing.latency, 818, 3);
}

TEST(Schedules, FollowThePipelineIdentities) {
  const Trial streaming("mlp", {"multipliers=500"}), vector("mlp", {"multipliers=500", "schedule=vector"}),
      serial("mlp", {"multipliers=500", "schedule=unpipelined"});
  Cycle sum = 0, longest = 0;
  for (const Design::Unit& unit : vector.design.units)
    sum += unit.program.cycles(), longest = std::max(longest, unit.program.cycles());
  EXPECT_EQ(vector.timing.latency, sum);
  EXPECT_EQ(vector.timing.interval, longest);
  EXPECT_EQ(vector.timing.total, sum + 3 * longest);
  EXPECT_EQ(serial.timing.latency, sum);
  EXPECT_EQ(serial.timing.interval, sum);
  EXPECT_EQ(streaming.timing.interval, longest);
  EXPECT_LT(streaming.timing.latency, sum);
}

TEST(Folding, IsTheBestWithinTheMultipliersOrTheLeastForARate) {
  const std::string net = "input: [64]\nlayers: [{dense: 32}, {dense: 16}]";
  EXPECT_EQ(Trial(net, {"multipliers=40"}).timing.interval, 64 + 8);
  EXPECT_EQ(Trial(net, {"multipliers=39"}).timing.interval, 128 + 8);
  EXPECT_EQ(Trial(net, {"target_rate=500000"}).design.multipliers(), 16 + 4);
  EXPECT_THAT(refusal([&] { Trial(net, {"multipliers=1"}); }), HasSubstr("at least 2 multipliers"));
  EXPECT_THAT(refusal([&] { Trial(net, {"target_rate=1e9"}); }), HasSubstr("past the limit"));
  EXPECT_THAT(refusal([&] { Trial(net, {"memory=100"}); }), HasSubstr("'memory'"));
  EXPECT_THAT(refusal([&] { Trial(net, {"layers.dense2.pe=3"}); }), HasSubstr("legal values are 1, 2, 4, 8, 16"));
}

TEST(Folding, ComesFromAFinnFile) {
  const testing::ScratchFolder folder;
  network::Network net = Trial("input: [64]\nlayers: [{dense: 32}, {dense: 16, pe: 2}]").net;
  import_finn_folding(net, folder.write("folding.json", R"({"Defaults": {}, "MVAU_hls_0": {"PE": 4, "SIMD": 8},
      "StreamingFIFO_rtl_1": {"depth": 5}, "MVAU_rtl_0": {"PE": 8, "SIMD": 2}, "LabelSelect_hls_0": {"PE": 1}})"));
  EXPECT_EQ(net.layers[1].chosen("simd"), 8);
  EXPECT_EQ(net.layers[2].chosen("pe"), 2);
  EXPECT_EQ(net.layers[2].chosen("fifo"), 5);
  EXPECT_THAT(refusal([&] { import_finn_folding(net, folder.write("empty.json", "{}")); }),
              HasSubstr("0 matrix units"));
}

TEST(Links, SetTheIntervalWhenTheyAreSlow) {
  const Trial trial("mlp", {"link.bandwidth=0.5 B/cycle"});
  EXPECT_EQ(trial.timing.interval, 784 * 2);
  EXPECT_EQ(trial.results().text("bottleneck"), "input");
}

TEST(Dram, StreamsWeightsThatDoNotFit) {
  const Trial trial("mlp", {"memory=160 KiB", "dram.bandwidth=16 B/cycle", "dram.efficiency=1"});
  const Results results = trial.results();
  EXPECT_LE(results.number("memory_bytes"), 160 << 10);
  EXPECT_GE(results.number("dram_bytes"), 784 * 256);
  expect_within(trial.timing.interval, results.number("dram_bytes") / 16, 5);
}

TEST(Dram, CannotHelpLayersSmallerThanTheirTiles) {
  EXPECT_THAT(refusal([] { Trial("input: [100]\nlayers: [{dense: 100}, {dense: 100}]", {"memory=15000"}); }),
              HasSubstr("'memory'"));
}

TEST(Deadlock, NamesTheCycleAndTheLeastCure) {
  const auto outcome = [](Count depth) -> std::string {
    try {
      Trial("residual", {fmt::format("layers.join_a.fifo_2={}", depth)});
    } catch (const WorkFailure& failure) {
      return failure.what();
    }
    return "ran";
  };
  const std::string message = outcome(2);
  ASSERT_THAT(message, HasSubstr("stem waits for room in the FIFO to join_a"));
  EXPECT_THAT(message, HasSubstr("a1 waits for values from stem"));
  const Count cure = std::stoll(message.substr(message.rfind('=') + 1));
  EXPECT_EQ(outcome(cure), "ran");
  EXPECT_THAT(outcome(cure - 1), HasSubstr("deadlock"));
}

std::string random_network(std::mt19937& random) {
  const auto pick = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  std::string text = fmt::format("input: [{}, {}, 2]\nlayers:\n", pick(4, 9), pick(1, 7));
  for (int block = pick(0, 2); block > 0; --block) {
    text += fmt::format(
        "  - {{name: b{}, conv: 4, kernel: [{}, {}], stride: {}, dilation: {}, padding: same, groups: {}}}\n", block,
        pick(1, 3), pick(1, 3), pick(1, 3), pick(1, 2), pick(1, 2));
    if (pick(0, 1) == 0)
      text += fmt::format("  - {{conv: 4, kernel: {}, padding: same}}\n  - {{{}: b{}}}\n", pick(1, 3),
                          pick(0, 1) == 0 ? "add" : "concat", block);
    if (pick(0, 2) == 0) text += "  - {maxpool: 2, padding: 1}\n";
  }
  text += fmt::format("  - {{name: d, dense: 12, pe: {}}}\n  - {{dense: 12, pe: {}, simd: {}}}\n", pick(1, 4),
                      pick(1, 4), pick(1, 4));
  return text + (pick(0, 1) == 0 ? "  - {add: d}\n" : "") + (pick(0, 1) == 0 ? "  - {softmax: true}\n" : "");
}

/// When each of `count` frames has left, simulated one by one without SystemC. Empty on deadlock.
std::vector<Cycle> finishes(const Design& design, size_t count) {
  Pipeline pipeline(design);
  std::vector<Cycle> times;
  while (times.size() < count && pipeline.run_frame()) times.push_back(pipeline.finish());
  return times;
}

TEST(RandomNetworks, KeepTheirWordsAndHaveExactTimesAndLeastFifos) {
  std::mt19937 random(1);
  for (int i = 0; i < 60; ++i) {
    const std::string text = random_network(random);
    const Assignments settings{fmt::format("multipliers={}", 10 + random() % 100),
                               i % 6 == 0 ? "schedule=vector" : "schedule=streaming"};
    SCOPED_TRACE(text + settings[0] + " " + settings[1]);
    constexpr Count frames = 240;
    const Trial trial(text, settings, frames);
    const std::vector<Cycle> plain = finishes(trial.design, frames);
    ASSERT_EQ(plain.size(), frames);
    EXPECT_TRUE(trial.timing.proven);
    EXPECT_EQ(trial.timing.latency, plain.front());
    EXPECT_EQ(trial.timing.total, plain.back());

    for (size_t c = 0; c < trial.design.channels.size(); ++c) {
      Design changed = trial.design;
      Design::Channel& channel = changed.channels[c];
      const Stream::Log& log = trial.timing.logs[c];
      EXPECT_EQ(std::ssize(log.entered) * channel.written, channel.values * trial.timing.traced_frames);
      EXPECT_EQ(log.freed.size(), log.entered.size());

      channel.depth += 1 + random() % 20;
      EXPECT_THAT(finishes(changed, 12),
                  ::testing::Pointwise(::testing::Le(), std::vector(plain.begin(), plain.begin() + 12)));
      EXPECT_EQ(simulate(changed, trial.config, 1).interval, trial.timing.interval);
      channel.depth = trial.design.channels[c].depth - 1;
      if (channel.depth < 0 || finishes(changed, 1).empty()) continue;
      EXPECT_GT(simulate(changed, trial.config, 1).interval, trial.timing.interval) << channel.key;
    }
  }
}

TEST(Reordering, WaitsForTheLastValueThatItNeeds) {
  network::Network net;
  const network::Shape shape{8, 1, 1};
  net.inputs.push_back({net.add({.name = "in", .shape = shape, .activation_bits = 8})});
  net.outputs.push_back({net.add({.name = "flip",
                                  .kind = network::Layer::Kind::Reorder,
                                  .sources = {{0, shape}},
                                  .shape = shape,
                                  .positions = [] { return network::Values{7, 6, 5, 4, 3, 2, 1, 0}; },
                                  .activation_bits = 8})});
  const Config config{.pipeline = 0, .restart = 0};
  EXPECT_EQ(simulate(plan(net, config), config, 1).latency, 8 + 8 + 1);
}

TEST(Reports, AccountForEveryCycleAndDrawEveryStage) {
  const Trial trial("residual");
  const Results results = trial.results();
  const std::string vcd = waveform(trial.design, trial.config, trial.timing);
  for (const Results& stage : results.items("stages")) {
    EXPECT_NEAR(stage.number("busy_cycles") + stage.number("starved_cycles") + stage.number("blocked_cycles"),
                trial.timing.interval, 1e-6);
    EXPECT_LE(stage.number("fifo_peak"), stage.number("fifo_depth"));
    EXPECT_THAT(datapath_picture(results).svg, HasSubstr(">" + stage.text("name") + "<"));
    EXPECT_THAT(space_time_diagram(results).text, HasSubstr(stage.text("name")));
    EXPECT_THAT(vcd, HasSubstr("$scope module " + stage.text("name") + " "));
  }
  Cycle last = -1;
  for (size_t at = 0; (at = vcd.find("\n#", at + 1)) != std::string::npos;) {
    const Cycle time = std::stoll(vcd.substr(at + 2, 20));
    ASSERT_GT(time, last);
    last = time;
  }
}

TEST(OnnxModels, RunOnTheCustomChip) {
  const auto folder = testing::source_folder().parent_path() / "shared/onnx";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is not there";
  for (const auto& [name, macs] : {std::pair<const char*, Count>{"mnist_cnn", 786560},
                                   {"finn_tfc_w1a1", 59008},
                                   {"light_bvlc_alexnet", 654560384}}) {
    EXPECT_EQ(Trial((folder / name).string() + ".onnx", {}, 1, "asic").results().number("macs"), macs);
  }
  EXPECT_EQ(network::load_workload(folder / "light_resnet50.onnx").network.macs(), 4089184256);
}

}  // namespace
}  // namespace warpline::datapath
