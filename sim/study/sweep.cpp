#include "sim/study/sweep.h"

#include <algorithm>
#include <cmath>

#include "sim/core/bundled.h"

namespace warpline::study {

Sweep::Sweep(Experiment base, std::vector<Dimension> dimensions)
    : base_(std::move(base)), dimensions_(std::move(dimensions)) {
  std::vector<std::vector<bool>> accepted;
  for (Dimension& dimension : dimensions_) {
    if (&*std::ranges::find(dimensions_, dimension.key, &Dimension::key) != &dimension) {
      dimension.assignment(0).refuse("is varied twice");
    }
    size_ *= dimension.values.size();
    if (size_ > most_points) {
      dimension.assignment(0).refuse("the sweep passes the limit of " + format_quantity(most_points, Unit::None) +
                                     " points");
    }
    dimension.numbers.assign(dimension.values.size(), NAN);
    accepted.emplace_back(dimension.values.size());
    if (dimension.key != "config") continue;
    const bool in_file = dimension.where.line > 0;
    const auto folder = std::filesystem::path(in_file ? dimension.where.source : "").parent_path();
    for (const std::string& name : dimension.values) {
      configs_.push_back(Settings::load(locate(Bundle::Configs, name, dimension.where, folder)));
    }
  }

  // The ends go first, so that a range that runs too far is refused at once.
  for (size_t d = 0; d < dimensions_.size(); ++d) {
    check_value(d, 0, accepted);
    check_value(d, accepted[d].size() - 1, accepted);
  }
  for (size_t d = 0; d < dimensions_.size(); ++d) {
    for (size_t index = 0; index < accepted[d].size(); ++index) check_value(d, index, accepted);
  }

  std::erase_if(record_.parameters, [&](const Parameter& parameter) {
    const bool of_one_config = varies_config() && parameter.origin != "set" && !parameter.key.starts_with("workload.");
    return of_one_config || std::ranges::count(dimensions_, parameter.key, &Dimension::key) > 0;
  });
  std::ranges::copy(base_.config.files(), std::back_inserter(inputs_));
  for (const Settings& config : configs_) std::ranges::copy(config.files(), std::back_inserter(inputs_));
  if (varies_config()) {
    record_.config.clear();
    for (const Settings& config : configs_) record_.config += (record_.config.empty() ? "" : ", ") + config.name();
  }
}

size_t Sweep::stride(size_t dimension) const {
  size_t points = 1;
  for (size_t d = dimension + 1; d < dimensions_.size(); ++d) points *= dimensions_[d].values.size();
  return points;
}

size_t Sweep::coordinate(size_t point, size_t dimension) const {
  return point / stride(dimension) % dimensions_[dimension].values.size();
}

const std::string& Sweep::value(size_t point, size_t dimension) const {
  return dimensions_[dimension].values[coordinate(point, dimension)];
}

Experiment Sweep::experiment(size_t point) const {
  Experiment experiment = base_;
  for (size_t d = 0; d < dimensions_.size(); ++d) {
    if (dimensions_[d].key == "config") {
      experiment.config = configs_[coordinate(point, d)];
    } else {
      experiment.assignments.push_back(dimensions_[d].assignment(coordinate(point, d)));
    }
  }
  return experiment;
}

/// A value may clash with some values of other keys and still be right, so it gets a spread of partners to try.
void Sweep::check_value(size_t dimension, size_t index, std::vector<std::vector<bool>>& accepted) {
  if (accepted[dimension][index]) return;
  constexpr size_t most_tries = 256;
  const size_t count = dimensions_[dimension].values.size(), step = stride(dimension);
  const size_t partners = size_ / count, tries = std::min(partners, most_tries);
  std::string first_refusal;
  for (size_t i = 0; i < tries; ++i) {
    const size_t partner = i * (partners - 1) / std::max<size_t>(1, tries - 1);
    const size_t point = (partner / step * count + index) * step + partner % step;
    try {
      learn_from(prepare(experiment(point)), point);
      for (size_t d = 0; d < dimensions_.size(); ++d) accepted[d][coordinate(point, d)] = true;
      return;
    } catch (const InputError& error) {
      if (i == 0) first_refusal = error.what();
    }
  }
  throw InputError(first_refusal);
}

void Sweep::learn_from(const Trial& trial, size_t point) {
  if (record_.workload.empty()) {
    record_ = trial.record;
    inputs_ = trial.inputs;
  }
  for (const std::string& name : trial.machine->headline) {
    if (std::ranges::count(headline_, name) == 0) headline_.push_back(name);
  }
  for (size_t d = 0; d < dimensions_.size(); ++d) {
    const Parameter* parameter = trial.record.parameter(dimensions_[d].key);
    if (!parameter || !report::is_number(parameter->value)) continue;
    dimensions_[d].numbers[coordinate(point, d)] = Statistic{.value = parameter->value}.number();
    dimensions_[d].unit = parameter->unit;
  }
}

}  // namespace warpline::study
