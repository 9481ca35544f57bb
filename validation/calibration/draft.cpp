#include "validation/calibration/draft.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <utility>

#include "sim/gpu/simulated_gpu.h"

namespace warpline::validation {
namespace {

std::vector<Parameter> resolve_gpu(const Settings& settings) {
  const Parameters parameters(settings);
  gpu::describe_gpu(parameters);
  return parameters.resolved();
}

bool is_allowed(const Settings& settings) try {
  resolve_gpu(settings);
  return true;
} catch (const InputError&) {
  return false;
}

std::string section_of(const std::string& key) { return key.substr(0, key.rfind('.') + 1); }

}  // namespace

std::string typed(double value, Unit unit) {
  if (unit != Unit::Bytes) {
    if (unit == Unit::None || unit == Unit::Cycles) return fmt::format("{:.{}g}", value, value < 1000 ? 3 : 15);
    std::string text = format_quantity(value, unit);
    std::erase(text, ',');  // it would end the value in YAML
    return text;
  }
  for (const auto& [size, name] : {std::pair{0x1p20, "MiB"}, {0x1p10, "KiB"}})
    if (value > 0 && std::fmod(value, size) == 0) return fmt::format("{} {}", value / size, name);
  return fmt::format("{} B", value);
}

Draft::Draft(const Measurements& measurements) : measurements_(measurements), replay_(measurements.card) {}

double Draft::operator[](const std::string& figure) const {
  const auto found = measurements_.figures.find(figure);
  if (found == measurements_.figures.end() || found->second.median <= 0)
    throw InputError("the results lack a positive '" + figure + "'; measure the card again with this version");
  return found->second.median;
}

void Draft::state(const std::string& key, const std::string& text, const std::string& origin,
                  const std::string& source) {
  entries_.push_back({key, text, origin, source});
}

void Draft::read_off(const std::string& key, const std::string& text, const Figures& evidence) {
  entries_.push_back({key, text, "measured", fmt::format("read off {}", fmt::join(evidence, ", ")), evidence});
}

void Draft::fit(const std::string& key, double guess, Unit unit, const Figures& evidence) {
  entries_.push_back(
      {key, "", "measured", fmt::format("fitted to {}", fmt::join(evidence, ", ")), evidence, true, 0, unit});
  assign(entries_.back(), unit == Unit::Cycles ? std::max(1.0, std::round(guess)) : guess);
}

Settings Draft::settings() const {
  Settings settings;
  settings.set(parse_assignment("kind=gpu"));
  for (const Entry& entry : entries_) settings.set(parse_assignment(entry.key + "=" + entry.text, "the calibration"));
  return settings;
}

void Draft::assign(Entry& entry, double value) {
  const std::string text = typed(value, entry.unit);
  entry.value = parse_quantity(text, entry.unit);
  if (std::exchange(entry.text, text) != text) simulated_.clear();
}

double Draft::slowness(const Entry& entry) {
  double sum = 0;
  for (const std::string& figure : entry.evidence) {
    const Microbenchmark& benchmark = replay_.source_of(figure);
    if (!simulated_.contains(figure)) {
      const std::vector<double> values = replay_.run(benchmark, settings());
      for (size_t index = 0; index < values.size(); ++index)
        simulated_[benchmark.name + benchmark.labels[index]] = values[index];
    }
    const double ratio = std::max(simulated_.at(figure), 1e-9) / (*this)[figure];
    sum += benchmark.unit.ends_with("/cycle") ? -std::log(ratio) : std::log(ratio);
  }
  return sum / static_cast<double>(entry.evidence.size());
}

// The secant method, in steps of at most a factor of two. A value moves only if that is a clear gain, so one that the
// evidence hardly depends on stays near its guess.
void Draft::solve(Entry& entry, bool whole) {
  constexpr int most_steps = 5;
  constexpr double close_enough = 0.003;
  const bool delay = entry.unit == Unit::Cycles;
  double x = entry.value, error = slowness(entry), best = x, least_error = std::abs(error);
  double slope = (delay ? 1 : -1) / std::max(x, delay ? 1.0 : 0.0);
  for (int step = 0; step < most_steps && least_error > close_enough; ++step) {
    double next = std::clamp(x - error / slope, x / 2, entry.unit == Unit::Fraction ? 1 : 2 * x);
    if (whole)
      next = std::max(1.0, std::round(next) == x && step == 0 ? x + std::copysign(1, next - x) : std::round(next));
    assign(entry, next);
    if (entry.value == x || !is_allowed(settings())) break;
    const double next_error = slowness(entry), seen = (next_error - error) / (entry.value - x);
    // Where the evidence is flat or noisy, stride on in the same direction, but not far.
    const bool flat = seen * slope <= 0;
    if (flat && std::abs(entry.value / best - 1) > 0.4) break;
    slope = flat ? slope / 8 : seen;
    x = entry.value;
    error = next_error;
    if (std::abs(error) < least_error - close_enough / 2) best = x, least_error = std::abs(error);
  }
  assign(entry, best);
}

void Draft::solve() {
  const std::vector<Parameter> parameters = resolve_gpu(settings());
  for (int round = 0; round < 2; ++round) {
    for (Entry& entry : entries_) {
      const Value& value = std::ranges::find(parameters, entry.key, &Parameter::key)->value;
      if (entry.fitted) solve(entry, std::holds_alternative<std::int64_t>(value));
    }
  }
}

Results Draft::report() {
  Results results;
  std::list<Results>&found = results.list("parameters"), &unmeasured = results.list("unmeasured");
  for (const Parameter& parameter : resolve_gpu(settings())) {
    if (parameter.key == "kind" || parameter.key.starts_with("memory.")) continue;
    const auto entry = std::ranges::find(entries_, parameter.key, &Entry::key);
    const bool stated = entry != entries_.end();
    Results& row = (stated && entry->origin == "measured" ? found : unmeasured).emplace_back();
    row.add("key", parameter.key, Unit::None, "The parameter");
    row.add("value", parameter.text, Unit::None, "Its value");
    row.add("evidence", stated ? entry->source : "default", Unit::None, "Where the value came from");
    if (stated && !entry->evidence.empty())
      row.add("residual", std::expm1(slowness(*entry)), Unit::Fraction,
              "How much slower the evidence is when simulated");
  }
  return results;
}

std::string Draft::yaml() const {
  std::ostringstream yaml;
  yaml << "# Made by 'warpline calibrate' from microbenchmarks run under " << measurements_.driver << " and "
       << measurements_.toolkit << ".\nformat: 1\nkind: gpu\n";
  std::string section;
  for (const Parameter& parameter : resolve_gpu(settings())) {
    const auto entry = std::ranges::find(entries_, parameter.key, &Entry::key);
    if (entry == entries_.end()) continue;
    const std::string top = section_of(entry->key).substr(0, entry->key.find('.'));
    if (std::exchange(section, top) != top) yaml << '\n';
    yaml << entry->key << ": {" << entry->origin << ": ";
    if (parameter.allowed == "text") {
      yaml << std::quoted(entry->text);
    } else {
      yaml << entry->text;
    }
    yaml << ", source: " << std::quoted(entry->source) << "}\n";
  }
  return yaml.str();
}

}  // namespace warpline::validation
