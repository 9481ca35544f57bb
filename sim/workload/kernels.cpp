#include "sim/workload/kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

#include "sim/core/files.h"
#include "sim/toolkit/cache.h"
#include "sim/toolkit/code.h"
#include "sim/toolkit/tools.h"

namespace warpline::workload {
namespace fs = std::filesystem;
namespace {

/// `void ns::scale<4>(float*, int)` is `ns::scale<4>`, with `float*` and `int`.
struct Signature {
  explicit Signature(const std::string& demangled) : name(demangled.substr(demangled.starts_with("void ") ? 5 : 0)) {
    if (!name.ends_with(')')) return;
    for (size_t depth = 0, at = name.size(), end = at - 1; at-- > 0;) {
      depth += (name[at] == ')' || name[at] == '>') - (name[at] == '(' || name[at] == '<');
      if (depth > 1 || (depth == 1 && name[at] != ',')) continue;
      const size_t start = name.find_first_not_of(' ', at + 1);
      if (start < end) parameters.insert(parameters.begin(), name.substr(start, end - start));
      end = at;
      if (depth > 0) continue;
      name.resize(at);
      return;
    }
  }

  std::string name;
  std::vector<std::string> parameters;
};

/// Without spaces, and without the `u` of `16u`.
std::string squeezed(const std::string& name) {
  std::string kept;
  for (const char letter : name) {
    const size_t number = kept.find_last_not_of("0123456789");
    const bool after_number =
        number != std::string::npos && number + 1 < kept.size() && std::ispunct(kept[number]) && kept[number] != '_';
    const bool is_suffix = after_number && (letter == 'u' || letter == 'l');
    if (letter != ' ' && !is_suffix) kept += letter;
  }
  return kept;
}

/// Whether `typed` is the symbol, or its demangled form less any of its namespaces, template arguments and parameters.
bool is_name_for(const std::string& typed, const std::string& symbol) {
  if (typed == symbol) return true;
  const Signature wanted(typed), actual(isa::demangle(symbol));
  if (typed.ends_with(')') && !std::ranges::equal(wanted.parameters, actual.parameters, {}, squeezed, squeezed)) {
    return false;
  }
  const std::string name =
      typed.find('<') == std::string::npos ? actual.name.substr(0, actual.name.find('<')) : actual.name;
  return ("::" + squeezed(name)).ends_with("::" + squeezed(wanted.name));
}

template <class Symbol>
const Symbol& find_symbol(const std::vector<Symbol>& symbols, const std::string& typed, const char* noun,
                          const Node& written) {
  std::vector<const Symbol*> found;
  for (const Symbol& symbol : symbols) {
    if (symbol.name == typed) return symbol;
    if (is_name_for(typed, symbol.name)) found.push_back(&symbol);
  }
  if (found.size() == 1) return *found.front();

  std::vector<std::string> names;
  names.reserve(symbols.size());
  for (const Symbol* symbol : found) names.push_back(isa::demangle(symbol->name));
  if (!found.empty()) written.refuse(fmt::format("'{}' could be any of: {}", typed, fmt::join(names, "; ")));
  for (const Symbol& symbol : symbols) names.push_back(Signature(isa::demangle(symbol.name)).name);
  written.refuse(fmt::format("the code has no {} named '{}'; {}", noun, typed, suggestion(typed, names)));
}

bool is_cuda_source(const fs::path& file) { return boost::iequals(file.extension().string(), ".cu"); }

/// A file that includes `source` and instantiates the templates among `wanted`, or `source` itself if there are none.
fs::path with_instantiations(const fs::path& source, const std::vector<std::string>& wanted, const Node& written) {
  std::string uses;
  for (const std::string& name : wanted) {
    const std::string plain = Signature(name).name;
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

}  // namespace

Code load_device_code(const Context& context, const std::vector<std::string>& wanted, int compute_capability,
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
    const auto missing = std::ranges::find_if(wanted, [&](const std::string& name) {
      return std::ranges::none_of(code.module->kernels, [&](const auto& each) { return is_name_for(name, each.name); });
    });
    if (!source || missing == wanted.end()) return code;
    if (!toolkit::find_tool("nvcc")) {
      listing->refuse(fmt::format("has no kernel '{}', and compiling it needs nvcc, which is not installed", *missing));
    }
    // The points of one sweep should all run the same instruction set.
    compute_capability = code.module->target;
  }

  const fs::path file = with_instantiations(existing_file(context, *source), wanted, *source);
  if (!needs_cubin) return toolkit::load_code(file, compute_capability, defines);
  Code code = toolkit::load_cubin(file, compute_capability, defines);
  code.module = isa::parse_listing(toolkit::disassemble(code.cubin, file), file);
  return code;
}

const isa::Kernel& find_kernel(const isa::Module& module, const std::string& name, const Node& written) {
  return find_symbol(module.kernels, name, "kernel", written);
}

const isa::Variable& find_variable(const isa::Module& module, const std::string& name, const Node& written) {
  return find_symbol(module.variables, name, "variable", written);
}

std::string function_name(const isa::Kernel& kernel) { return Signature(isa::demangle(kernel.name)).name; }

std::vector<std::string> parameter_types(const isa::Kernel& kernel) {
  return Signature(isa::demangle(kernel.name)).parameters;
}

}  // namespace warpline::workload
