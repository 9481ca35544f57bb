#include "sim/study/knee.h"

#include <algorithm>
#include <cmath>

namespace warpline::study {

std::optional<Knee> find_knee(std::vector<WarpSample> samples) {
  std::erase_if(samples, [](const WarpSample& s) { return !(s.warps > 0 && s.ipc > 0 && std::isfinite(s.setting)); });
  if (samples.size() < 2) return std::nullopt;
  // Whole warps, so that noise among points that all reach one limit leaves them in the order of their settings.
  const auto order = [](const WarpSample& s) { return std::pair(std::round(s.warps), s.setting); };
  std::ranges::sort(samples, {}, order);
  const WarpSample &fewest = samples.front(), &most = samples.back();
  if (most.warps < 1.4 * fewest.warps) return std::nullopt;

  // Blocks come whole and finish unevenly, so the warps achieved may fall well short of the number set.
  const bool setting_is_warps = fewest.warps > 0.4 * fewest.setting && std::ranges::all_of(samples, [](const auto& s) {
                                  return s.warps < 1.1 * s.setting + 0.5;
                                });
  if (!setting_is_warps && most.resident_warps < 1.4 * fewest.resident_warps) return std::nullopt;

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
              .ipc_per_warp = ipc_per_warp,
              .setting_is_warps = setting_is_warps};
}

}  // namespace warpline::study
