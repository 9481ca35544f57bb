#pragma once

#include <map>
#include <string>
#include <vector>

#include "validation/calibration/replay.h"

namespace warpline::validation {

/// A config in the making: each value with where it came from, and the means to fit it.
class Draft {
 public:
  using Figures = std::vector<std::string>;

  explicit Draft(const Measurements& measurements);

  const DeviceProperties& card() const { return measurements_.card; }
  bool has(const std::string& figure) const { return measurements_.figures.contains(figure); }
  /// A measured figure. Throws InputError if the results file lacks it.
  double operator[](const std::string& figure) const;

  /// A value that needs no microbenchmark. `origin` is `measured`, `published` or `assumed`.
  void state(const std::string& key, const std::string& text, const std::string& origin, const std::string& source);
  /// A value worked out from `evidence`.
  void read_off(const std::string& key, const std::string& text, const Figures& evidence);
  /// A value that `solve` moves from `guess` until the simulated `evidence` agrees with the measured. More cycles must
  /// mean slower, and more of any other unit faster.
  void fit(const std::string& key, double guess, Unit unit, const Figures& evidence);

  /// Fits the values one at a time in the order given, and then again, since each leans a little on the others.
  void solve();

  /// Lists `parameters`, each with its evidence and residual, and `unmeasured`.
  Results report();
  std::string yaml() const;

 private:
  struct Entry {
    std::string key, text, origin, source;
    Figures evidence;
    bool fitted = false;
    double value = 0;
    Unit unit = Unit::None;
  };

  Settings settings() const;
  void assign(Entry& entry, double value);
  void solve(Entry& entry, bool whole);
  /// How much slower the simulator is than the card on an entry's evidence, as a mean of logarithms.
  double slowness(const Entry& entry);

  const Measurements& measurements_;
  Replay replay_;
  std::vector<Entry> entries_;
  std::map<std::string, double> simulated_;  ///< figures under the present values
};

/// Exact, and as a person would type it: `228 KiB`, `1.98 GHz`.
std::string typed(double value, Unit unit = Unit::None);

}  // namespace warpline::validation
