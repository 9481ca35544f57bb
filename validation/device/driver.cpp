#include "validation/device/driver.h"

#include <dlfcn.h>

#include "sim/core/error.h"

namespace warpline::validation::driver {

void* entry_point(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) throw InputError("no NVIDIA driver here: libcuda.so.1 could not be loaded");
  void* const entry = dlsym(library, name);
  if (!entry) throw InputError(std::string("the NVIDIA driver is too old: it lacks ") + name);
  return entry;
}

void check(Status status, const char* name) {
  if (status == Success) return;
  const char* text = nullptr;
  attempt("cuGetErrorString", status, &text);
  const std::string message = std::string(name) + ": " + (text ? text : "error " + std::to_string(status));
  if (status >= FirstKernelFault && status <= LastKernelFault) throw WorkFailure(message);
  throw InputError(message);
}

}  // namespace warpline::validation::driver
