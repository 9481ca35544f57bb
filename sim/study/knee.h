#pragma once

#include <optional>
#include <vector>

namespace warpline::study {

/// One point along a dimension.
struct WarpSample {
  size_t point;
  double setting;         ///< the value of the key
  double resident_warps;  ///< the limit an SM
  double warps;           ///< achieved an SM
  double ipc, peak_ipc;
};

/// Where more warps stop helping.
struct Knee {
  static constexpr double share_of_best = 0.95;

  WarpSample at;                  ///< the fewest warps that come within `share_of_best` of the best IPC
  bool reached;                   ///< false if IPC is still rising when the warps run out; `at` is then the best point
  double predicted_warps;         ///< by Little's law: peak_ipc / ipc_per_warp
  double peak_ipc, ipc_per_warp;  ///< at the fewest warps
  bool setting_is_warps;          ///< the key counts warps, so that warps can be marked on its axis
};

/// Nothing unless these samples are a study of warps: the key sets how many there are, or how many fit.
std::optional<Knee> find_knee(std::vector<WarpSample> samples);

}  // namespace warpline::study
