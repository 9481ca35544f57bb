#include "sim/network/onnx/node.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/network/functions.h"

namespace warpline::network::onnx_import {
namespace {

int usual_channel_axis(const Tensor& tensor) {
  return tensor.channel_axis >= 0 ? tensor.channel_axis : std::min(1, tensor.rank() - 1);
}

/// An operand's value for each value of the stream behind `x`.
LazyValues operand_for(const Tensor& x, const Tensor& operand) {
  if (operand.size() == 1) return operand.values;
  return [positions = x.values, operands = expand(operand, x.dims).values] {
    const Values at = positions(), values = operands();
    Values in_stream(values.size());
    for (size_t i = 0; i < at.size(); ++i) in_stream[static_cast<size_t>(at[i])] = values[i];
    return in_stream;
  };
}

/// A view that holds each value of its layer once.
Tensor whole(const GraphNode& node, const Tensor& tensor) {
  if (tensor.channel_axis != Tensor::scattered) return tensor;
  const Tensor ranked = tensor.rank() > 0 ? tensor : reshape(tensor, {1});
  const int axis = usual_channel_axis(ranked);
  Tensor view = reshape(view_of(node.stream(ranked, axis).layer, ranked.dims, axis), tensor.dims);
  view.exclusive = tensor.exclusive || view.layer != tensor.layer;
  return view;
}

}  // namespace

const Tensor& GraphNode::input(size_t index) const {
  require(has(index), fmt::format("its input {} is missing", index + 1));
  return *inputs[index];
}

double GraphNode::number(const std::string& attribute, double fallback) const {
  return attributes.contains(attribute) ? attributes.at(attribute).values().at(0) : fallback;
}

Count GraphNode::integer(const std::string& attribute, Count fallback) const {
  return integers(attribute, {fallback}).at(0);
}

std::string GraphNode::text(const std::string& attribute, const std::string& fallback) const {
  return texts.contains(attribute) ? texts.at(attribute) : fallback;
}

Dims GraphNode::integers(const std::string& attribute, const Dims& fallback, size_t index) const {
  if (attributes.contains(attribute)) return attributes.at(attribute).integers();
  return has(index) ? input(index).integers() : fallback;
}

Layer::Source GraphNode::stream(const Tensor& tensor, int channel_axis) const {
  require(tensor.layer.has_value(), "it has a constant where only values that come from the input are supported");
  require(tensor.size() > 0, "it reads an empty tensor");
  const Layer::Source direct{*tensor.layer, stream_shape(tensor.dims, channel_axis)};
  if (tensor.channel_axis == channel_axis) return direct;
  const LazyValues positions = move_axis_last(tensor, channel_axis).values;
  const Shape made = network.layers[direct.layer].shape;
  if (made.size() == tensor.size() && positions() == view_of(direct.layer, {made.size()}, 0).values()) return direct;
  return {network.add({.name = name + "_reorder",
                       .kind = Layer::Kind::Reorder,
                       .sources = {{direct.layer, made}},
                       .shape = direct.shape,
                       .where = where,
                       .positions = positions,
                       .fill = tensor.fill}),
          direct.shape};
}

Tensor GraphNode::add(Layer layer, const Dims& dims, int channel_axis) const {
  layer.name = name;
  layer.where = where;
  layer.shape = stream_shape(dims, channel_axis);
  return view_of(network.add(std::move(layer)), dims, channel_axis);
}

Tensor GraphNode::then(Tensor tensor, Operation operation) const {
  if (!tensor.exclusive) {
    const Shape shape = network.layers[*tensor.layer].shape;
    tensor.layer = network.add(
        {.name = name, .kind = Layer::Kind::Map, .sources = {{*tensor.layer, shape}}, .shape = shape, .where = where});
    tensor.exclusive = true;
  }
  network.layers[*tensor.layer].operations.push_back(std::move(operation));
  return tensor;
}

Tensor GraphNode::apply(const std::string& function, Tensor x, const Tensor& a, const Tensor& b) const {
  require(!a.layer && !b.layer, "its parameters depend on the network's input; they must be constant");
  const Dims dims = broadcast(x.dims, broadcast(a.dims, b.dims));
  x = expand(x, dims);
  if (x.layer) {
    x = whole(*this, x);
    return then(x, pointwise(function, operand_for(x, a), operand_for(x, b)));
  }
  const auto spread = [&](const Tensor& operand) {
    return (operand.size() == 1 ? operand : expand(operand, dims)).values;
  };
  x.integer = function == "where" ? a.integer : x.integer && a.integer;
  x.values = [f = function_named(function), integer = x.integer, xs = x.values, as = spread(a), bs = spread(b)] {
    Values values = xs();
    const Values first = as(), second = bs();
    for (size_t i = 0; i < values.size(); ++i) {
      const double result = f(values[i], first[i % first.size()], second[i % second.size()]);
      values[i] = integer ? std::trunc(result) : static_cast<float>(result);
    }
    return values;
  };
  return x;
}

Tensor GraphNode::combine(const std::string& function, const Tensor& a, const Tensor& b) const {
  if (!b.layer) return apply(function, a, b);
  if (!a.layer) {
    const bool commutes = function == "add" || function == "mul" || function == "max" || function == "min";
    require(commutes || function_named(function + "_from"), "its first operand must come from the network's input");
    return apply(commutes ? function : function + "_from", b, a);
  }
  const Dims dims = broadcast(broadcast(a.dims, b.dims), {1});
  const Tensor left = expand(a, dims), right = expand(b, dims);
  const int axis = usual_channel_axis(left.channel_axis >= 0 ? left : right);
  return add({.kind = Layer::Kind::Join, .sources = {stream(left, axis), stream(right, axis)}, .function = {function}},
             dims, axis);
}

Tensor GraphNode::with_bits(Tensor tensor, int bits) const {
  tensor.bits = bits;
  if (tensor.layer && tensor.exclusive) network.layers[*tensor.layer].activation_bits = bits;
  return tensor;
}

Tensor along_axis(const Tensor& vector, const Tensor& tensor, Count axis) {
  if (vector.size() == 1) return reshape(vector, {});
  Dims dims(tensor.rank(), 1);
  dims[tensor.axis(axis)] = vector.size();
  return reshape(vector, dims);
}

Shape stream_shape(const Dims& dims, int channel_axis) {
  Dims others = dims;
  others.erase(others.begin() + channel_axis);
  const Count width = others.size() > 2 ? others.back() : 1;
  require(element_count(dims) > 0, "it makes an empty tensor");
  return {element_count(others) / width, width, dims[channel_axis]};
}

int finn_bits(const std::string& datatype) {
  if (datatype == "BIPOLAR" || datatype == "BINARY") return 1;
  if (datatype == "TERNARY") return 2;
  const size_t at = datatype.find("INT");
  return at > 1 ? 0 : static_cast<int>(std::clamp(std::strtol(datatype.c_str() + at + 3, nullptr, 10), 0L, 64L));
}

}  // namespace warpline::network::onnx_import
