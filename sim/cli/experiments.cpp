#include "sim/cli/experiments.h"

#include <algorithm>

namespace warpline::cli {

void apply_arguments(study::Experiment& experiment, const Arguments& arguments) {
  if (arguments.has("config")) experiment.config = Settings::load(arguments.text("config"));
  std::ranges::copy(arguments.assignments(), std::back_inserter(experiment.assignments));
  for (const Option& option : study::machine_options(true)) {
    if (!arguments.has(option.name)) continue;
    std::erase_if(experiment.options.children, [&](const Node& earlier) { return earlier.key == option.name; });
    experiment.options.children.push_back(arguments.value(option.name));
  }
}

}  // namespace warpline::cli
