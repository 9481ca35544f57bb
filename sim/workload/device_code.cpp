#include "sim/workload/device_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

#include "sim/core/files.h"
#include "sim/toolkit/cache.h"
#include "sim/toolkit/code.h"
#include "sim/toolkit/tools.h"
#include "sim/workload/kernels.h"

namespace warpline::workload {
namespace fs = std::filesystem;
namespace {

bool is_cuda_source(const fs::path& file) { return boost::iequals(file.extension().string(), ".cu"); }

/// A file that includes `source` and instantiates the templates among `wanted`, or `source` itself if there are none.
fs::path with_instantiations(const fs::path& source, const std::vector<std::string>& wanted, const Node& written) {
  std::string uses;
  for (const std::string& name : wanted) {
    std::string plain = name.substr(0, name.find('('));
    if (plain.starts_with("void ")) plain.erase(0, 5);
    if (plain.find('<') == std::string::npos) continue;
    const auto is_safe = [](unsigned char c) {
      return std::isalnum(c) || std::string_view("_:<>,- ").find(c) != std::string_view::npos;
    };
    if (!std::ranges::all_of(plain, is_safe)) written.refuse(fmt::format("'{}' is not the name of a kernel", name));
    uses += fmt::format("auto* warpline_kernel_{} = &{};\n", uses.size(), plain);
  }
  if (uses.empty() || !is_cuda_source(source)) return source;

  const std::string path = fs::absolute(source).lexically_normal();
  if (path.find_first_of("\"\n") != std::string::npos) written.refuse("nvcc cannot include a file with this name");
  const std::string text = fmt::format("#define WARPLINE_KERNELS\n#include \"{}\"\n{}", path, uses);
  fs::path file = toolkit::CacheKey().add(text).file("") / source.filename();
  if (!fs::exists(file)) write_file(file, text);
  return file;
}

fs::path existing_file(const Context& context, const Node& written) {
  fs::path file = context.path(&written);
  if (std::error_code error; !fs::is_regular_file(file, error)) {
    written.refuse(fmt::format("the file '{}' does not exist", file.string()));
  }
  return file;
}

/// A value may be `${text}`; any other is an expression.
std::vector<std::string> read_defines(const Context& context) {
  std::vector<std::string> defines;
  for (const Node& entry : optional_entries(context.workload.document, "defines")) {
    const bool is_text = entry.text().find("${") != std::string::npos;
    const std::string value = is_text ? context.scope.interpolate(entry) : to_text(context.scope.number(entry));
    // nvcc hands its options to a shell.
    const auto is_safe = [](unsigned char c) {
      return std::isalnum(c) || c == '_' || c == '.' || c == '+' || c == '-';
    };
    if (!is_valid_name(entry.key) || !std::ranges::all_of(value, is_safe)) {
      entry.refuse(fmt::format("expected a macro's name with a number or a word, got '{}'", value));
    }
    defines.push_back(entry.key + "=" + value);
  }
  return defines;
}

std::string ptx_of(const fs::path& file, int target, const std::vector<std::string>& defines) {
  if (!is_cuda_source(file)) return boost::iequals(file.extension().string(), ".ptx") ? read_file(file) : "";
  std::vector<std::string> options = {"-x", "cu", "-ptx", fmt::format("-arch=sm_{}", target)};
  for (const std::string& define : defines) options.push_back("-D" + define);
  return read_file(toolkit::nvcc(file, options));
}

}  // namespace

DeviceCode load_device_code(const Context& context, const std::vector<std::string>& wanted, int compute_capability,
                            bool needs_cubin) {
  const Node& document = context.workload.document;
  const Node *source = document.find("source"), *listing = document.find("listing");
  if (!source && !listing) document.refuse("the key 'source' is missing; it names a .cu, .ptx, .cubin or .sass file");
  const std::vector<std::string> defines = read_defines(context);
  if (!defines.empty() && !(source && is_cuda_source(context.path(source)))) {
    document.at("defines").refuse("needs a .cu file as the 'source'");
  }

  if (listing && defines.empty() && !(needs_cubin && source)) {
    Code code = toolkit::load_code(existing_file(context, *listing), compute_capability);
    const auto missing =
        std::ranges::find_if_not(wanted, [&](const auto& name) { return has_kernel(*code.module, name); });
    if (!source || missing == wanted.end()) return {std::move(code)};
    if (!toolkit::find_tool("nvcc")) {
      listing->refuse(fmt::format("has no kernel '{}', and compiling it needs nvcc, which is not installed", *missing));
    }
    // The points of one sweep should all run the same instruction set.
    compute_capability = code.module->target;
  }

  const fs::path file = with_instantiations(existing_file(context, *source), wanted, *source);
  DeviceCode loaded{(needs_cubin ? toolkit::load_cubin : toolkit::load_code)(file, compute_capability, defines)};
  Code& code = loaded.code;
  if (!code.module) code.module = isa::parse_listing(toolkit::disassemble(code.cubin, file), file);
  if (std::ranges::any_of(
          wanted, [&](const auto& name) { return !name.starts_with("_Z") && code.module->find_kernel(name); })) {
    loaded.ptx = ptx_of(file, code.module->target, defines);
  }
  return loaded;
}

}  // namespace warpline::workload
