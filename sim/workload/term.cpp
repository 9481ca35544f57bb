#include "sim/workload/term.h"

#include <cstring>

namespace warpline::workload {
namespace {

using Spread = Term::Spread;

/// The number of steps from `from` to before `to`.
Whole range_length(Whole from, Whole to, Whole step) {
  return to > from ? std::min<size_t>((static_cast<size_t>(to) - from - 1) / step + 1, INT64_MAX) : 0;
}

/// Takes `next` as the new total in the lanes that are still running. Totals are copied as bits, whatever their type.
void advance_total(const Loop& loop, auto&& is_running) {
  const Whole* next = loop.next->evaluate<Whole>();
  for (int lane = 0, end = loop.total->width(); lane < end; ++lane) {
    if (is_running(lane)) std::memcpy(&loop.total->wholes[lane], next + lane, sizeof(Whole));
  }
}

void advance_total(const Loop& loop) {
  loop.next->evaluate<Whole>();
  vectorised([&] { loop.total->wholes = loop.next->wholes; });
}

void reset_total(const Loop& loop) {
  std::visit([&]<class Type>(Type identity) { std::fill_n(loop.total->values<Type>(), Term::lanes, identity); },
             loop.identity);
}

/// A loop's own variables do not make it depend on anything.
TermPtr loop_term(const Loop& loop, Spread spread, std::function<void(Term&)> compute) {
  const int inner = loop.next->outermost < loop.variable->outermost ? loop.next->outermost : Term::no_variable;
  const int outermost = std::min({inner, loop.from->outermost, loop.to->outermost});
  return derived_term(loop.total->real, {variable_term(outermost, spread)}, std::move(compute));
}

}  // namespace

TermPtr constant_term(Number value) {
  auto term = std::make_shared<Term>();
  term->real = std::holds_alternative<double>(value);
  std::visit([&]<class Type>(Type number) { *term->values<Type>() = number; }, value);
  return term;
}

TermPtr variable_term(int depth, Spread spread) {
  auto term = std::make_shared<Term>();
  term->spread = spread;
  term->outermost = depth;
  return term;
}

TermPtr derived_term(bool real, const Terms& operands, std::function<void(Term&)> compute) {
  auto term = std::make_shared<Term>();
  term->real = real;
  for (const TermPtr& operand : operands) {
    if (!operand->uniform()) term->spread = Spread::Varying;
    term->outermost = std::min(term->outermost, operand->outermost);
  }
  if (term->constant()) {
    compute(*term);
  } else {
    term->compute = std::move(compute);
  }
  return term;
}

TermPtr as_real(const TermPtr& term) {
  return term->real ? term : map_lanes<Whole>([](Whole value) { return static_cast<double>(value); }, {term});
}

TermPtr in_every_lane(const TermPtr& term) {
  if (!term->uniform()) return term;
  return derived_term(term->real, {variable_term(term->outermost, Spread::Varying)}, [term](Term& copy) {
    term->evaluate<Whole>();
    const Whole bits = term->wholes[0];
    if (bits != copy.wholes[0]) vectorised([&] { copy.wholes.fill(bits); });
  });
}

TermPtr element_term(const Array& array, const Terms& subscripts) {
  const Shape shape = subscripts.size() == 1 ? Shape{static_cast<Whole>(array.size())} : array.shape();
  const ElementType& type = array.type();

  // The offset of an element, or -1 from the first subscript that is outside the array.
  TermPtr start = constant_term(Whole{0});
  const auto step_in = [&](const TermPtr& outer, size_t axis) {
    const auto inner = [extent = shape[axis]](Whole offset, Whole subscript) {
      const bool inside = (offset | subscript | (extent - 1 - subscript)) >= 0;
      return inside ? offset * extent + subscript : -1;
    };
    return map_lanes<Whole, Whole>(inner, {outer, subscripts[axis]});
  };
  for (size_t axis = 0; axis + 1 < shape.size(); ++axis) start = step_in(start, axis);

  const TermPtr& last = subscripts.back();
  if (start->uniform() && last->spread == Spread::Consecutive) {
    return derived_term(type.real, subscripts, [&array, &type, start, last, extent = shape.back()](Term& term) {
      const Whole row = *start->evaluate<Whole>();
      const Whole first = std::clamp<Whole>(*last->evaluate<Whole>(), -Term::lanes, extent);
      const Whole from = std::max<Whole>(first, 0), count = row < 0 ? 0 : std::min(first + Term::lanes, extent) - from;
      if (count < Term::lanes) term.wholes.fill(0);
      if (count > 0) type.load(array.element(row * extent + from), &term.wholes[from - first], count);
    });
  }
  return derived_term(type.real, subscripts, [&array, &type, offset = step_in(start, shape.size() - 1)](Term& term) {
    type.gather(array.element(0), offset->evaluate<Whole>(), term.wholes.data(), term.width());
  });
}

TermPtr loop_in_each_lane(const Loop& loop) {
  return loop_term(loop, loop.total->spread, [loop](Term& term) {
    const int ranges = loop.variable->width();
    std::array<Whole, Term::lanes> starts, lengths;
    std::copy_n(loop.from->evaluate<Whole>(), ranges, starts.begin());
    const Whole* ends = loop.to->evaluate<Whole>();
    for (int lane = 0; lane < ranges; ++lane) lengths[lane] = range_length(starts[lane], ends[lane], loop.step);
    const auto [shortest, longest] = std::ranges::minmax(std::span(lengths).first(ranges));
    loop.check_length(longest);

    reset_total(loop);
    for (Whole done = 0; done < longest; ++done) {
      for (int lane = 0; lane < ranges; ++lane) loop.variable->wholes[lane] = starts[lane] + done * loop.step;
      if (done < shortest) {
        advance_total(loop);
      } else {
        advance_total(loop, [&](int lane) { return done < lengths[lane]; });
      }
    }
    term.wholes = loop.total->wholes;
  });
}

TermPtr loop_across_lanes(const Loop& loop, const std::function<Number(Number, Number)>& combine) {
  return loop_term(loop, Spread::Uniform, [loop, combine](Term& term) {
    const Whole start = *loop.from->evaluate<Whole>();
    const Whole length = range_length(start, *loop.to->evaluate<Whole>(), loop.step);
    loop.check_length(length);

    reset_total(loop);
    for (Whole done = 0; done < length; done += Term::lanes) {
      loop.variable->count_from(start + done * loop.step, loop.step);
      advance_total(loop, [&](int lane) { return done + lane < length; });
    }
    Number total = loop.identity;
    for (Whole lane = 0; lane < std::min<Whole>(length, Term::lanes); ++lane) {
      total = combine(total, loop.total->number(lane));
    }
    std::visit([&]<class Type>(Type value) { *term.values<Type>() = value; }, total);
  });
}

}  // namespace warpline::workload
