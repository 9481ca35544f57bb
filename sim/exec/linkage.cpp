#include "sim/exec/linkage.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "sim/core/error.h"
#include "sim/toolkit/elf_file.h"

namespace warpline::exec {
namespace fs = std::filesystem;
namespace {

/// NVIDIA's closed libraries, which talk to its driver. A library's file and its functions share a prefix.
struct ClosedLibrary {
  std::string_view prefix, name;
};
constexpr ClosedLibrary closed_libraries[] = {
    {"cublas", "cuBLAS"},     {"cudnn", "cuDNN"},       {"cufft", "cuFFT"}, {"curand", "cuRAND's host API"},
    {"cusolver", "cuSOLVER"}, {"cusparse", "cuSPARSE"}, {"nccl", "NCCL"},   {"npp", "NPP"},
    {"nvjpeg", "nvJPEG"},
};

[[noreturn]] void refuse_library(const std::string& user, const ClosedLibrary& library) {
  throw InputError(
      fmt::format("{} needs {}, which works only with NVIDIA's driver and cannot be simulated; replace "
                  "those calls with kernels that are compiled into the program (CUB, Thrust and CUTLASS "
                  "are)",
                  user, library.name));
}

[[noreturn]] void refuse_driver_api(const fs::path& file, const std::string& evidence) {
  throw InputError(
      fmt::format("{} needs the CUDA driver API ({}), which is not simulated; use the runtime API, or "
                  "name its .cubin or .ptx file in a workload for 'warpline run'",
                  file.string(), evidence));
}

}  // namespace

void check_linkage(const fs::path& file) {
  const toolkit::ElfFile elf(file);
  const std::vector<std::string> libraries = elf.libraries();
  const auto library_named = [&](const std::string& prefix) {
    const auto found = std::ranges::find_if(libraries, [&](const auto& name) { return name.starts_with(prefix); });
    return found == libraries.end() ? std::string() : *found;
  };

  const std::string runtime = library_named("libcudart.so");
  for (const std::string& symbol : elf.imports()) {
    for (const ClosedLibrary& library : closed_libraries) {
      if (symbol.starts_with(library.prefix) && !library_named(fmt::format("lib{}", library.prefix)).empty()) {
        refuse_library(file, library);
      }
    }
    if (symbol.starts_with("cu") && std::isupper(symbol[2]) && !library_named("libcuda.so").empty()) {
      refuse_driver_api(file, "it calls " + symbol);
    }
  }
  if (runtime.empty() && elf.section(".nv_fatbin")) {
    throw InputError(
        fmt::format("{} is linked to the static CUDA runtime, which cannot be replaced; link it again "
                    "with 'nvcc -cudart shared' (in CMake, set CMAKE_CUDA_RUNTIME_LIBRARY to Shared)",
                    file.string()));
  }
  if (!runtime.empty() && runtime != "libcudart.so.12" && runtime != "libcudart.so.13") {
    throw InputError(fmt::format("{} needs {}; build it again with CUDA 12 or 13", file.string(), runtime));
  }
}

void refuse_driver_user(const fs::path& file) {
  for (const ClosedLibrary& library : closed_libraries) {
    if (file.filename().string().starts_with(fmt::format("lib{}", library.prefix)))
      refuse_library("the program", library);
  }
  check_linkage(file);
  refuse_driver_api(file, "it loads libcuda.so, as the static runtime also does unless linked with '-cudart shared'");
}

}  // namespace warpline::exec
