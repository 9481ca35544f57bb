#pragma once

#include <gmock/gmock.h>

#include <string>

#include "sim/core/files.h"
#include "sim/report/record.h"
#include "sim/toolkit/process.h"
#include "tests/support/support.h"

namespace warpline::testing {

/// Drives the real program from a shell, in a scratch folder with a cache of its own.
class Cli : public ::testing::Test {
 protected:
  toolkit::Outcome shell(const std::string& script) const {
    const std::string path = (build_folder() / "bin").string() + ":" + toolkit::environment_variable("PATH");
    return toolkit::run_process(
        {{"bash", "-c", "cd \"$0\" || exit\n" + script, folder.path()},
         {{"PATH", path}, {"WARPLINE_CACHE", folder.path() / "cache"}, {"SOURCE", source_folder()}}});
  }

  /// The standard output of a script that must succeed.
  std::string output(const std::string& script) const {
    const toolkit::Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, 0) << script << "\n" << outcome.errors;
    return outcome.output;
  }

  void expect_refusal(const std::string& script, const std::string& cause) const {
    const toolkit::Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, 2) << script;
    EXPECT_THAT(outcome.errors, ::testing::HasSubstr(cause)) << script;
    EXPECT_EQ(outcome.output, "") << script;
  }

  std::string file(const std::string& name) const { return read_file(folder.path() / name); }
  report::Record record(const std::string& name) const { return report::load_record(folder.path() / name); }

  /// Copies `vector-add` to own/, as a user's workload that a test may change.
  void copy_workload() const { output("cp -r \"$SOURCE/workloads/vector-add\" own"); }

  ScratchFolder folder;
};

}  // namespace warpline::testing
