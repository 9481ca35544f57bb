// Streams, events and host callbacks. Simulated time passes only while the program waits, so a query is a wait.

#include <algorithm>

#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

constexpr int highest_priority = -5, lowest_priority = 0;
constexpr unsigned event_flags = 7, event_without_timing = 2;

CUDA_API(cudaDeviceGetStreamPriorityRange, int* lowest, int* highest) {
  if (lowest) *lowest = lowest_priority;
  if (highest) *highest = highest_priority;
}

CUDA_API(cudaStreamCreateWithPriority, Stream* stream, unsigned flags, int priority) {
  require(stream && flags <= Streams::non_blocking);
  *stream = context().streams.create({flags, std::clamp(priority, highest_priority, lowest_priority)});
}

CUDA_API(cudaStreamCreateWithFlags, Stream* stream, unsigned flags) { cudaStreamCreateWithPriority(stream, flags, 0); }
CUDA_API(cudaStreamCreate, Stream* stream) { cudaStreamCreateWithFlags(stream, 0); }
CUDA_API(cudaStreamDestroy, Stream stream) { context().streams.destroy(stream); }

CUDA_STREAM_API(cudaStreamGetFlags, Stream stream, unsigned* flags) {
  at(flags) = context().streams.options(stream).flags;
}

CUDA_STREAM_API(cudaStreamGetPriority, Stream stream, int* priority) {
  at(priority) = context().streams.options(stream).priority;
}

CUDA_STREAM_API(cudaStreamGetId, Stream stream, Stream* id) { at(id) = context().streams.resolve(stream); }

CUDA_STREAM_API(cudaStreamGetDevice, Stream stream, int* device) {
  context().streams.resolve(stream);
  at(device) = 0;
}

/// Every attribute of a stream is a hint.
CUDA_STREAM_API(cudaStreamSetAttribute, Stream stream, int /*attribute*/, const void* value) {
  context().streams.resolve(stream);
  require(value != nullptr);
}

CUDA_STREAM_API(cudaStreamSynchronize, Stream stream) { context().streams.synchronize(stream); }
CUDA_STREAM_API(cudaStreamQuery, Stream stream) {
  require(context().streams.query(context().streams.mark(stream)), Error::NotReady);
}

CUDA_STREAM_API(cudaStreamWaitEvent, Stream stream, Event event, unsigned /*flags*/) {
  if (const auto& point = context().events[event].point) context().streams.wait(stream, *point);
}

CUDA_STREAM_API(cudaLaunchHostFunc, Stream stream, void (*callback)(void*), void* data) {
  require(callback != nullptr);
  context().streams.call_host(stream, [=] { callback(data); });
}

CUDA_STREAM_API(cudaStreamAddCallback, Stream stream, void (*callback)(Stream, Error, void*), void* data,
                unsigned flags) {
  require(callback && flags == 0);
  context().streams.call_host(stream, [=] { callback(stream, Error::Success, data); });
}

CUDA_API(cudaEventCreateWithFlags, Event* event, unsigned flags) {
  require(event && flags <= event_flags);
  *event = context().events.add({flags});
}

CUDA_API(cudaEventCreate, Event* event) { cudaEventCreateWithFlags(event, 0); }
CUDA_API(cudaEventDestroy, Event event) { context().events.remove(event); }

CUDA_STREAM_API(cudaEventRecord, Event event, Stream stream) {
  Context::EventState& state = context().events[event];
  state.point = context().streams.mark(stream);
}

CUDA_STREAM_API(cudaEventRecordWithFlags, Event event, Stream stream, unsigned /*flags*/) {
  cudaEventRecord(event, stream);
}

CUDA_API(cudaEventSynchronize, Event event) {
  if (const auto& point = context().events[event].point) context().streams.synchronize(*point);
}

CUDA_API(cudaEventQuery, Event event) {
  if (const auto& point = context().events[event].point) require(context().streams.query(*point), Error::NotReady);
}

CUDA_API(cudaEventElapsedTime, float* milliseconds, Event start, Event end) {
  const auto reached = [](Event event) {
    const auto& [flags, point] = context().events[event];
    require(point && !(flags & event_without_timing), Error::InvalidResourceHandle);
    context().streams.synchronize(*point);
    return point->marker;
  };
  at(milliseconds) = static_cast<float>(1e3 * context().device->seconds_between(reached(start), reached(end)));
}
CUDA_EXPORT(cudaEventElapsedTime_v2, cudaEventElapsedTime, false)

}  // namespace warpline::cudart
