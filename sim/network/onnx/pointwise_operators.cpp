// Operators that work value by value.

#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "sim/network/functions.h"
#include "sim/network/onnx/node.h"

namespace warpline::network::onnx_import {
namespace {

Tensors arithmetic(GraphNode& node) {
  const std::string function = node.type == "Sum" ? "add" : boost::to_lower_copy(node.type);
  Tensor result = node.input(0);
  for (size_t i = 1; i < node.inputs.size(); ++i) {
    const bool aligned = node.attributes.contains("axis") && node.input(i).rank() == 1;  // before opset 7
    result = node.combine(function, result,
                          aligned ? along_axis(node.input(i), result, node.integer("axis", 0)) : node.input(i));
  }
  return {result};
}

Tensors unary(GraphNode& node) { return {node.apply(boost::to_lower_copy(node.type), node.input(0))}; }

/// A function with up to two numeric attributes and their defaults.
Operators::mapped_type with_attributes(const char* function, const char* a, double usual_a, const char* b = "",
                                       double usual_b = 0) {
  return [=](GraphNode& node) -> Tensors {
    return {node.apply(function, node.input(0), scalar(node.number(a, usual_a)), scalar(node.number(b, usual_b)))};
  };
}

Tensors gelu(GraphNode& node) {
  return {node.apply(node.text("approximate", "none") == "tanh" ? "gelu_tanh" : "gelu", node.input(0))};
}

Tensors clip(GraphNode& node) {
  return {node.apply("clip", node.input(0), node.input_or(1, node.number("min", -INFINITY)),
                     node.input_or(2, node.number("max", INFINITY)))};
}

Tensors where(GraphNode& node) { return {node.apply("where", node.input(0), node.input(1), node.input(2))}; }

/// The reader turns the attribute `to` into a tensor of that type.
Tensors cast(GraphNode& node) {
  const Tensor& type = node.type == "Cast" ? node.attributes.at("to") : node.input(1);
  Tensor x = node.input(0);
  if (type.integer && !x.integer) x = node.apply("trunc", x);
  x.integer = type.integer;
  if (type.integer) x.bits = type.bits, x.lowest = type.lowest;
  return {x};
}

Tensors batch_norm(GraphNode& node) {
  const Tensor& x = node.input(0);
  const Tensor deviation = node.apply("sqrt", node.apply("add", node.input(4), scalar(node.number("epsilon", 1e-5))));
  const Tensor scale = node.apply("div", node.input(1), deviation);
  const Tensor shift = node.apply("sub", node.input(2), node.apply("mul", node.input(3), scale));
  return {node.apply("add", node.apply("mul", x, along_axis(scale, x, 1)), along_axis(shift, x, 1))};
}

/// A quantiser of QONNX's, which gives real values again.
Tensors quant(GraphNode& node) {
  const Count bits = node.input(3).integers().at(0), narrow = node.integer("narrow", 0);
  require(bits >= 1 && bits <= 32, "its width must be 1 to 32 bits");
  const bool is_signed = node.integer("signed", 1) != 0;
  const std::string rounding = boost::to_lower_copy(node.text("rounding_mode", "round"));
  require(rounding == "round" || rounding == "floor" || rounding == "ceil", "it has an unsupported rounding mode");
  const double levels = std::exp2(bits), low = is_signed ? narrow - levels / 2 : 0;
  Tensor x = node.apply("add", node.apply("div", node.input(0), node.input(1)), node.input(2));
  x = bits == 1 && is_signed
          ? node.apply("bipolar", x)
          : node.apply(rounding, node.apply("clip", x, scalar(low), scalar(low + levels - 1 - narrow)));
  return {
      node.with_bits(node.apply("mul", node.apply("sub", x, node.input(2)), node.input(1)), static_cast<int>(bits))};
}

Tensors bipolar_quant(GraphNode& node) {
  return {node.with_bits(node.apply("mul", node.apply("bipolar", node.input(0)), node.input(1)), 1)};
}

Tensors multi_threshold(GraphNode& node) {
  const Tensor &input = node.input(0), &table = node.input(1);
  const int axis = input.axis(node.text("data_layout", "NCHW").ends_with('C') ? -1 : 1);
  require(!table.layer && table.rank() == 2 && (table.dims[0] == 1 || table.dims[0] == input.dims[axis]),
          "it needs constant thresholds, one row or one for each channel");
  Tensor x = view_of(node.stream(input, axis).layer, input.dims, axis);
  x.exclusive = input.exclusive || x.layer != input.layer;
  x = node.apply("mul", node.then(x, thresholds(table.values, table.dims[0])), scalar(node.number("out_scale", 1)));
  return {
      node.with_bits(node.apply("add", x, scalar(node.number("out_bias", 0))), finn_bits(node.text("out_dtype", "")))};
}

}  // namespace

Tensor quantise(const GraphNode& node, const Tensor& x, size_t first, Count axis) {
  const Tensor type = node.has(first + 1)                        ? node.input(first + 1)
                      : node.attributes.contains("output_dtype") ? node.attributes.at("output_dtype")
                                                                 : Tensor{.integer = true, .bits = 8};
  require(type.integer && node.integer("block_size", 0) == 0,
          "only integers, scaled by tensor or by axis, are supported");
  Tensor y = node.apply("round", node.apply("div", x, along_axis(node.input(first), x, axis)));
  y = node.apply("add", y, along_axis(node.input_or(first + 1, 0), x, axis));
  y = node.apply("clip", y, scalar(type.lowest), scalar(type.lowest + std::exp2(type.bits) - 1));
  y.integer = true;
  return node.with_bits(y, type.bits);
}

Tensor dequantise(const GraphNode& node, const Tensor& x, size_t first, Count axis) {
  require(node.integer("block_size", 0) == 0, "only scaling by tensor or by axis is supported");
  Tensor y = node.apply("sub", x, along_axis(node.input_or(first + 1, 0), x, axis));
  y.integer = false;
  return node.apply("mul", y, along_axis(node.input(first), x, axis));
}

Operators pointwise_operators() {
  Operators operators{
      {"LeakyRelu", with_attributes("prelu", "alpha", 0.01)},
      {"Elu", with_attributes("elu", "alpha", 1)},
      {"Selu", with_attributes("selu", "alpha", 1.67326319217681884765625, "gamma", 1.05070102214813232421875)},
      {"HardSigmoid", with_attributes("hardsigmoid", "alpha", 0.2, "beta", 0.5)},
      {"Gelu", gelu},
      {"Clip", clip},
      {"Where", where},
      {"Cast", cast},
      {"CastLike", cast},
      {"BatchNormalization", batch_norm},
      {"QuantizeLinear", [](GraphNode& n) -> Tensors { return {quantise(n, n.input(0), 1, n.integer("axis", 1))}; }},
      {"DequantizeLinear",
       [](GraphNode& n) -> Tensors { return {dequantise(n, n.input(0), 1, n.integer("axis", 1))}; }},
      {"Quant", quant},
      {"IntQuant", quant},
      {"BipolarQuant", bipolar_quant},
      {"MultiThreshold", multi_threshold}};
  for (const char* type : {"Add", "Sum", "Sub", "Mul", "Div", "Pow", "Max", "Min", "PRelu", "Equal", "Greater",
                           "GreaterOrEqual", "Less"}) {
    operators[type] = arithmetic;
  }
  for (const char* type : {"Relu", "Sigmoid", "Tanh", "HardSwish", "Softplus", "Mish", "Erf", "Exp", "Log", "Sqrt",
                           "Reciprocal", "Neg", "Abs", "Sign", "Round", "Floor", "Ceil"}) {
    operators[type] = unary;
  }
  return operators;
}

}  // namespace warpline::network::onnx_import
