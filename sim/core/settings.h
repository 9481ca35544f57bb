#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/core/yaml.h"

namespace warpline {

/// One value of a config, as written.
struct Setting {
  Node value;
  std::string origin;  ///< `measured`, `published`, `assumed`, or `set` for the command line
  std::string source;  ///< the document or method behind it, if the file says
};

/// A config's values by dotted key, after `extends` and `--set`, before any model has read them.
///
/// A value is written plainly, which counts as assumed, or as `{measured: 33, source: pointer chase}`.
class Settings {
 public:
  /// `name_or_path` is a bundled config or a file; `overrides` come from parse_assignment.
  static Settings load(const std::string& name_or_path, const std::vector<Node>& overrides = {});

  void set(const Node& assignment);

  /// The stem of the file that was asked for.
  const std::string& name() const { return name_; }
  /// The sort of machine, such as `gpu`. Refuses a config that does not say.
  const Node& kind() const;
  const std::map<std::string, Setting>& values() const { return values_; }
  /// The file that was asked for, and those that it extends.
  const std::vector<std::filesystem::path>& files() const { return files_; }

 private:
  void merge_file(const std::filesystem::path& file, std::vector<std::filesystem::path> heirs);
  void merge(const Node& entry);

  std::string name_;
  Location where_;
  std::vector<std::filesystem::path> files_;
  std::map<std::string, Setting> values_;
};

}  // namespace warpline
