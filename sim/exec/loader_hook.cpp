// The dynamic loader consults this library, named in LD_AUDIT, before it looks for any other. Unlike a search path it
// outranks DT_RPATH and sees dlopen, in the program and all its children, so nothing reaches a real GPU unnoticed.
// It goes into every one of those processes, so it uses only the C library.

#include "sim/exec/loader_hook.h"

#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace warpline::exec {
namespace {

bool begins(const char* text, const char* prefix) { return std::strncmp(text, prefix, std::strlen(prefix)) == 0; }

/// Ends the process, leaving `exec` to explain why.
[[noreturn]] void refuse(const char* session, const link_map& asker) {
  char file[PATH_MAX], link[PATH_MAX];
  std::snprintf(link, sizeof link, "%s/%s", session, culprit_link);
  if (realpath(*asker.l_name ? asker.l_name : "/proc/self/exe", file)) {
    [[maybe_unused]] const bool first = symlink(file, link) == 0;
  }
  _exit(2);
}

}  // namespace

extern "C" unsigned la_version(unsigned /*newest*/) { return 1; }

extern "C" char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  const char* session = std::getenv(session_variable);
  const char* file = basename(name);
  if (flag == LA_SER_ORIG && session && (begins(file, "libcudart.so") || begins(file, "libcuda.so"))) {
    static char drop_in[PATH_MAX];
    std::snprintf(drop_in, sizeof drop_in, "%s/%s/%s", session, runtimes_link, file);
    if (access(drop_in, R_OK) == 0) return drop_in;
    refuse(session, *reinterpret_cast<const link_map*>(*cookie));
  }
  return const_cast<char*>(name);
}

}  // namespace warpline::exec
