#include "sim/core/bundled.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

namespace warpline {
namespace fs = std::filesystem;

std::string_view version() { return WARPLINE_VERSION; }

fs::path data_folder() { return WARPLINE_DATA_DIR; }

std::vector<fs::path> bundled_files(Bundle bundle) {
  std::vector<fs::path> files;
  const fs::path root = data_folder() / (bundle == Bundle::Configs ? "configs" : "workloads");
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(root, absent)) {
    if (entry.path().extension() == ".yaml") files.push_back(entry.path());
  }
  std::ranges::sort(files, {}, &fs::path::stem);
  return files;
}

fs::path locate(Bundle bundle, const std::string& name_or_path, const Location& where, const fs::path& folder) {
  const bool is_path = name_or_path.find('/') != std::string::npos;
  std::vector<std::string> names;
  for (const fs::path& file : is_path ? std::vector<fs::path>() : bundled_files(bundle)) {
    if (strcasecmp(file.stem().c_str(), name_or_path.c_str()) == 0) return file;
    names.push_back(file.stem());
  }
  fs::path path = folder / name_or_path;
  if (std::error_code error; fs::exists(path, error)) return path;
  const char* noun = bundle == Bundle::Configs ? "config" : "workload";
  if (path.has_extension() || is_path) {
    throw InputError(where, fmt::format("the {} file '{}' does not exist", noun, path.string()));
  }
  throw InputError(where,
                   fmt::format("no bundled {} is named '{}'; {}", noun, name_or_path, suggestion(name_or_path, names)));
}

}  // namespace warpline
