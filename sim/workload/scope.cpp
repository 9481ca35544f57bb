#include "sim/workload/scope.h"

#include <fmt/core.h>

#include "sim/workload/compiler.h"
#include "sim/workload/functions.h"

namespace warpline::workload {
namespace {

/// The axis that a batch of lanes runs along: the last, unless that would waste most of them. If every axis is short
/// there is none, which leaves the lanes free for sums.
size_t axis_for_lanes(const Shape& shape) {
  constexpr Whole shortest = 8;
  if (shape.back() >= Term::lanes / 2) return shape.size() - 1;
  const auto longest = std::ranges::max_element(shape);
  return *longest >= shortest ? longest - shape.begin() : shape.size();
}

/// Calls `visit(element, count)` for each batch, with the variables of `target` set.
void for_each_batch(const Target& target, size_t lane_axis, Whole lane_stride, auto&& visit) {
  const Shape& shape = target.array->shape();
  Shape position(shape.size());
  for (bool more = true; more;) {
    Whole element = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      element = element * shape[axis] + position[axis];
      target.indices[axis].term->count_from(position[axis]);
    }
    target.element->count_from(element, lane_stride);
    visit(element, lane_axis < shape.size() ? std::min<Whole>(Term::lanes, shape[lane_axis] - position[lane_axis]) : 1);

    more = false;
    for (size_t axis = shape.size(); !more && axis-- > 0;) {
      position[axis] += axis == lane_axis ? Term::lanes : 1;
      more = position[axis] < shape[axis];
      if (!more) position[axis] = 0;
    }
  }
}

}  // namespace

Whole to_whole(Number number, const Node& written) {
  return at_place_of(written, [&] { return as_whole(constant_term(number))->wholes[0]; });
}

void Scope::declare(const Node& entry, Meaning meaning) {
  if (!is_valid_name(entry.key)) entry.refuse("a name is made of letters, digits and '_', and starts with no digit");
  if (find(entry.key)) entry.refuse("this name is already in use");
  set(entry.key, std::move(meaning));
}

const Scope::Meaning* Scope::find(const std::string& name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? nullptr : &found->second;
}

std::vector<std::string> Scope::names() const {
  std::vector<std::string> all;
  all.reserve(names_.size());
  for (const auto& [name, meaning] : names_) all.push_back(name);
  return all;
}

Number Scope::number(const Node& expression) const {
  return number(parse_expression(expression.text(), expression), expression);
}

Number Scope::number(const SyntaxPtr& expression, const Node& written) const {
  return compile(*expression, written, *this)->number();
}

Whole Scope::whole(const Node& expression, Range range) const {
  const Number value = number(expression);
  if (to_real(value) < range.min || to_real(value) > range.max) {
    const bool plain = expression.text() == to_text(value);
    expression.refuse(fmt::format("expected {} to {}, got {}{}", format_quantity(range.min, Unit::None),
                                  format_quantity(range.max, Unit::None), to_text(value),
                                  plain ? "" : fmt::format(" from '{}'", expression.text())));
  }
  return to_whole(value, expression);
}

std::string Scope::interpolate(const Node& text) const {
  std::string result;
  std::string_view rest = text.text();
  for (size_t start = rest.find("${"); start != std::string_view::npos; start = rest.find("${")) {
    const size_t end = rest.find('}', start);
    if (end == std::string_view::npos) text.refuse("'${' has no '}'");
    const std::string inner(rest.substr(start + 2, end - start - 2));
    const auto* words = std::get_if<std::string>(find(inner));
    result += rest.substr(0, start);
    result += words ? *words : to_text(number(parse_expression(inner, text), text));
    rest.remove_prefix(end + 1);
  }
  return result += rest;
}

void Scope::fill(Array& array, const std::vector<std::string>& indices, const Node& expression) const {
  using Spread = Term::Spread;
  const Shape& shape = array.shape();
  const size_t lane_axis = axis_for_lanes(shape);
  Whole lane_stride = 1;
  Target target{.array = &array,
                .element = variable_term(0, lane_axis < shape.size() ? Spread::Varying : Spread::Uniform)};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    target.indices.push_back(
        {indices[axis], variable_term(0, axis == lane_axis ? Spread::Consecutive : Spread::Uniform)});
    if (axis > lane_axis) lane_stride *= shape[axis];
  }

  const ElementType& type = array.type();
  TermPtr term = compile(*parse_expression(expression.text(), expression), expression, *this, target);
  term = type.real ? as_real(term) : at_place_of(expression, [&] { return as_whole(term); });
  if (lane_axis < shape.size()) term = in_every_lane(term);
  for_each_batch(target, lane_axis, lane_stride, [&](Whole element, Whole count) {
    type.store(term->evaluate<Whole>(), array.element(element), count, lane_stride);
  });
}

}  // namespace warpline::workload
