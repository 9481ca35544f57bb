#pragma once

#include "sim/network/onnx/tensor.h"

namespace warpline::network::onnx_import {

/// One node of the graph as an operator sees it, with the means to add layers for it.
struct GraphNode {
  Network& network;
  Location where;
  std::string name, type;
  Count opset = 0;
  Count batch = 1;  ///< that the file was exported with; one frame of it is imported
  size_t output_count = 1;
  std::vector<std::optional<Tensor>> inputs;
  std::map<std::string, Tensor> attributes;
  std::map<std::string, std::string> texts;

  bool has(size_t index) const { return index < inputs.size() && inputs[index]; }
  const Tensor& input(size_t index) const;
  Tensor input_or(size_t index, double fallback) const { return has(index) ? input(index) : scalar(fallback); }
  double number(const std::string& attribute, double fallback) const;
  Count integer(const std::string& attribute, Count fallback) const;
  std::string text(const std::string& attribute, const std::string& fallback) const;
  /// An attribute, or the input that it became in later opsets.
  Dims integers(const std::string& attribute, const Dims& fallback, size_t index = -1) const;

  /// Streams a tensor with `channel_axis` running fastest, through a Reorder layer if it does not come that way.
  Layer::Source stream(const Tensor& tensor, int channel_axis) const;
  /// Adds a layer, whose output has `dims`.
  Tensor add(Layer layer, const Dims& dims, int channel_axis) const;
  /// Folds an operation into the layer that makes `tensor`, or gives it a layer of its own if others read that one.
  Tensor then(Tensor tensor, Operation operation) const;
  /// A function of `function_named`, on a constant or a stream, with constant operands that are broadcast.
  Tensor apply(const std::string& function, Tensor x, const Tensor& a = scalar(0), const Tensor& b = scalar(0)) const;
  /// The same for two operands of which either or both may be streams.
  Tensor combine(const std::string& function, const Tensor& a, const Tensor& b) const;
  Tensor with_bits(Tensor tensor, int bits) const;
};

/// A vector of one number a channel, shaped to broadcast along `axis` of `tensor`.
Tensor along_axis(const Tensor& vector, const Tensor& tensor, Count axis);
/// The feature map that `dims` make when `channel_axis` runs fastest.
Shape stream_shape(const Dims& dims, int channel_axis);
/// From a datatype of FINN's, such as `INT4` or `BIPOLAR`; 0 for a floating-point one.
int finn_bits(const std::string& datatype);

using Tensors = std::vector<Tensor>;
using Operators = std::map<std::string, std::function<Tensors(GraphNode&)>>;

Operators movement_operators();
Operators pointwise_operators();
Operators layer_operators();

/// To whole numbers of the zero point's type, and back. Scale and zero point are inputs `first` and `first + 1`.
Tensor quantise(const GraphNode& node, const Tensor& x, size_t first, Count axis);
Tensor dequantise(const GraphNode& node, const Tensor& x, size_t first, Count axis);

}  // namespace warpline::network::onnx_import
