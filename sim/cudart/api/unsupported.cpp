#include "sim/cudart/entry.h"
#include "sim/cudart/runtime.h"

namespace warpline::cudart {

Error fail_unsupported(const char* name) {
  return Entry::run([&] { unsupported(name); });
}

#define UNSUPPORTED(name) \
  extern "C" Error name() { return fail_unsupported(#name); }
#include "unsupported.inc"
#undef UNSUPPORTED

}  // namespace warpline::cudart
