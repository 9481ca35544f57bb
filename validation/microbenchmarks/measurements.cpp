#include "validation/microbenchmarks/measurements.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "sim/core/files.h"

namespace warpline::validation {

void Measurements::add(const Microbenchmark& benchmark, const std::vector<std::vector<double>>& runs) {
  for (size_t index = 0; index < benchmark.labels.size(); ++index) {
    std::vector<double> values(runs.size());
    std::ranges::transform(runs, values.begin(), [&](const auto& run) { return run[index]; });
    figures[benchmark.name + benchmark.labels[index]] = {quantile(values, 0.5), quantile(values, 0),
                                                         quantile(values, 1)};
  }
}

std::string to_yaml(const Measurements& measurements) {
  std::ostringstream yaml;
  yaml << "# Written by warpline-measure. 'warpline calibrate' makes a config from it.\nformat: 1\nkind: measurements\n"
       << "driver: " << std::quoted(measurements.driver) << "\ntoolkit: " << std::quoted(measurements.toolkit)
       << "\nmethod: " << std::quoted(measurements.method) << "\ncard:\n  name: " << std::quoted(measurements.card.name)
       << std::setprecision(15);
  visit_card(measurements.card, [&](const char* key, auto value) { yaml << "\n  " << key << ": " << value; });
  yaml << "\nfigures:  # [median, least, greatest]\n" << std::setprecision(5);
  const Catalogue catalogue(measurements.card);
  for (const Microbenchmark& benchmark : catalogue.all()) {
    for (const std::string& label : benchmark.labels) {
      const auto found = measurements.figures.find(benchmark.name + label);
      if (found == measurements.figures.end()) continue;
      const auto& [median, least, greatest] = found->second;
      yaml << "  " << found->first << ": [" << median << ", " << least << ", " << greatest << "]  # " << benchmark.unit
           << '\n';
    }
  }
  return yaml.str();
}

std::filesystem::path write_kernel_source(const std::filesystem::path& folder) {
  std::filesystem::path file = folder / "microbenchmarks.cu";
  write_file(file,
#include "kernel_source.inc"
  );
  return file;
}

}  // namespace warpline::validation
