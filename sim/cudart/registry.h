#pragma once

#include <list>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "isa/module.h"
#include "sim/workload/device.h"

namespace warpline::cudart {

/// The device code of one source file, or of several that were linked with `-rdc`.
struct Binary {
  struct ManagedVariable {
    void** pointer;  ///< through which the host's code reaches it
    std::string symbol;
  };

  const void* fatbin = nullptr;
  std::vector<ManagedVariable> managed;
  Code code;  ///< read when first needed
  int source_architecture = 0;
  std::optional<ModuleId> loaded;
};

/// A kernel, loaded, with the attributes that the program has set.
struct Function {
  const Binary* binary = nullptr;
  const isa::Kernel* kernel = nullptr;
  std::optional<int> max_dynamic_shared_bytes;
  int preferred_carveout = -1;
};

/// What nvcc's start-up code has announced, by the host addresses that stand for it. A binary is disassembled and
/// loaded only when something in it is used.
class Registry {
 public:
  Binary& add_binary(const void* fatbin);
  void remove_binary(const Binary& binary);
  void add_symbol(Binary& binary, const void* host_address, std::string symbol);

  void load(Binary& binary, Device& device);
  Function& function(const void* host_address, Device& device);
  DeviceRange variable(const void* host_address, Device& device);

  /// Forgets what was loaded and set. Gives the loaded binaries that have managed variables: the host's code would go
  /// on using those at their old addresses.
  std::vector<Binary*> unload();

 private:
  struct Symbol {
    Binary* binary;
    std::string name;
    Function function;
  };

  std::list<Binary> binaries_;
  std::unordered_map<const void*, Symbol> symbols_;
};

}  // namespace warpline::cudart
