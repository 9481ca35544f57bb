#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/error.h"
#include "sim/core/units.h"

namespace warpline {

/// Inclusive limits, in a unit's base.
struct Range {
  double min, max;
};

/// A YAML value that knows where it was written. Every accessor throws an InputError that gives the file, the line,
/// the key and what was expected.
struct Node {
  enum class Kind { Empty, Scalar, List, Map };

  Kind kind = Kind::Empty;
  std::string key;   ///< its key in the parent map
  std::string path;  ///< from the root, such as `launches[0].grid`
  Location where;
  std::string scalar;
  std::vector<Node> children;  ///< a list's items or a map's entries, in the order written

  bool is_scalar() const { return kind == Kind::Scalar; }
  bool is_list() const { return kind == Kind::List; }
  bool is_map() const { return kind == Kind::Map; }

  const std::string& text() const;
  double quantity(Unit unit, Range range, double clock_hz = 0) const;
  /// A whole number; a time typed for Unit::Cycles is rounded to the nearest cycle.
  std::int64_t integer(Range range, Unit unit = Unit::None, double clock_hz = 0) const;
  bool flag() const;
  /// The index of this scalar among `names`, whatever its letter case.
  size_t choice(const std::vector<std::string>& names) const;

  const std::vector<Node>& items() const;
  const std::vector<Node>& entries() const;
  const Node* find(std::string_view name) const;
  const Node& at(std::string_view name) const;
  /// Refuses a map with any other key, naming the nearest of these.
  void allow_only(const std::vector<std::string>& keys) const;

  [[noreturn]] void refuse(const std::string& message) const;
};

/// Reads one YAML document. Refuses duplicate keys, and files past the limits on size, depth and values.
/// A top-level `format` key is checked against the version that this build reads, and removed.
Node load_yaml(const std::filesystem::path& file);
Node parse_yaml(const std::string& text, const std::string& source);

/// A scalar from `KEY=VALUE`, as given to `option`. Its `path` is KEY.
Node parse_assignment(const std::string& assignment, const std::string& option = "--set");

}  // namespace warpline
