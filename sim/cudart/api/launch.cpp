// Launches, and what can be asked and set about a kernel.

#include "sim/cudart/api/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "sim/cudart/api/attributes.h"
#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

using isa::Dim3;

struct LaunchAttribute {
  enum Id { Cooperative = 2, ClusterShape = 4, ProgrammaticEvent = 7, CompletionEvent = 12, DeviceUpdatable = 13 };

  Id id;
  alignas(8) std::array<unsigned, 16> value;
};

/// cudaLaunchConfig_t.
struct LaunchConfiguration {
  Dim3 grid, block;
  size_t shared_bytes;
  Stream stream;
  const LaunchAttribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

/// cudaFuncAttributes.
struct FunctionAttributes {
  size_t shared_bytes, constant_bytes, local_bytes;
  int max_threads, registers, source_architecture, real_architecture, caches_in_l1;
  int max_dynamic_shared_bytes, preferred_carveout;
  std::array<int, 6> clusters;
};

namespace {

/// `<<<>>>` pushes one before the arguments are evaluated, and those may launch kernels too.
thread_local std::vector<LaunchConfiguration> pushed_configurations;

Function& function_for(const void* stub) { return Runtime::instance().registry.function(stub, *context().device); }

Launch bare_launch(const Function& function, Dim3 grid, Dim3 block, size_t shared_bytes) {
  return {.module = *function.binary->loaded,
          .kernel = function.kernel->name,
          .shape = {grid, block, static_cast<std::uint32_t>(shared_bytes)}};
}

std::int64_t max_dynamic_shared(const Function& function) {
  return function.max_dynamic_shared_bytes.value_or(
      std::max<std::int64_t>(attribute(Attribute::SharedPerBlock) - function.kernel->shared_bytes, 0));
}

int resident_blocks(const Function& function, int threads, size_t shared_bytes) {
  if (threads > std::min<int>(function.kernel->max_threads, properties().max_threads_per_block) ||
      std::cmp_greater(shared_bytes, max_dynamic_shared(function))) {
    return 0;
  }
  return context().device->blocks_per_sm(bare_launch(function, {}, {static_cast<unsigned>(threads)}, shared_bytes));
}

/// The greatest number up to `high` that `fits`, given that all below it do; 0 if none does.
template <class Fits>
int greatest_that(int high, Fits fits) {
  int low = 0;
  while (low < high) {
    const int middle = high - (high - low) / 2;
    fits(middle) ? low = middle : high = middle - 1;
  }
  return low;
}

/// Programs often leave a launch unchecked, so its refusal is explained as well as returned.
void check_launch(const Function& function, Dim3 grid, Dim3 block, size_t shared_bytes, bool cooperative) {
  const auto check = [&](bool holds, Error error, const char* reason, std::int64_t limit = 0) {
    if (holds) return;
    warn(fmt::format("{} was not launched as <<<({}, {}, {}), ({}, {}, {}), {}>>>: {}",
                     isa::demangle(function.kernel->name), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                     shared_bytes, fmt::format(fmt::runtime(reason), limit)));
    throw error;
  };
  const DeviceProperties& gpu = properties();
  const Error bad_shape = cuda_major == 12 ? Error::InvalidConfiguration : Error::InvalidValue;
  const unsigned max_threads = gpu.max_threads_per_block;
  check(std::min({grid.x, grid.y, grid.z, block.x, block.y, block.z}) > 0, bad_shape, "a dimension is zero");
  check(grid.x <= INT32_MAX && grid.y <= 65535 && grid.z <= 65535, bad_shape,
        "a grid is at most (2147483647, 65535, 65535)");
  check(block.x <= max_threads && block.y <= max_threads && block.z <= 64 && block.count() <= max_threads, bad_shape,
        "a block has at most {} threads, and at most 64 in z", max_threads);
  check(block.count() <= function.kernel->max_threads, Error::InvalidValue, "its launch bounds allow {} threads",
        function.kernel->max_threads);
  check(std::cmp_less_equal(shared_bytes, max_dynamic_shared(function)), Error::InvalidValue,
        "it may have {} bytes of dynamic shared memory; cudaFuncSetAttribute can allow more",
        max_dynamic_shared(function));
  const std::int64_t resident = resident_blocks(function, static_cast<int>(block.count()), shared_bytes);
  check(resident > 0, Error::LaunchOutOfResources,
        "one block needs more warps, registers or shared memory than an SM has");
  check(!cooperative || std::cmp_less_equal(grid.count(), resident * gpu.sms), Error::CooperativeLaunchTooLarge,
        "the GPU holds {} such blocks at once, and a cooperative launch must fit", resident * gpu.sms);
}

}  // namespace

Work launch_work(const void* stub, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes, bool cooperative) {
  const Function& function = function_for(stub);
  check_launch(function, grid, block, shared_bytes, cooperative);
  Launch launch = bare_launch(function, grid, block, shared_bytes);
  launch.cooperative = cooperative;
  launch.stack_bytes = context().limit_values[StackBytes];
  launch.heap_bytes = context().limit_values[HeapBytes];
  launch.parameters.resize(function.kernel->parameter_bytes());
  for (const auto& [offset, size] : function.kernel->parameters) {
    require(at(arguments) != nullptr);
    std::memcpy(&launch.parameters[offset], *arguments++, size);
  }
  return [launch = std::move(launch)](Device& device, StreamId stream) {
    device.launch(launch, stream);
    context().unsaved_launches = true;
  };
}

extern "C" unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes, Stream stream) {
  pushed_configurations.push_back({grid, block, shared_bytes, stream});
  return 0;
}

CUDA_API(__cudaPopCallConfiguration, Dim3* grid, Dim3* block, size_t* shared_bytes, Stream* stream) {
  require(!pushed_configurations.empty(), Error::MissingConfiguration);
  const LaunchConfiguration& last = pushed_configurations.back();
  std::tie(*grid, *block, *shared_bytes, *stream) = std::tie(last.grid, last.block, last.shared_bytes, last.stream);
  pushed_configurations.pop_back();
}

CUDA_STREAM_API(cudaLaunchKernel, const void* stub, Dim3 grid, Dim3 block, void** arguments, size_t shared_bytes,
                Stream stream) {
  context().streams.submit(stream, launch_work(stub, grid, block, arguments, shared_bytes));
}
CUDA_EXPORT(__cudaLaunchKernel, cudaLaunchKernel, false)
CUDA_EXPORT(__cudaLaunchKernel_ptsz, cudaLaunchKernel, true)

CUDA_STREAM_API(cudaLaunchCooperativeKernel, const void* stub, Dim3 grid, Dim3 block, void** arguments,
                size_t shared_bytes, Stream stream) {
  context().streams.submit(stream, launch_work(stub, grid, block, arguments, shared_bytes, true));
}

/// The attributes that are not named here are hints.
CUDA_STREAM_API(cudaLaunchKernelExC, const LaunchConfiguration* configuration, const void* stub, void** arguments) {
  const auto& [grid, block, shared_bytes, stream, attributes, count] = at(configuration);
  bool cooperative = false;
  for (const auto& [id, value] : std::span(attributes, count)) {
    using enum LaunchAttribute::Id;
    if (id == Cooperative) cooperative = value[0] != 0;
    if (id == ClusterShape && value[0] * value[1] * value[2] > 1) unsupported("a launch in thread block clusters");
    if (id == ProgrammaticEvent || id == CompletionEvent || id == DeviceUpdatable) {
      unsupported(fmt::format("launch attribute {}", static_cast<int>(id)));
    }
  }
  context().streams.submit(stream, launch_work(stub, grid, block, arguments, shared_bytes, cooperative));
}

CUDA_API(cudaFuncGetAttributes, FunctionAttributes* attributes, const void* stub) {
  const Function& function = function_for(stub);
  const isa::Module& module = *function.binary->code.module;
  const isa::Section* constants = module.find_section(".nv.constant3");
  at(attributes) = {
      .shared_bytes = function.kernel->shared_bytes,
      .constant_bytes = constants ? constants->size : 0,
      .local_bytes = function.kernel->local_bytes,
      .max_threads = greatest_that(1024, [&](int threads) { return resident_blocks(function, threads, 0) > 0; }),
      .registers = static_cast<int>(function.kernel->registers),
      .source_architecture = function.binary->source_architecture,
      .real_architecture = module.target,
      .max_dynamic_shared_bytes = static_cast<int>(max_dynamic_shared(function)),
      .preferred_carveout = function.preferred_carveout};
}

CUDA_API(cudaFuncSetAttribute, const void* stub, int which, int value) {
  constexpr int max_dynamic_shared_bytes = 8, preferred_carveout = 9, last_of_clusters = 15;
  Function& function = function_for(stub);
  require(which >= max_dynamic_shared_bytes && which <= last_of_clusters);
  if (which == max_dynamic_shared_bytes) {
    require(value >= 0 && value <= properties().max_shared_per_block - function.kernel->shared_bytes);
    function.max_dynamic_shared_bytes = value;
  } else if (which == preferred_carveout) {
    require(value >= -1 && value <= 100);
    function.preferred_carveout = value;
  } else {
    unsupported("a kernel attribute for thread block clusters");
  }
}

CUDA_API(cudaKernelSetAttributeForDevice, const void* stub, int which, int value, int device) {
  check_device(device);
  cudaFuncSetAttribute(stub, which, value);
}

CUDA_API(cudaFuncSetCacheConfig, const void* stub, int /*hint*/) { function_for(stub); }
CUDA_EXPORT(cudaFuncSetSharedMemConfig, cudaFuncSetCacheConfig, false)

CUDA_API(cudaFuncGetName, const char** name, const void* stub) { at(name) = function_for(stub).kernel->name.c_str(); }

CUDA_API(cudaFuncGetParamInfo, const void* stub, size_t index, size_t* offset, size_t* size) {
  const auto& parameters = function_for(stub).kernel->parameters;
  require(index < parameters.size());
  at(offset) = parameters[index].offset;
  if (size) *size = parameters[index].size;
}

CUDA_API(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* stub, int threads,
         size_t shared_bytes) {
  require(threads > 0);
  at(blocks) = resident_blocks(function_for(stub), threads, shared_bytes);
}
CUDA_EXPORT(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, cudaOccupancyMaxActiveBlocksPerMultiprocessor,
            false)

CUDA_API(cudaOccupancyAvailableDynamicSMemPerBlock, size_t* shared_bytes, const void* stub, int blocks, int threads) {
  const Function& function = function_for(stub);
  const auto fits = [&](int bytes) { return resident_blocks(function, threads, bytes) >= blocks; };
  require(blocks > 0 && threads > 0 && fits(0));
  at(shared_bytes) = greatest_that(static_cast<int>(max_dynamic_shared(function)), fits);
}

}  // namespace warpline::cudart
