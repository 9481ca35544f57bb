#include "sim/cudart/runtime.h"

#include <fmt/core.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "sim/cudart/entry.h"

namespace warpline::cudart {
namespace {

[[gnu::destructor]] void finish_at_exit() {
  Entry::run([] { Runtime::instance().finish(); });
}

}  // namespace

Context::Context(const exec::Setup& setup)
    : device(gpu::make_simulated_gpu(setup.parameters(), setup.options)), streams(*device, [this] {
        for (const DeviceAddress address : std::exchange(freed_in_stream, {})) device->release(address);
        if (std::exchange(unsaved_launches, false)) exec::Session::inherited().add_results(device->take_launches());
      }) {}

Runtime& Runtime::instance() {
  static Runtime runtime;
  return runtime;
}

const DeviceProperties& Runtime::properties() {
  if (!properties_) properties_ = gpu::describe_gpu(exec::Session::inherited().setup().parameters());
  return *properties_;
}

Context& Runtime::context() {
  require(sticky_ == Error::Success, sticky_);
  used_lately_ = true;
  if (!context_) {
    context_ = std::make_unique<Context>(exec::Session::inherited().setup());
    properties_ = context_->device->properties();
    owner_ = getpid();
  }
  return *context_;
}

void Runtime::abandon_work(Error sticky) {
  sticky_ = sticky;
  try {
    exec::Session::inherited().add_results(context_->device->take_results());
  } catch (const std::exception& error) {
    warn(error.what());
  }
}

bool Runtime::usable() const { return context_ && sticky_ == Error::Success && owner_ == getpid(); }

void Runtime::drain() {
  if (usable()) context_->streams.synchronize();
}

void Runtime::finish() {
  drain();
  if (usable()) exec::Session::inherited().add_results(context_->device->take_results());
}

void Runtime::reset() {
  finish();
  // As on a card, a process that has faulted does not get its GPU back.
  if (sticky_ != Error::Success) {
    sticky_ = Error::DevicesUnavailable;
    return;
  }
  context_.reset();
  ++resets_;
  for (Binary* binary : registry.unload()) registry.load(*binary, *context().device);
}

void Runtime::expect_polling() {
  if (std::exchange(expects_polling_, true)) return;
  std::thread([this] {
    for (;;) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      Entry::run([this] {
        if (!std::exchange(used_lately_, false)) drain();
      });
    }
  }).detach();
}

void Runtime::step_aside() {
  const int resets = resets_;
  Entry::admit_others();
  require(sticky_ == Error::Success, sticky_);
  require(resets == resets_, Error::DevicesUnavailable);
}

void warn(const std::string& message) {
  static std::set<std::string> given;
  std::fflush(stdout);
  if (given.insert(message).second) fmt::print(stderr, "warpline: {}\n", message);
}

void give_verdict(exec::Verdict verdict, const std::string& reason) {
  warn(reason);
  try {
    exec::Session::inherited().add_verdict(verdict);
  } catch (const InputError& error) {
    warn(error.what());
  }
}

void unsupported(const std::string& feature) {
  give_verdict(exec::Verdict::Refused, feature + " is not simulated; the call fails with cudaErrorNotSupported");
  throw Error::NotSupported;
}

}  // namespace warpline::cudart
