#include "sim/cudart/work.h"

#include "sim/cudart/entry.h"

namespace warpline::cudart {

std::future<void> start_callback(std::function<void()> callback) {
  return std::async(std::launch::async, [callback = std::move(callback)] {
    Entry::forbid_on_this_thread();
    callback();
  });
}

Work host_work(std::function<void()> callback) {
  return [callback = std::move(callback)](Device& device, StreamId stream) {
    device.synchronize(device.mark(stream));
    start_callback(callback).get();
  };
}

}  // namespace warpline::cudart
