#include "sim/core/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <unordered_map>

#include "sim/core/files.h"

namespace warpline {
namespace {

constexpr std::uint64_t largest_yaml_file = 4 << 20;
constexpr int yaml_format = 1;

/// Copies yaml-cpp's graph into a tree. Aliases are expanded, so the limits are what stop a bomb or a cycle.
class TreeBuilder {
 public:
  void fill(Node& node, const YAML::Node& from, int depth) {
    if (depth > deepest) throw InputError(node.where, fmt::format("nested deeper than the limit of {}", deepest));
    if (from.IsScalar()) {
      node.kind = Node::Kind::Scalar;
      node.scalar = from.Scalar();
    }
    bytes_ += sizeof(Node) + node.path.size() + node.scalar.size();
    if (bytes_ > largest_tree) node.refuse("with its aliases expanded, the file passes the limit of 64 MiB");
    if (from.IsSequence()) fill_list(node, from, depth);
    if (from.IsMap()) fill_map(node, from, depth);
  }

 private:
  static constexpr int deepest = 32;
  static constexpr size_t largest_tree = 64 << 20;

  void fill_list(Node& node, const YAML::Node& from, int depth) {
    node.kind = Node::Kind::List;
    for (const YAML::Node& value : from) {
      Node item{.path = fmt::format("{}[{}]", node.path, node.children.size()),
                .where = {node.where.source, value.Mark().line + 1}};
      fill(item, value, depth + 1);
      node.children.push_back(std::move(item));
    }
  }

  void fill_map(Node& node, const YAML::Node& from, int depth) {
    node.kind = Node::Kind::Map;
    std::unordered_map<std::string, int> lines;
    for (const auto& pair : from) {
      const std::string& key = pair.first.Scalar();
      Node entry{.key = key,
                 .path = node.path.empty() ? key : node.path + "." + key,
                 .where = {node.where.source, pair.first.Mark().line + 1}};
      if (!pair.first.IsScalar()) throw InputError(entry.where, "expected a name as the key");
      if (const auto [first, fresh] = lines.emplace(key, entry.where.line); !fresh) {
        entry.refuse(fmt::format("duplicate key; it is also on line {}", first->second));
      }
      fill(entry, pair.second, depth + 1);
      node.children.push_back(std::move(entry));
    }
  }

  size_t bytes_ = 0;
};

/// yaml-cpp's messages say what it could not do, which is seldom what to change.
const char* likely_cause(const YAML::Exception& error, const std::string& text) {
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  if (text.starts_with("```")) return "; remove the ``` lines";
  if (has("\r") && !has("\n")) return "; its lines end in CR alone, so save it with LF or CRLF";
  if (has("\n\t")) return "; indent with spaces, not tabs";
  if (has("\u00a0")) return "; replace its no-break spaces with plain ones";
  if (error.msg.ends_with("flow not found"))
    return "; inside {...} or [...], put quotes round a value that has brackets";
  if (error.msg == YAML::ErrorMsg::MAP_VALUE)
    return "; check the indentation, and put quotes round a value that has ': '";
  return "";
}

void expect_kind(const Node& node, Node::Kind kind) {
  static constexpr const char* names[] = {"nothing", "a single value", "a list", "'key: value' entries"};
  if (node.kind == kind) return;
  const std::string got = node.is_scalar() ? "'" + node.scalar.substr(0, 80) + "'" : names[static_cast<int>(node.kind)];
  node.refuse(fmt::format("expected {}, got {}", names[static_cast<int>(kind)], got));
}

}  // namespace

const std::string& Node::text() const {
  expect_kind(*this, Kind::Scalar);
  return scalar;
}

double Node::quantity(Unit unit, Range range, double clock_hz) const {
  const std::string& typed = text();
  double value = 0;
  try {
    value = parse_quantity(typed, unit, clock_hz);
  } catch (const InputError& error) {
    refuse(error.what());
  }
  if (value < range.min || value > range.max) {
    refuse(fmt::format("expected {} to {}, got '{}'", format_quantity(range.min, unit),
                       format_quantity(range.max, unit), typed));
  }
  return value;
}

std::int64_t Node::integer(Range range, Unit unit, double clock_hz) const {
  constexpr double exact = 0x1p53;
  const double value = quantity(unit, {std::max(range.min, -exact), std::min(range.max, exact)}, clock_hz);
  // The reading changes with the clock only if it was typed as a time.
  const bool typed_as_time = clock_hz > 0 && parse_quantity(scalar, unit, 2 * clock_hz) != value;
  if (!typed_as_time && std::abs(value - std::round(value)) > 1e-12 * std::abs(value)) {
    refuse(fmt::format("expected a whole number{}{}, got '{}'", unit == Unit::None ? "" : " of ", unit_symbol(unit),
                       scalar));
  }
  return std::llround(value);
}

bool Node::flag() const { return choice({"true", "false", "yes", "no", "on", "off"}) % 2 == 0; }

size_t Node::choice(const std::vector<std::string>& names) const {
  const auto found = std::ranges::find_if(names, [&](const std::string& name) { return boost::iequals(name, text()); });
  if (found == names.end())
    refuse(fmt::format("'{}' is not one of the choices; {}", text(), suggestion(text(), names)));
  return found - names.begin();
}

const std::vector<Node>& Node::items() const {
  expect_kind(*this, Kind::List);
  return children;
}

const std::vector<Node>& Node::entries() const {
  expect_kind(*this, Kind::Map);
  return children;
}

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(entries(), name, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

const Node& Node::at(std::string_view name) const {
  const Node* found = find(name);
  if (!found) refuse(fmt::format("the key '{}' is missing", name));
  return *found;
}

void Node::allow_only(const std::vector<std::string>& keys) const {
  for (const Node& entry : entries()) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    if (entry.kind == Kind::Empty && entry.key.find_first_of(") ") != std::string::npos) {
      entry.refuse("unknown key; inside {...}, put quotes round a value that has a comma");
    }
    entry.refuse("unknown key; " + suggestion(entry.key, keys));
  }
}

void Node::refuse(const std::string& message) const {
  throw InputError(where, path.empty() ? message : path + ": " + message);
}

Node load_yaml(const std::filesystem::path& file) { return parse_yaml(read_file(file, largest_yaml_file), file); }

Node parse_yaml(const std::string& text, const std::string& source) {
  Node root{.where = {source, 1}};
  try {
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (document.IsNull()) continue;
      if (root.kind != Node::Kind::Empty) {
        throw InputError({source, document.Mark().line + 1}, "expected one YAML document, but a second starts here");
      }
      TreeBuilder().fill(root, document, 0);
    }
  } catch (const YAML::Exception& error) {
    throw InputError({source, error.mark.line + 1}, "not valid YAML: " + error.msg + likely_cause(error, text));
  }
  if (const Node* format = root.is_map() ? root.find("format") : nullptr) {
    if (format->integer({1, 1e9}) > yaml_format) format->refuse("this file needs a later Warpline");
    root.children.erase(root.children.begin() + (format - root.children.data()));
  }
  return root;
}

Node parse_assignment(const std::string& assignment, const std::string& option) {
  const Location where{option + " " + assignment};
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) throw InputError(where, "expected KEY=VALUE");
  const std::string key = boost::trim_copy(assignment.substr(0, equals));
  return {.kind = Node::Kind::Scalar,
          .key = key,
          .path = key,
          .where = where,
          .scalar = boost::trim_copy(assignment.substr(equals + 1))};
}

}  // namespace warpline
