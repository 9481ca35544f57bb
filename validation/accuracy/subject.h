#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <vector>

#include "sim/exec/session.h"
#include "validation/profiler/profile.h"

namespace warpline::validation {

/// Something that runs both on a card and on the simulator: a whole program or a kernel workload.
struct Subject {
  std::string name;                  ///< as a recording gives it
  std::vector<std::string> program;  ///< a `.cu` file or an executable, then its arguments
  std::string workload;              ///< or else a bundled name or a YAML file
  std::vector<Node> overrides;

  /// `name` is a `.cu` file, the stem of one in `folder`, or a workload followed by any `PARAMETER=VALUE`.
  static Subject named(const std::string& name, const std::filesystem::path& folder = {});
};

/// The results of each launch, run alone and from empty caches.
std::list<Results> simulate(const Subject& subject, exec::Setup setup);

/// Runs workloads on this machine's GPU and checks their outputs. Gives how many launches each made.
std::vector<size_t> run_on_card(const std::vector<Subject>& workloads);

/// Records the subjects on this machine's GPU with Nsight Compute. `run_workloads` is the command line which, followed
/// by workloads' names, calls run_on_card.
std::vector<Profile> profile_on_card(const std::vector<Subject>& subjects, std::vector<std::string> run_workloads);

}  // namespace warpline::validation
