#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <functional>
#include <memory>
#include <vector>

#include "sim/workload/array.h"

namespace warpline::workload {

/// A compiled expression. It computes a batch of lanes at a time, so that walking the tree costs little per element,
/// and only the first lane of whatever is the same in all of them. Spare lanes of a batch compute harmless rubbish:
/// nothing that a term does can fail for the values in one lane.
struct Term {
  static constexpr int lanes = 128;
  static constexpr int no_variable = INT_MAX;
  enum class Spread { Uniform, Consecutive, Varying };

  bool real = false;
  Spread spread = Spread::Uniform;
  int outermost = no_variable;         ///< the depth of the outermost index or loop variable that it depends on
  std::function<void(Term&)> compute;  ///< empty for a constant or a variable
  union alignas(64) {
    std::array<Whole, lanes> wholes{};
    std::array<double, lanes> reals;
  };

  bool constant() const { return outermost == no_variable; }
  bool uniform() const { return spread == Spread::Uniform; }
  int width() const { return uniform() ? 1 : lanes; }

  template <class Type>
  Type* values() {
    if constexpr (std::is_same_v<Type, double>) {
      return reals.data();
    } else {
      return wholes.data();
    }
  }

  /// Code that only moves values about takes them as Whole, whatever their type.
  template <class Type>
  const Type* evaluate() {
    if (compute) compute(*this);
    return values<Type>();
  }

  /// A lane's value as last computed.
  Number number(Whole lane = 0) const { return real ? Number(reals[lane]) : Number(wholes[lane]); }

  /// Sets a variable: lane `n` becomes `first + n * step`.
  void count_from(Whole first, Whole step = 1) {
    for (int lane = 0, end = width(); lane < end; ++lane, first += step) wholes[lane] = first;
  }
};

using TermPtr = std::shared_ptr<Term>;
using Terms = std::vector<TermPtr>;

TermPtr constant_term(Number value);
TermPtr variable_term(int depth, Term::Spread spread);
/// A term that varies as its operands do. If they are all constant it is computed now, once.
TermPtr derived_term(bool real, const Terms& operands, std::function<void(Term&)> compute);

TermPtr as_real(const TermPtr& term);
/// The same values, with every lane filled in.
TermPtr in_every_lane(const TermPtr& term);

/// Runs `loop` compiled for AVX2 if the processor has it.
void vectorised(auto&& loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return [&]() __attribute__((target("avx2"), flatten)) { loop(); }();
#endif
  loop();
}

/// Applies `function` lane by lane. Its parameters, `Types`, must be those of the operands.
template <class... Types, class Function>
TermPtr map_lanes(Function function, Terms operands) {
  using Result = std::conditional_t<std::is_floating_point_v<std::invoke_result_t<Function, Types...>>, double, Whole>;
  if (!std::ranges::all_of(operands, &Term::uniform)) std::ranges::transform(operands, operands.begin(), in_every_lane);
  return [&]<size_t... operand>(std::index_sequence<operand...>) {
    return derived_term(std::is_same_v<Result, double>, operands, [function, operands](Term& term) {
      [&](Result* results, const Types*... values) {
        if (term.uniform()) return void(*results = function(*values...));
        vectorised([&function, results, values...] {
#pragma omp simd
          for (int lane = 0; lane < Term::lanes; ++lane) results[lane] = function(values[lane]...);
        });
      }(term.values<Result>(), operands[operand]->template evaluate<Types>()...);
    });
  }(std::index_sequence_for<Types...>());
}

/// `array[subscripts]`, or 0 outside the array. One subscript counts through all of its elements.
TermPtr element_term(const Array& array, const Terms& subscripts);

/// `variable` runs over a range while `next`, which reads `total`, is made the new total.
struct Loop {
  TermPtr variable, from, to;
  Whole step;
  TermPtr total, next;
  Number identity;
  std::function<void(double)> check_length;
};

/// Gives each lane its own loop.
TermPtr loop_in_each_lane(const Loop& loop);
/// Spreads one loop over the lanes, whose totals `combine` then joins. The variable must vary, and the range must not.
TermPtr loop_across_lanes(const Loop& loop, const std::function<Number(Number, Number)>& combine);

}  // namespace warpline::workload
