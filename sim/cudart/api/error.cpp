#include "sim/cudart/error.h"

#include <utility>

namespace warpline::cudart {
namespace {

struct ErrorWords {
  const char *name, *text;
};

ErrorWords words_for(Error error) {
  switch (error) {
    case Error::Success:
      return {"cudaSuccess", "no error"};
#define WARPLINE_CASE(name, code, text) \
  case Error::name:                     \
    return {"cudaError" #name, text};
      WARPLINE_CUDA_ERRORS(WARPLINE_CASE)
#undef WARPLINE_CASE
  }
  return {"unrecognized error code", "unrecognized error code"};
}

}  // namespace

Error& last_error() {
  thread_local Error error = Error::Success;
  return error;
}

extern "C" const char* cudaGetErrorName(Error error) { return words_for(error).name; }
extern "C" const char* cudaGetErrorString(Error error) { return words_for(error).text; }
extern "C" Error cudaPeekAtLastError() { return last_error(); }
extern "C" Error cudaGetLastError() { return std::exchange(last_error(), Error::Success); }

}  // namespace warpline::cudart
