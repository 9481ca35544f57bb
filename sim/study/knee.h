#pragma once

#include <optional>
#include <vector>

namespace warpline::study {

/// One point along a dimension.
struct WarpSample {
  size_t point;
  double setting;  ///< the value of the key
  double warps;    ///< the most that an SM holds
  double achieved_warps;
  double ipc, peak_ipc;
};

/// Where more warps stop helping.
struct Knee {
  static constexpr double share_of_best = 0.95;

  WarpSample at;                  ///< the fewest warps that come within `share_of_best` of the best IPC
  bool reached;                   ///< false if IPC is still rising when the warps run out; `at` is then the best point
  double predicted_warps;         ///< by Little's law: peak_ipc / ipc_per_warp
  double peak_ipc, ipc_per_warp;  ///< at the fewest warps
};

/// Nothing unless these samples are a study of warps: the warps achieved change, and follow the key's value.
std::optional<Knee> find_knee(std::vector<WarpSample> samples);

}  // namespace warpline::study
