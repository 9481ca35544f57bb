#include "sim/study/knee.h"

#include <algorithm>
#include <cmath>

namespace warpline::study {
namespace {

/// Blocks come whole and finish unevenly, so the warps achieved may fall well short of the number set.
bool warps_follow_setting(const std::vector<WarpSample>& samples) {
  const WarpSample& lowest = *std::ranges::min_element(samples, {}, &WarpSample::setting);
  const auto [fewest, most] = std::ranges::minmax(samples, {}, &WarpSample::achieved_warps);
  return lowest.achieved_warps > 0.4 * lowest.setting && most.achieved_warps > 1.1 * fewest.achieved_warps &&
         std::ranges::all_of(samples, [](const WarpSample& s) { return s.achieved_warps < s.setting + 0.5; });
}

}  // namespace

std::optional<Knee> find_knee(std::vector<WarpSample> samples) {
  std::erase_if(samples,
                [](const WarpSample& s) { return !std::isnormal(s.warps * s.ipc) || !std::isfinite(s.setting); });
  if (samples.empty() || !warps_follow_setting(samples)) return std::nullopt;
  // Warps beyond the setting are those of a kernel that lets its surplus exit at once.
  for (WarpSample& sample : samples) sample.warps = std::min(sample.warps, sample.setting);
  std::ranges::sort(samples, {}, &WarpSample::setting);
  const WarpSample &fewest = samples.front(), &most = samples.back();

  const WarpSample& best = *std::ranges::max_element(samples, {}, &WarpSample::ipc);
  const WarpSample& knee =
      *std::ranges::find_if(samples, [&](const auto& s) { return s.ipc >= Knee::share_of_best * best.ipc; });
  // Either a resource is all but full, or a quarter more warps brought next to nothing.
  const bool reached = best.ipc >= 0.9 * best.peak_ipc || most.warps >= 1.25 * knee.warps;
  const double ipc_per_warp = fewest.ipc / fewest.warps;
  return Knee{.at = reached ? knee : best,
              .reached = reached,
              .predicted_warps = fewest.peak_ipc / ipc_per_warp,
              .peak_ipc = fewest.peak_ipc,
              .ipc_per_warp = ipc_per_warp};
}

}  // namespace warpline::study
