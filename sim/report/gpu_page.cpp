#include "sim/report/gpu_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/core/bundled.h"
#include "sim/report/kernel_listing.h"
#include "sim/report/text.h"

namespace warpline::report {
namespace {

/// The launches of one kernel.
struct KernelLaunches {
  const Results* first;  ///< holds the instructions of them all
  const Results* longest;
  double launches = 0, cycles = 0, warp_instructions = 0;
};

double number_or_zero(const Results& results, std::string_view name) {
  return results.find(name) ? results.number(name) : 0;
}

std::string figure(const Results& results, std::string_view name) {
  return results.find(name) ? results.find(name)->str() : "";
}

/// The kernel that took longest comes first.
std::vector<KernelLaunches> launches_by_kernel(const Results& results) {
  std::vector<KernelLaunches> kernels;
  std::map<std::string, size_t> places;
  for (const Results& launch : results.items("kernels")) {
    const auto [place, fresh] = places.emplace(figure(launch, "symbol") + launch.text("name"), kernels.size());
    KernelLaunches& kernel = fresh ? kernels.emplace_back(KernelLaunches{&launch, &launch}) : kernels[place->second];
    const double cycles = number_or_zero(launch, "cycles");
    if (cycles > number_or_zero(*kernel.longest, "cycles")) kernel.longest = &launch;
    kernel.launches += 1;
    kernel.cycles += cycles;
    kernel.warp_instructions += launch.number("warp_instructions");
  }
  std::ranges::sort(kernels, std::greater(), [](const auto& k) { return std::pair(k.cycles, k.warp_instructions); });
  return kernels;
}

Facts gpu_facts(const Results& results) {
  const auto of = [&](std::string_view name) { return figure(results, name); };
  const Facts::Fact instructions{"Instructions", of("warp_instructions"),
                                 fmt::format("by warps; {} by threads", of("thread_instructions"))};
  if (!results.find("cycles")) return {{instructions}};
  const bool overlap = results.find("elapsed_cycles") && results.number("elapsed_cycles") < results.number("cycles");
  return {{{"Cycles", Cell(*results.find("cycles")).text, of("seconds") + (overlap ? ", since launches overlap" : "")},
           instructions,
           {"IPC", fmt::format("{:.3f}", results.number("ipc")),
            fmt::format("an SM; the busiest resource bounds it at {:.3f}", results.number("peak_ipc"))},
           {"Occupancy", of("occupancy"),
            fmt::format("{:.1f} warps an SM; room for {}, limited by {}", results.number("achieved_warps"),
                        of("resident_warps"), of("occupancy_limit"))},
           {"L1 hit rate", of("l1_hit_rate")},
           {"L2 hit rate", of("l2_hit_rate")},
           {"DRAM bandwidth", of("dram_bandwidth"),
            fmt::format("{} read, {} written", of("dram_read_bytes"), of("dram_write_bytes"))},
           {"Load latency", fmt::format("{:.0f} cycles", results.number("mean_load_latency")), "mean"}}};
}

/// The largest statistics of a group, as shares of `whole`.
Bars largest_shares(std::string title, const Results& group, double whole, size_t most) {
  Bars bars{std::move(title)};
  for (const Statistic& statistic : group.statistics()) {
    if (const double share = statistic.number() / whole; share >= 0.0005) {
      bars.bars.push_back({in_words(statistic.name), share, statistic.description});
    }
  }
  std::ranges::sort(bars.bars, std::greater(), &Bars::Bar::fraction);
  bars.bars.resize(std::min(most, bars.bars.size()));
  return bars;
}

void add_breakdown(Page& page, const Results& results, Detail detail) {
  const size_t most = detail == Detail::Screen ? 5 : 20;
  if (const Results* slots = results.find_group("slots")) {
    page.blocks.emplace_back(largest_shares("Issue slots", *slots, results.number("issue_slots"), most));
  }
  if (const Results* utilisation = results.find_group("utilisation")) {
    page.blocks.emplace_back(largest_shares("Share of peak", *utilisation, 1, most));
  }
}

Table kernel_table(const std::vector<KernelLaunches>& kernels, size_t most) {
  const bool timed = kernels.front().first->find("cycles");
  Table table{
      .title = kernels.size() > most ? fmt::format("The {} largest of {} kernels", most, kernels.size()) : "Kernels",
      .columns = {"name", "launches", "instructions"}};
  if (timed) table.columns.insert(table.columns.end(), {"cycles", "share"});
  double all_cycles = 0;
  for (const KernelLaunches& kernel : kernels) all_cycles += kernel.cycles;
  for (size_t i = 0; i < std::min(most, kernels.size()); ++i) {
    const KernelLaunches& kernel = kernels[i];
    table.rows.push_back({shorten(kernel.first->text("name"), 44), Cell(kernel.launches, Unit::None),
                          Cell(kernel.warp_instructions, Unit::None), Cell(kernel.cycles, Unit::Cycles),
                          Cell(kernel.cycles / all_cycles, Unit::Fraction)});
    table.rows.back().resize(table.columns.size());
  }
  return table;
}

/// An instruction roofline: what the dispatchers and the DRAM allow, and where each kernel stands.
Plot roofline(const Results& totals, const std::vector<KernelLaunches>& kernels) {
  Plot plot{.title = "Roofline",
            .x = {.label = "warp instructions a DRAM byte", .logarithmic = true},
            .y = {.label = "warp instructions a second", .logarithmic = true}};
  const Results* utilisation = totals.find_group("utilisation");
  const double dram_share = utilisation ? number_or_zero(*utilisation, "dram") : 0;
  if (dram_share <= 0) return plot;
  const Results& any_launch = totals.items("kernels").front();
  const double issue_peak = any_launch.number("issue_slots") / any_launch.number("seconds");
  const double dram_peak = totals.number("dram_bandwidth") / dram_share, ridge = issue_peak / dram_peak;
  double least = ridge / 10, most = ridge * 10;
  for (const KernelLaunches& kernel : kernels) {
    const Results& launch = *kernel.longest;
    const double bytes = launch.number("dram_read_bytes") + launch.number("dram_write_bytes");
    if (bytes <= 0) continue;
    const double instructions = launch.number("warp_instructions"), intensity = instructions / bytes;
    least = std::min(least, intensity / 2);
    most = std::max(most, intensity * 2);
    const Series::Point point{intensity, instructions / launch.number("seconds"), launch.text("name")};
    plot.series.push_back({point.label, {point}, Series::Style::Scatter});
  }
  plot.series.push_back({"bound by DRAM bandwidth, then by issue rate",
                         {{least, least * dram_peak}, {ridge, issue_peak}, {most, issue_peak}},
                         Series::Style::Guide});
  return plot;
}

Table figures_table(std::string title, const Results& results, const std::vector<std::string>& names = {}) {
  Table table{std::move(title), {"figure", "value", "meaning"}};
  for (const Statistic& statistic : results.statistics()) {
    if (!names.empty() && std::ranges::count(names, statistic.name) == 0) continue;
    table.rows.push_back({in_words(statistic.name), statistic, statistic.description});
  }
  return table;
}

/// Where a workload's own sources lie; a program's line information has whole paths.
std::filesystem::path source_folder(const Record& record) {
  for (const std::filesystem::path& file : bundled_files(Bundle::Workloads)) {
    if (file.stem() == record.workload) return file.parent_path();
  }
  return std::filesystem::path(record.workload).parent_path();
}

void add_verdict(Page& page, const Results& results, const Listing& listing) {
  if (results.find("bottleneck")) page.blocks.emplace_back(Note{"Bottleneck", results.text("bottleneck")});
  const auto slowest = std::ranges::max_element(listing.lines, {}, &Listing::Line::share);
  if (slowest == listing.lines.end() || slowest->share == 0) return;
  const std::string& code = slowest->code;
  page.blocks.emplace_back(Note{
      slowest->inner.empty() ? "Slowest instruction" : "Slowest line",
      fmt::format("{} has {:.0f}% of its kernel's slots ({})", slowest->place, 100 * slowest->share, slowest->reasons),
      code.substr(std::min(code.size(), code.find_first_not_of(" \t")))});
}

Listing listing_of(const KernelLaunches& kernel, const Record& record) {
  const bool profiled = kernel.first->find("cycles") && kernel.first->has_list("instructions");
  return profiled ? kernel_listing(*kernel.first, source_folder(record)) : Listing();
}

void add_kernel_details(Page& page, const Results& launch, Listing listing) {
  if (!listing.lines.empty()) page.blocks.emplace_back(std::move(listing));
  page.blocks.emplace_back(figures_table(
      "Launch and occupancy", launch,
      {"code", "grid", "block", "registers", "shared_bytes", "resident_warps", "occupancy_limit", "achieved_warps"}));
  if (const Results* traffic = launch.find_group("traffic")) {
    page.blocks.emplace_back(figures_table("Traffic through the memory hierarchy", *traffic));
  }
}

void add_details(Page& page, const Record& record, std::vector<KernelLaunches> kernels) {
  constexpr size_t most_kernels = 24;
  kernels.resize(std::min(most_kernels, kernels.size()));
  if (Plot plot = roofline(record.results, kernels); !plot.series.empty()) page.blocks.emplace_back(std::move(plot));
  for (const KernelLaunches& kernel : kernels) {
    Listing listing = listing_of(kernel, record);
    const std::string which = kernel.launches > 1 ? fmt::format(", the longest of {} launches", kernel.launches) : "";
    page.blocks.emplace_back(Heading{kernel.first->text("name") + which});
    if (record.results.items("kernels").size() > 1) {
      add_verdict(page, *kernel.longest, listing);
      page.blocks.emplace_back(gpu_facts(*kernel.longest));
      add_breakdown(page, *kernel.longest, Detail::Full);
    }
    add_kernel_details(page, *kernel.longest, std::move(listing));
  }
}

}  // namespace

Page gpu_page(const Record& record, Detail detail) {
  const Results& results = record.results;
  Page page = start_page(record);
  const std::vector<KernelLaunches> kernels = launches_by_kernel(results);
  if (kernels.empty()) {
    page.blocks.emplace_back(Note{"", "No kernel was launched."});
    return page;
  }
  Facts facts = gpu_facts(results);
  if (results.find("checked_elements")) {
    const bool checked = results.number("checked_elements") > 0;
    facts.facts.push_back({"Output", checked ? "correct" : "not checked",
                           checked ? "elements checked: " + figure(results, "checked_elements") : "none is expected"});
  }
  // A page is read from the top, and a terminal from the bottom.
  if (detail == Detail::Full) add_verdict(page, results, listing_of(kernels.front(), record));
  page.blocks.emplace_back(std::move(facts));
  add_breakdown(page, results, detail);
  if (results.items("kernels").size() > 1)
    page.blocks.emplace_back(kernel_table(kernels, detail == Detail::Screen ? 8 : 1000));
  if (!results.find("cycles"))
    page.blocks.emplace_back(Note{"Functional", "values were computed, but nothing was timed."});
  if (detail == Detail::Screen) {
    add_verdict(page, results, listing_of(kernels.front(), record));
  } else {
    add_details(page, record, kernels);
    add_provenance(page, record);
  }
  return page;
}

}  // namespace warpline::report
