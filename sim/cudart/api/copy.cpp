// Copies and memsets.

#include "sim/cudart/api/copy.h"

#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {
namespace {

/// One end of a box, found in the GPU's address space or else taken to be the program's ordinary, pageable memory.
struct Region {
  DeviceAddress start;
  size_t pitch, slice_pitch, span;
  std::optional<MemoryKind> kind;

  Copy::End slice(size_t z) const { return {start + z * slice_pitch, !kind || kind == MemoryKind::Pinned, pitch}; }
};

Region locate_region(const BoxCopy::End& end, Extent extent, bool must_be_mapped) {
  if (end.array) unsupported("a copy to or from a CUDA array");
  const auto& [x, y, z] = end.position;
  const size_t pitch = end.memory.pitch, slice_pitch = pitch * end.memory.height;
  require(end.memory.base != nullptr);
  require(extent.height * extent.depth == 1 || x + extent.width <= pitch, Error::InvalidPitchValue);
  require(extent.depth == 1 || y + extent.height <= end.memory.height);

  Region region{.start = address_of(end.memory.base) + x + y * pitch + z * slice_pitch,
                .pitch = pitch,
                .slice_pitch = slice_pitch,
                .span = extent.width + (extent.height - 1) * pitch + (extent.depth - 1) * slice_pitch};
  const std::optional<DeviceRange> range = context().device->find(region.start);
  require(range ? region.span <= range->address + range->bytes - region.start : !must_be_mapped);
  if (range) region.kind = range->kind;
  return region;
}

std::pair<Region, Region> locate_ends(const BoxCopy& copy) {
  using enum Direction;
  require(copy.direction <= Inferred, Error::InvalidMemcpyDirection);
  return {locate_region(copy.to, copy.extent, copy.direction == HostToDevice || copy.direction == DeviceToDevice),
          locate_region(copy.from, copy.extent, copy.direction == DeviceToHost || copy.direction == DeviceToDevice)};
}

Work copy_between(const Region& to, const Region& from, Extent extent, std::shared_ptr<const std::string> staged = {}) {
  return [=, staged = std::move(staged)](Device& device, StreamId stream) {
    for (size_t z = 0; z < extent.depth; ++z)
      device.copy({to.slice(z), from.slice(z), extent.width, extent.height}, stream);
  };
}

void copy_now(const BoxCopy& copy) {
  context().streams.submit(Stream::Default, copy_work(copy));
  context().streams.synchronize(Stream::Default);
}

/// Pageable memory is the program's again as soon as the call returns: a source is copied aside, and a destination is
/// waited for.
void copy_in(Stream stream, const BoxCopy& copy) {
  Streams& streams = context().streams;
  if (copy.extent.empty() || streams.capturing(stream)) return streams.submit(stream, copy_work(copy));
  auto [to, from] = locate_ends(copy);
  std::shared_ptr<const std::string> staged;
  if (!from.kind && to.kind) {
    staged = std::make_shared<const std::string>(reinterpret_cast<const char*>(from.start), from.span);
    from.start = address_of(staged->data());
  }
  streams.submit(stream, copy_between(to, from, copy.extent, staged));
  if (!to.kind) streams.synchronize(stream);
}

/// `allowed` is the one direction with a host end that makes sense.
void* inside_symbol(const void* symbol, size_t offset, size_t bytes, Direction direction, Direction allowed) {
  const DeviceRange range = Runtime::instance().registry.variable(symbol, *context().device);
  require(direction == allowed || direction >= Direction::DeviceToDevice, Error::InvalidMemcpyDirection);
  require(offset <= range.bytes && bytes <= range.bytes - offset);
  return reinterpret_cast<void*>(range.address + offset);
}

}  // namespace

Work copy_work(const BoxCopy& copy) {
  if (copy.extent.empty()) return [](Device&, StreamId) {};
  const auto [to, from] = locate_ends(copy);
  return copy_between(to, from, copy.extent);
}

Work fill_work(const PitchedPointer& memory, int value, Extent extent) {
  if (extent.empty()) return [](Device&, StreamId) {};
  const Region region = locate_region({.memory = memory}, extent, true);
  return [=](Device& device, StreamId stream) {
    const bool gapless = region.span == extent.width * extent.height * extent.depth;
    device.fill(region.start, static_cast<std::uint8_t>(value), gapless ? region.span : extent.width, stream);
    if (gapless) return;
    // The first row is repeated, which takes one operation a slice instead of one a row.
    const Copy::End first_row{region.start, region.slice(0).on_host, 0};
    for (size_t z = 0; z < extent.depth; ++z)
      device.copy({region.slice(z), first_row, extent.width, extent.height}, stream);
  };
}

CUDA_DEFAULT_STREAM_API(cudaMemcpy, void* to, const void* from, size_t bytes, Direction direction) {
  copy_now(BoxCopy::line(to, from, bytes, direction));
}

CUDA_STREAM_API(cudaMemcpyAsync, void* to, const void* from, size_t bytes, Direction direction, Stream stream) {
  copy_in(stream, BoxCopy::line(to, from, bytes, direction));
}

CUDA_DEFAULT_STREAM_API(cudaMemcpy2D, void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                        size_t height, Direction direction) {
  copy_now(BoxCopy::rows(to, to_pitch, from, from_pitch, width, height, direction));
}

CUDA_STREAM_API(cudaMemcpy2DAsync, void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                size_t height, Direction direction, Stream stream) {
  copy_in(stream, BoxCopy::rows(to, to_pitch, from, from_pitch, width, height, direction));
}

CUDA_DEFAULT_STREAM_API(cudaMemcpy3D, const BoxCopy* copy) { copy_now(at(copy)); }
CUDA_STREAM_API(cudaMemcpy3DAsync, const BoxCopy* copy, Stream stream) { copy_in(stream, at(copy)); }

CUDA_API(cudaMemcpyPeerAsync, void* to, int to_device, const void* from, int from_device, size_t bytes, Stream stream) {
  check_device(to_device);
  check_device(from_device);
  cudaMemcpyAsync(to, from, bytes, Direction::DeviceToDevice, stream);
}

CUDA_API(cudaMemcpyPeer, void* to, int to_device, const void* from, int from_device, size_t bytes) {
  cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, Stream::Legacy);
}

CUDA_DEFAULT_STREAM_API(cudaMemcpyToSymbol, const void* symbol, const void* from, size_t bytes, size_t offset,
                        Direction direction) {
  cudaMemcpy(inside_symbol(symbol, offset, bytes, direction, Direction::HostToDevice), from, bytes, direction);
}

CUDA_STREAM_API(cudaMemcpyToSymbolAsync, const void* symbol, const void* from, size_t bytes, size_t offset,
                Direction direction, Stream stream) {
  void* to = inside_symbol(symbol, offset, bytes, direction, Direction::HostToDevice);
  cudaMemcpyAsync(to, from, bytes, direction, stream);
}

CUDA_DEFAULT_STREAM_API(cudaMemcpyFromSymbol, void* to, const void* symbol, size_t bytes, size_t offset,
                        Direction direction) {
  cudaMemcpy(to, inside_symbol(symbol, offset, bytes, direction, Direction::DeviceToHost), bytes, direction);
}

CUDA_STREAM_API(cudaMemcpyFromSymbolAsync, void* to, const void* symbol, size_t bytes, size_t offset,
                Direction direction, Stream stream) {
  const void* from = inside_symbol(symbol, offset, bytes, direction, Direction::DeviceToHost);
  cudaMemcpyAsync(to, from, bytes, direction, stream);
}

CUDA_STREAM_API(cudaMemset3DAsync, PitchedPointer memory, int value, Extent extent, Stream stream) {
  context().streams.submit(stream, fill_work(memory, value, extent));
}

CUDA_STREAM_API(cudaMemset2DAsync, void* to, size_t pitch, int value, size_t width, size_t height, Stream stream) {
  cudaMemset3DAsync({to, pitch}, value, {width, height}, stream);
}

CUDA_STREAM_API(cudaMemsetAsync, void* to, int value, size_t bytes, Stream stream) {
  cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

/// It waits only for memory that the host can see.
CUDA_DEFAULT_STREAM_API(cudaMemset3D, PitchedPointer memory, int value, Extent extent) {
  cudaMemset3DAsync(memory, value, extent, Stream::Default);
  const std::optional<DeviceRange> range = context().device->find(address_of(memory.base));
  if (range && range->kind != MemoryKind::Device) context().streams.synchronize(Stream::Default);
}

CUDA_DEFAULT_STREAM_API(cudaMemset2D, void* to, size_t pitch, int value, size_t width, size_t height) {
  cudaMemset3D({to, pitch}, value, {width, height});
}

CUDA_DEFAULT_STREAM_API(cudaMemset, void* to, int value, size_t bytes) { cudaMemset2D(to, bytes, value, bytes, 1); }

}  // namespace warpline::cudart
