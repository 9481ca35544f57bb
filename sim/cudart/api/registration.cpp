// The functions that nvcc's generated code calls when a program starts and ends.

#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

struct FatbinWrapper {
  int magic, version;
  const void* fatbin;
};

extern "C" Binary* __cudaRegisterFatBinary(const FatbinWrapper* wrapper) {
  const Entry entry;
  return &Runtime::instance().registry.add_binary(wrapper->fatbin);
}

CUDA_API(__cudaRegisterFatBinaryEnd, Binary* /*binary*/) {}

CUDA_API(__cudaUnregisterFatBinary, Binary* binary) { Runtime::instance().registry.remove_binary(*binary); }

// These three have further arguments, which repeat what the device code says.
CUDA_API(__cudaRegisterFunction, Binary* binary, const void* stub, char* /*unused*/, const char* symbol) {
  Runtime::instance().registry.add_symbol(*binary, stub, symbol);
}

CUDA_EXPORT(__cudaRegisterVar, __cudaRegisterFunction, false)

CUDA_API(__cudaRegisterManagedVar, Binary* binary, void** pointer, char* /*unused*/, const char* symbol) {
  binary->managed.push_back({pointer, symbol});
}

/// Called before the host's code first touches a managed variable.
extern "C" bool __cudaInitModule(Binary* binary) {
  return Error::Success == Entry::run([&] {
           Runtime::instance().registry.load(*binary, *context().device);
           Runtime::instance().expect_polling();
         });
}

/// A kernel's handle is the address of its stub, so either names it.
CUDA_API(cudaGetKernel, const void** handle, const void* stub) { at(handle) = stub; }
CUDA_EXPORT(__cudaGetKernel, cudaGetKernel, false)

}  // namespace warpline::cudart
