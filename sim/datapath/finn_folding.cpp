#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/core/files.h"
#include "sim/datapath/folding.h"

namespace warpline::datapath {
namespace {

using Json = nlohmann::ordered_json;

/// A matrix or vector unit of FINN's, under any of the names that its releases have used.
struct FinnUnit {
  std::string name;
  bool depthwise;
  Count pe, simd;
  std::optional<Count> fifo;
};

Count finn_number(const Json& value, Count least, const Location& where) {
  if (value.is_number_integer() && value >= least && value <= 1 << 24) return value.get<Count>();
  throw InputError(where, fmt::format("expected a whole number from {} to 2^24, got {}", least, value.dump()));
}

std::vector<FinnUnit> finn_units(const Json& root, const std::string& file) {
  std::vector<FinnUnit> units;
  // A FIFO's entry comes just before that of the unit that it feeds, or before that unit's width converter.
  std::optional<Count> fifo;
  for (const auto& [name, entry] : root.items()) {
    const Location where{fmt::format("{}: {}", file, name)};
    const auto is = [&name = name](std::initializer_list<std::string_view> kinds) {
      return std::ranges::any_of(kinds, [&](std::string_view kind) { return name.starts_with(kind); });
    };
    const bool depthwise = is({"VVAU", "VectorVectorActivation", "Vector_Vector_Activate"});
    if (is({"StreamingFIFO"}) && entry.contains("depth")) {
      fifo = std::max(fifo.value_or(0), finn_number(entry["depth"], 0, where));
      continue;
    }
    if (depthwise || is({"MVAU", "MatrixVectorActivation", "StreamingFCLayer"})) {
      if (!fifo && entry.contains("inFIFODepths")) fifo = finn_number(entry["inFIFODepths"].at(0), 0, where);
      units.push_back({name, depthwise, finn_number(entry.value("PE", Json(1)), 1, where),
                       finn_number(entry.value("SIMD", Json(1)), 1, where), fifo});
    }
    if (!is({"StreamingDataWidthConverter"})) fifo.reset();
  }
  return units;
}

/// Files with sorted keys put `MVAU_10` before `MVAU_2`; the units of each name go back in order of number.
void order_by_number(std::vector<FinnUnit>& units) {
  const auto family = [](const FinnUnit& unit) { return unit.name.substr(0, unit.name.rfind('_')); };
  for (auto first = units.begin(); first != units.end();) {
    const auto last =
        std::find_if(first, units.end(), [&](const FinnUnit& unit) { return family(unit) != family(*first); });
    std::ranges::sort(first, last, {}, [](const FinnUnit& unit) { return std::pair(unit.name.size(), unit.name); });
    first = last;
  }
}

}  // namespace

void import_finn_folding(network::Network& network, const std::filesystem::path& file) {
  std::vector<FinnUnit> units;
  try {
    units = finn_units(Json::parse(read_file(file, 16 << 20)), file);
  } catch (const Json::exception& error) {
    throw InputError({file}, fmt::format("not a FINN folding file: {}", error.what()));
  }
  order_by_number(units);
  const auto layers = std::ranges::count_if(network.layers, &network::Layer::has_weights);
  if (layers != std::ssize(units)) {
    throw InputError({file},
                     fmt::format("it folds {} matrix units, but the network has {} dense and convolution layers",
                                 units.size(), layers));
  }
  for (network::Layer& layer : network.layers) {
    if (!layer.has_weights()) continue;
    const auto unit = std::find_if(units.begin(), units.end() - 1,
                                   [&](const FinnUnit& next) { return next.depthwise == (layer.groups > 1); });
    const Location where{fmt::format("{}: {}", file.string(), unit->name)};
    layer.choices.insert({{"pe", {unit->pe, where}}, {"simd", {unit->simd, where}}});
    // Ahead of a convolution's matrix unit FINN queues windows, which have no stream of their own here.
    if (unit->fifo && layer.kind == network::Layer::Kind::Dense && !layer.chosen("fifo")) {
      const network::Layer& producer = network.layers[layer.sources[0].layer];
      const Count width = std::max(unit->simd, producer.chosen("pe").value_or(1));
      layer.choices.insert({{"fifo", {*unit->fifo, where}}, {"fifo_width", {width, where}}});
    }
    units.erase(unit);
  }
}

}  // namespace warpline::datapath
