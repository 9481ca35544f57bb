#include "sim/cudart/work.h"

#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

std::future<void> start_callback(std::function<void()> callback) {
  return std::async(std::launch::async, [callback = std::move(callback)] {
    Entry::forbid_on_this_thread();
    callback();
  });
}

Work host_work(std::function<void()> callback) {
  return [callback = std::move(callback)](Device& device, StreamId stream) {
    Runtime::instance().patience.wait([&, marker = device.mark(stream)] { device.synchronize(marker); });
    start_callback(callback).get();
  };
}

}  // namespace warpline::cudart
