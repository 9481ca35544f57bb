#include "sim/cudart/entry.h"

#include <unistd.h>

#include <cstdio>
#include <thread>

#include "isa/fault.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {
namespace {

std::mutex entry_mutex;
thread_local bool entered_per_thread = false, in_callback = false;

Error error_for(isa::Fault::Kind kind) {
  using enum isa::Fault::Kind;
  switch (kind) {
    case IllegalAddress:
    case StackOverflow:
      return Error::IllegalAddress;
    case Misaligned:
      return Error::MisalignedAddress;
    case InvalidAddressSpace:
      return Error::InvalidAddressSpace;
    case IllegalInstruction:
      return Error::IllegalInstruction;
    case InvalidProgramCounter:
      return Error::InvalidPc;
    case Assert:
      return Error::Assert;
    default:
      return Error::LaunchFailure;
  }
}

/// The program's exit handlers are skipped: they would call the runtime again.
[[noreturn]] void end_process(exec::Verdict verdict, const char* reason) {
  give_verdict(verdict, reason);
  _exit(static_cast<int>(verdict));
}

}  // namespace

Entry::Entry(bool per_thread_stream) : lock_(entry_mutex) {
  entered_per_thread = per_thread_stream;
  std::fegetenv(&program_mode_);
  std::fesetenv(FE_DFL_ENV);
}

Entry::~Entry() { std::fesetenv(&program_mode_); }

bool Entry::per_thread_stream() { return entered_per_thread; }
void Entry::forbid_on_this_thread() { in_callback = true; }
bool Entry::permitted() { return !in_callback; }

void Entry::admit_others() {
  entry_mutex.unlock();
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  entry_mutex.lock();
}

Error Entry::explain_exception() {
  try {
    throw;
  } catch (const Error error) {
    return error;
  } catch (const isa::Fault& fault) {
    Runtime::instance().abandon_work(error_for(fault.kind));
    // On a card the call would never return, and the program has no way to go on from that.
    if (fault.kind == isa::Fault::Kind::Deadlock) end_process(exec::Verdict::Failed, fault.what());
    give_verdict(exec::Verdict::Failed, fault.what());
    return error_for(fault.kind);
  } catch (const InputError& refusal) {
    end_process(exec::Verdict::Refused, refusal.what());
  } catch (const std::bad_alloc&) {
    end_process(exec::Verdict::Refused, "this needs more memory than the host will give");
  } catch (const std::exception& failure) {
    end_process(exec::Verdict::Failed, failure.what());
  }
}

// A program may call the runtime from its own exit handlers, and queued work is finished after the last of them. So the
// linker sends the simulator's static and thread-local destructors here, where they are dropped.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
extern "C" int __wrap___cxa_thread_atexit(void (*)(void*), void*, void*) { return 0; }

}  // namespace warpline::cudart
