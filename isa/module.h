#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::isa {

/// From sm_80 on, the system keeps this much of each block's shared memory.
inline constexpr std::uint32_t reserved_shared_bytes = 1024;

struct KernelParameter {
  std::uint32_t offset = 0, size = 0;  ///< in the parameter bytes of a launch
};

struct Kernel {
  std::string name;                ///< mangled
  std::uint32_t registers = 0;     ///< a thread
  std::uint32_t shared_bytes = 0;  ///< the user's static bytes, without the reserved KiB
  std::uint32_t local_bytes = 0;   ///< a thread's stack, as far as the compiler can bound it
  std::uint32_t max_threads = 1024;
  std::uint32_t barriers = 0;
  std::vector<KernelParameter> parameters;
  /// False for a listing without `.nv.info` sections, whose kernels take whatever parameter bytes they are given.
  bool declares_parameters = false;
  bool has_control_bits = false;
  bool uses_clusters = false;
  std::vector<std::string> externals;  ///< functions that it calls and the module does not hold

  std::uint32_t parameter_base = 0;  ///< in constant bank 0
  size_t section = 0;

  std::uint32_t parameter_bytes() const {
    return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
  }
};

/// A `__device__`, `__constant__` or `__managed__` variable.
struct Variable {
  std::string name;
  std::uint64_t bytes = 0;
  bool constant = false, managed = false;
};

/// One instruction of a listing, not yet decoded.
struct CodeLine {
  std::string text;
  std::optional<std::array<std::uint64_t, 2>> encoding;
  int listing_line = 0;
  int source_file = -1, source_line = 0;  ///< the file indexes Module::source_files
};

/// Bytes of a section that hold the value of an expression over symbols.
struct Relocation {
  std::uint64_t offset = 0;
  std::uint32_t bytes = 0;
  std::string expression;
  int listing_line = 0;
};

struct Section {
  std::string name;
  std::uint64_t size = 0;
  std::vector<std::uint8_t> data;  ///< the rest, up to `size`, is zero
  std::vector<Relocation> relocations;
  std::vector<CodeLine> code;
  std::uint32_t registers = 0;

  bool is_code() const { return name.starts_with(".text."); }
  bool is_global() const { return name.starts_with(".nv.global"); }
  bool is_constant() const { return name.starts_with(".nv.constant"); }
};

/// A label: a place in a section.
struct Symbol {
  size_t section = 0;
  std::uint64_t offset = 0;
};

/// The contents of one listing.
struct Module {
  static constexpr std::uint32_t instruction_bytes = 16;

  std::string source_name;
  int target = 90;  ///< the sm number
  std::vector<Kernel> kernels;
  std::vector<Variable> variables;

  std::vector<Section> sections;
  std::map<std::string, Symbol, std::less<>> symbols;
  std::map<std::string, size_t, std::less<>> section_numbers;
  std::set<std::string, std::less<>> functions;  ///< defined here or only called
  std::vector<std::string> source_files;

  /// From sm_90 on, the reserved part of shared memory comes first.
  std::uint32_t first_shared_byte() const { return target >= 90 ? reserved_shared_bytes : 0; }
  /// The symbol for a label of a kernel typed by hand, which other kernels do not see and which has no letter case.
  static std::string local_label(const Section& section, std::string_view label);
  /// A symbol's offset in its section.
  std::optional<std::int64_t> offset_of(std::string_view symbol) const;

  /// By mangled name; null if there is none.
  const Kernel* find_kernel(std::string_view symbol) const;
  const Section* find_section(std::string_view name) const;
};

/// Reads the output of `nvdisasm -hex`, with or without `-g` and `-c`, or a kernel typed in the same syntax.
/// Instructions are only decoded when their kernel is first prepared for launch.
std::shared_ptr<const Module> parse_listing(std::string_view text, const std::string& source_name);

/// `scale(float*, int)` for `_Z5scalePfi`; a name that is not mangled stays as it is.
std::string demangle(const std::string& symbol);

}  // namespace warpline::isa
