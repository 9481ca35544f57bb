#include <gmock/gmock.h>
#include <onnx/onnx_pb.h>

#include <numeric>

#include "sim/network/evaluate.h"
#include "sim/network/load.h"
#include "tests/support/support.h"

namespace warpline::network {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

Values counting(Count count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

class Yaml : public ::testing::Test {
 protected:
  Workload load(const std::string& text, const std::vector<Node>& overrides = {}) {
    return load_workload(folder.write("net.yaml", "kind: network\n" + text), overrides);
  }

  testing::ScratchFolder folder;
};

TEST_F(Yaml, GivesShapesAndWork) {
  const Network net =
      load("input: [32, 32, 3]\nlayers: [{conv: 64, kernel: 3}, {maxpool: 2}, {dense: 10, weight_bits: 2}]").network;
  EXPECT_EQ(net.layers[2].shape, (Shape{15, 15, 64}));
  EXPECT_EQ(net.macs(), 30 * 30 * 64 * 27 + 15 * 15 * 64 * 10);
  EXPECT_EQ(net.layers[3].weight_bits, 2);
  EXPECT_EQ(load("input: [20, 4]\nlayers: [{conv: 4, kernel: 3, dilation: 2, groups: 4}]").network.macs(), 16 * 4 * 3);
}

TEST_F(Yaml, RefusesMistakesWithTheirPlace) {
  const auto says = [&](const std::string& layers) {
    return refusal([&] { load("input: [4, 4, 2]\nlayers:\n" + layers); });
  };
  EXPECT_THAT(says("- {dense: 4, smid: 2}"), ::testing::AllOf(HasSubstr("net.yaml:4"), HasSubstr("simd")));
  EXPECT_THAT(says("- {conv: 4, kernel: 5}"), HasSubstr("larger than its input"));
  EXPECT_THAT(says("- {conv: 4, kernel: 1}\n- {add: input}"), HasSubstr("cannot join 4x4x4 with 4x4x2"));
  EXPECT_THAT(says("- {dense: 4}\n- {dense: 4, from: input}"), HasSubstr("does not lead to the last"));
  EXPECT_THAT(refusal([&] { load("input: [4]\nlayers: [{dense: 2}]", {parse_assignment("layers.dense.pe=2")}); }),
              HasSubstr("dense1"));
}

TEST_F(Yaml, ComputesWithWeightsFromFiles) {
  write_values(folder.path() / "w.npy", {2, 3}, {1, 2, 3, -1, -2, -3});
  write_values(folder.path() / "b.npy", {2}, {0.5, 1});
  write_values(folder.path() / "x.npy", {1, 3}, {1, 1, 2});
  const Network net = load("input: [3]\nlayers: [{dense: 2, weights: w.npy, bias: b.npy, activation: relu}]").network;
  EXPECT_THAT(evaluate(net, read_input(net, folder.path() / "x.npy"))[0], ElementsAre(9.5, 0));
  EXPECT_THAT(refusal([&] { read_input(net, folder.path() / "b.npy"); }), HasSubstr("expected the shape [3]"));
}

/// Builds a graph whose input is `x` and whose output is that of its last node. Each node's output has its name.
class Onnx : public ::testing::Test {
 protected:
  void input(const Dims& dims) {
    model.add_opset_import()->set_version(21);
    auto* value = graph.add_input();
    value->set_name("x");
    auto* type = value->mutable_type()->mutable_tensor_type();
    type->set_elem_type(onnx::TensorProto::FLOAT);
    for (const Count size : dims) {
      auto* dim = type->mutable_shape()->add_dim();
      size > 0 ? dim->set_dim_value(size) : dim->set_dim_param("n");
    }
  }

  onnx::TensorProto& stored(const std::string& name, const Dims& dims, const Values& values,
                            int type = onnx::TensorProto::FLOAT) {
    onnx::TensorProto& tensor = *graph.add_initializer();
    tensor.set_name(name);
    tensor.set_data_type(type);
    for (const Count size : dims) tensor.add_dims(size);
    for (const double value : values)
      type == onnx::TensorProto::FLOAT ? tensor.add_float_data(value) : tensor.add_int32_data(value);
    return tensor;
  }

  void node(const std::string& name, const std::string& type, const std::vector<std::string>& inputs,
            const std::map<std::string, Dims>& attributes = {}) {
    onnx::NodeProto& added = *graph.add_node();
    added.set_op_type(type);
    added.add_output(name);
    for (const std::string& input : inputs) added.add_input(input);
    for (const auto& [key, numbers] : attributes) {
      auto* attribute = added.add_attribute();
      attribute->set_name(key);
      for (const Count number : numbers) attribute->add_ints(number);
    }
  }

  Network load(const std::vector<Node>& overrides = {}) {
    graph.clear_output();
    graph.add_output()->set_name(graph.node().rbegin()->output(0));
    return load_workload(folder.write("model.onnx", model.SerializeAsString()), overrides).network;
  }

  static constexpr int int32 = onnx::TensorProto::INT32;
  onnx::ModelProto model;
  onnx::GraphProto& graph = *model.mutable_graph();
  testing::ScratchFolder folder;
};

TEST_F(Onnx, FoldsBiasNormalisationAndFlatteningIntoLayers) {
  input({0, 2, 1, 2});
  stored("w", {2, 2, 1, 1}, {1, 0, 1, 1});
  stored("bias", {2, 1, 1}, {1, -5});
  stored("two", {2}, {2, 2});
  stored("zero", {2}, {0, 0});
  stored("four", {2}, {4, 4});
  stored("m", {1, 4}, {1, 10, 100, 1000});
  node("/net/conv.0", "Conv", {"x", "w"});
  node("biased", "Add", {"/net/conv.0", "bias"});
  node("normed", "BatchNormalization", {"biased", "two", "zero", "zero", "four"});
  node("active", "Relu", {"normed"});
  node("flat", "Flatten", {"active"});
  node("y", "Gemm", {"flat", "m"}, {{"transB", {1}}});
  const Network net = load({parse_assignment("layers./net/conv.0.pe=2")});
  ASSERT_EQ(net.layers.size(), 3);
  EXPECT_EQ(net.layers[1].name, "net_conv_0");
  EXPECT_EQ(net.layers[1].chosen("pe"), 2);
  EXPECT_THAT(evaluate(net, counting(4))[0], ElementsAre(DoubleNear(2 + 30 + 0 + 1000, 0.01)));
}

TEST_F(Onnx, SlidesWindowsWithPaddingStrideAndGroups) {
  input({1, 2, 4});
  stored("w", {2, 1, 2}, {1, 10, 1, -1});
  node("conv", "Conv", {"x", "w"}, {{"group", {2}}, {"pads", {1, 0}}, {"dilations", {2}}});
  node("y", "AveragePool", {"conv"}, {{"kernel_shape", {2}}, {"strides", {2}}, {"ceil_mode", {1}}});
  EXPECT_THAT(evaluate(load(), counting(8))[0], ElementsAre(25.5, 42, -4, -2));
}

TEST_F(Onnx, ShufflesChannelsAndJoinsBranches) {
  input({1, 4, 1, 2});
  stored("split", {5}, {1, 2, 2, 1, 2}, int32);
  node("pooled", "MaxPool", {"x"}, {{"kernel_shape", {1, 1}}});
  node("shape", "Shape", {"pooled"});
  node("groups", "Reshape", {"pooled", "split"});
  node("swapped", "Transpose", {"groups"}, {{"perm", {0, 2, 1, 3, 4}}});
  node("shuffled", "Reshape", {"swapped", "shape"});
  node("y", "Sub", {"pooled", "shuffled"});
  const Network net = load();
  EXPECT_EQ(std::ranges::count(net.layers, Layer::Kind::Reorder, &Layer::kind), 1);
  EXPECT_THAT(evaluate(net, counting(8))[0], ElementsAre(0, 0, -2, -2, 2, 2, 0, 0));
}

TEST_F(Onnx, MovesDepthToSpaceAndScalesByAMean) {
  input({1, 4, 1, 2});
  node("wide", "DepthToSpace", {"x"}, {{"blocksize", {2}}});
  node("mean", "GlobalAveragePool", {"wide"});
  node("y", "Mul", {"wide", "mean"});
  EXPECT_THAT(evaluate(load(), counting(8))[0], ElementsAre(4.5, 13.5, 9, 18, 22.5, 31.5, 27, 36));
}

TEST_F(Onnx, TakesWidthsFromQuantisers) {
  input({1, 2});
  stored("scale", {}, {0.5});
  stored("zero", {}, {0}, 22);  // four bits, signed
  stored("w", {2, 1}, {3, -2}, onnx::TensorProto::INT8);
  node("q", "QuantizeLinear", {"x", "scale", "zero"});
  node("dq", "DequantizeLinear", {"q", "scale", "zero"});
  node("real", "DequantizeLinear", {"w", "scale"});
  node("y", "MatMul", {"dq", "real"});
  const Network net = load();
  EXPECT_EQ(net.layers[0].activation_bits, 4);
  EXPECT_THAT(evaluate(net, {1.25, 100})[0], ElementsAre(1 * 1.5 + 3.5 * -1));
}

TEST_F(Onnx, ReadsExternalDataFromTheModelsFolderOnly) {
  input({1, 1});
  onnx::TensorProto& weights = stored("w", {1, 1}, {});
  weights.set_data_location(onnx::TensorProto::EXTERNAL);
  auto* location = weights.add_external_data();
  location->set_key("location");
  location->set_value("model.data");
  node("y", "MatMul", {"x", "w"});
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("model.data' is missing"));
  folder.write("model.data", std::string_view("\0\0\x40\x40", 4));
  EXPECT_THAT(evaluate(load(), {2})[0], ElementsAre(6));
  location->set_value("../model.data");
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("in the model's folder"));
}

TEST_F(Onnx, NamesWhatItCannotTake) {
  input({1, 0});
  node("memory", "LSTM", {"x"});
  EXPECT_THAT(refusal([&] { load(); }), HasSubstr("workload.input_shape"));
  EXPECT_THAT(refusal([&] { load({parse_assignment("input_shape=1x8")}); }), HasSubstr("node 'memory' (LSTM)"));
  EXPECT_THAT(refusal([&] { load_workload(folder.write("text.onnx", "not a model")); }),
              HasSubstr("not an ONNX model"));
}

}  // namespace
}  // namespace warpline::network
