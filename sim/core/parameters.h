#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "sim/core/results.h"
#include "sim/core/settings.h"

namespace warpline {

/// A resolved parameter, as `show`, the JSON and the reference docs give it.
struct Parameter {
  std::string key;
  Value value;       ///< in the unit's base
  std::string text;  ///< reads back to the same value
  Unit unit = Unit::None;
  std::string allowed;  ///< its range or its choices, in words
  std::string description;
  std::string origin, source;  ///< as in Setting
  Location where;              ///< empty for a default
};

/// Declares a model's parameters and reads them in the same call. A field keeps its value as the default.
///
///     Parameters l2 = parameters.section("l2");
///     l2.read("size", config.size, Unit::Bytes, {0, 1e12}, "Capacity, over all slices");
class Parameters {
 public:
  explicit Parameters(Settings settings);

  /// A view of the same parameters whose names start with `name.`.
  Parameters section(const std::string& name) const;

  /// Lets delays and bandwidths read from now on be typed in either seconds or cycles.
  void use_clock(double hertz) const;

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void read(const std::string& name, Number& field, Unit unit, Range range, const std::string& description) const {
    field = static_cast<Number>(
        read_number(name, static_cast<double>(field), std::is_integral_v<Number>, unit, range, description));
  }
  void read(const std::string& name, bool& field, const std::string& description) const;
  void read(const std::string& name, std::string& field, const std::string& description) const;

  /// One of `choices`, which are in the order of the enumeration's values.
  template <class Enum>
    requires std::is_enum_v<Enum>
  void choose(const std::string& name, Enum& field, const std::vector<std::string>& choices,
              const std::string& description) const {
    std::string chosen = choices[static_cast<size_t>(field)];
    field = static_cast<Enum>(choose(name, chosen, choices, description));
  }
  size_t choose(const std::string& name, std::string& field, const std::vector<std::string>& choices,
                const std::string& description) const;

  /// Refuses any key that nothing has declared, naming the nearest that was. Call it before cross-checks.
  void refuse_unknown_keys() const;
  /// Refuses a declared parameter, at the place where it was written.
  [[noreturn]] void refuse(const std::string& name, const std::string& message) const;

  const Settings& settings() const;
  /// In the order declared.
  const std::vector<Parameter>& resolved() const;

 private:
  struct State;

  double read_number(const std::string& name, double fallback, bool whole, Unit unit, Range range,
                     const std::string& description) const;
  const Node* written(const std::string& name) const;
  void declare(Parameter parameter) const;

  std::shared_ptr<State> state_;
  std::string prefix_;
};

}  // namespace warpline
