// Runs the conformance forms on this machine's GPU and prints their record.

#include <cstdio>
#include <exception>

#include "sim/core/files.h"
#include "validation/conformance/suite.h"
#include "validation/device/real_gpu.h"

int main(int count, char** arguments) try {
  using namespace warpline;
  if (count != 2) {
    std::fputs("usage: warpline-conformance forms.txt > record.txt\n", stderr);
    return 2;
  }
  const auto forms = conformance::expand_forms(read_file(arguments[1]));
  const auto device = validation::open_real_gpu();
  const int target = device->properties().compute_capability;
  const auto record =
      conformance::run_forms(*device, {.cubin = conformance::assemble_forms(forms, target)}, forms, target);
  std::fputs(conformance::format_record(record, device->properties().name).c_str(), stdout);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "warpline-conformance: %s\n", error.what());
  return 1;
}
