#pragma once

#include <cfenv>
#include <mutex>

#include "sim/cudart/error.h"

namespace warpline::cudart {

/// A stay inside the runtime: one thread at a time, in the default floating-point mode whatever the program's is.
class Entry {
 public:
  explicit Entry(bool per_thread_stream = false);
  ~Entry();
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

  /// Whether the current call came from code built with `--default-stream per-thread`.
  static bool per_thread_stream();
  /// Marks this thread as running a host callback, from which calls are not permitted.
  static void forbid_on_this_thread();
  static bool permitted();
  /// From inside: lets other threads in for a moment.
  static void admit_others();

  /// Runs `body` inside the runtime and gives the error that it ends with.
  template <class Body>
  static Error run(Body body, bool per_thread_stream = false) {
    if (!permitted()) return last_error() = Error::NotPermitted;
    const Entry entry(per_thread_stream);
    try {
      body();
      return Error::Success;
    } catch (...) {
      const Error error = explain_exception();
      return error == Error::NotReady ? error : last_error() = error;  // That one is an answer, not a failure.
    }
  }

 private:
  /// Reports a fault, and ends the process where it cannot go on.
  static Error explain_exception();

  std::lock_guard<std::mutex> lock_;
  std::fenv_t program_mode_;
};

using AnyFunction = void();

template <auto function, bool per_thread_stream, class... Arguments>
auto exported(void (*)(Arguments...)) {
  return +[](Arguments... arguments) { return Entry::run([&] { function(arguments...); }, per_thread_stream); };
}

/// Exports `function`, which returns nothing and throws, as the C function `symbol`, which returns cudaError_t.
/// An indirect function lets a template stand behind a C name without repeating the parameters.
#define CUDA_EXPORT(symbol, function, per_thread_stream)                                    \
  extern "C" AnyFunction* warpline_resolve_##symbol() {                                     \
    return reinterpret_cast<AnyFunction*>(exported<function, per_thread_stream>(function)); \
  }                                                                                         \
  extern "C" [[gnu::ifunc("warpline_resolve_" #symbol)]] void warpline_export_##symbol() asm(#symbol);

/// Begins the definition of a function of the runtime API.
#define CUDA_API(name, ...)      \
  void name(__VA_ARGS__);        \
  CUDA_EXPORT(name, name, false) \
  void name(__VA_ARGS__)

/// The same for one that takes a stream, and for one that implies the default stream. Each has a second symbol.
#define CUDA_STREAM_API(name, ...)     \
  void name(__VA_ARGS__);              \
  CUDA_EXPORT(name##_ptsz, name, true) \
  CUDA_API(name, __VA_ARGS__)
#define CUDA_DEFAULT_STREAM_API(name, ...) \
  void name(__VA_ARGS__);                  \
  CUDA_EXPORT(name##_ptds, name, true)     \
  CUDA_API(name, __VA_ARGS__)

}  // namespace warpline::cudart
