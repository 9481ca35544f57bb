#pragma once

#include <functional>
#include <future>

#include "sim/workload/device.h"

namespace warpline::cudart {

/// Something that can be queued on a device, at once or from a graph.
using Work = std::function<void(Device&, StreamId)>;

/// Starts a host callback on a thread of its own, from which the runtime may not be called.
std::future<void> start_callback(std::function<void()> callback);

/// Finishes the stream's work, then runs the callback to its end.
Work host_work(std::function<void()> callback);

}  // namespace warpline::cudart
