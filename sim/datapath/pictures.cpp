#include "sim/datapath/pictures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "sim/report/scale.h"
#include "sim/report/text.h"

namespace warpline::datapath {
namespace {

constexpr const char* frame_colours[] = {"#3b82f6", "#f0780f", "#16a34a", "#c026d3",
                                         "#0891b2", "#ca8a04", "#dc2626", "#7c3aed"};
constexpr const char *blocked_colour = "#8a94a6", *fetching_colour = "#a16207";

class Drawing {
 public:
  void text(double x, double y, std::string_view words, std::string_view style = "",
            std::string_view anchor = "start") {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}" text-anchor="{}">{}</text>)"
                         "\n",
                         x, y, style, anchor, report::escape_markup(report::printable(std::string(words))));
  }
  void box(double x, double y, double width, double height, std::string_view attributes) {
    body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.2f}" height="{}" {}/>)"
                         "\n",
                         x, y, width, height, attributes);
  }
  void path(const std::string& course, std::string_view style) {
    body_ += fmt::format(R"(<path d="{}" class="{}"/>)"
                         "\n",
                         course, style);
  }

  std::string svg(double width, double height) const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" class="datapath" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
        "<style>{2}</style>\n"
        R"(<rect class="paper" width="{0}" height="{1}"/>)"
        "\n{3}</svg>\n",
        width, height, style_sheet, body_);
  }

 private:
  static constexpr std::string_view style_sheet = R"(
.datapath{font:12px system-ui,sans-serif}.datapath .paper{fill:#fff}.datapath text{fill:#626c7d}
.datapath .strong{fill:#1c2330;font-weight:600}.datapath .stage{fill:#f4f6f9;stroke:#8a94a6}
.datapath .worst{stroke:#f0780f;stroke-width:2}.datapath .wire{fill:none;stroke:#8a94a6;stroke-width:1.5}
.datapath .tip{fill:#8a94a6}.datapath .grid{stroke:#8a94a6;opacity:.3}
@media(prefers-color-scheme:dark){.datapath .paper{fill:#1a1f29}.datapath text{fill:#98a2b3}
.datapath .strong{fill:#e4e8ef}.datapath .stage{fill:#11151c}}
)";

  std::string body_;
};

std::string shown(const Results& results, std::string_view name) { return results.find(name)->str(); }

std::string fifo_label(const Results& fifo) {
  std::vector<std::string> parts;
  if (fifo.number("depth") > 0)
    parts.push_back(fmt::format("FIFO {} × {}", shown(fifo, "depth"), shown(fifo, "width")));
  if (!fifo.text("converter").empty()) parts.push_back("converter " + fifo.text("converter"));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string fill(const char* colour, double opacity = 1) {
  return fmt::format(R"(fill="{}" opacity="{}")", colour, opacity);
}

/// Each few characters of a timeline become the one that says most.
std::string narrowed(const std::string& timeline, size_t columns) {
  columns = std::min(columns, timeline.size());
  std::string line;
  for (size_t i = 0; i < columns; ++i) {
    const std::string part = timeline.substr(i * timeline.size() / columns,
                                             (i + 1) * timeline.size() / columns - i * timeline.size() / columns);
    const char best = std::ranges::max(
        part, {}, [&](char c) { return std::isdigit(c) != 0 ? 1000 + std::ranges::count(part, c) : c; });
    line += std::isalpha(best) != 0 ? '.' : best;
  }
  return line;
}

}  // namespace

report::Picture datapath_picture(const Results& results) {
  constexpr double left = 16, width = 470, height = 44, pitch = 72, top = 16, lane_pitch = 120, middle = left + 60;
  Drawing drawing;
  std::map<std::string, size_t> rows;
  for (const Results& stage : results.items("stages")) {
    const double y = top + pitch * static_cast<double>(rows.size());
    rows.emplace(stage.text("name"), rows.size());
    drawing.box(
        left, y, width, height,
        fmt::format(R"(rx="6" class="stage{}")", stage.text("name") == results.text("bottleneck") ? " worst" : ""));
    drawing.text(left + 10, y + 18, report::shorten(stage.text("name"), 34), "strong");
    std::string detail = stage.text("kind") + " " + stage.text("shape");
    if (stage.number("multipliers") > 0)
      detail += fmt::format(", PE {} × SIMD {}", shown(stage, "pe"), shown(stage, "simd"));
    drawing.text(left + 10, y + 35, detail + (stage.text("weights") == "dram" ? ", DRAM" : ""));
    drawing.text(left + width - 10, y + 18, shown(stage, "busy_cycles"), "", "end");
    drawing.box(left + width - 110, y + 27, 100, 8, fill(blocked_colour, 0.25));
    drawing.box(left + width - 110, y + 27, 100 * stage.number("utilisation"), 8, fill(frame_colours[0]));
  }
  // A path that skips stages takes the first lane on the right that is free all the way.
  std::vector<size_t> lanes_free_from;
  for (const Results& fifo : results.items("fifos")) {
    const size_t from = rows.at(fifo.text("from")), to = rows.at(fifo.text("to"));
    const double start = top + pitch * static_cast<double>(from) + height, end = top + pitch * static_cast<double>(to);
    if (to == from + 1) {
      drawing.path(fmt::format("M{} {}V{}", middle, start, end - 4), "wire");
      drawing.path(fmt::format("M{} {}l-4 -7h8z", middle, end), "tip");
      drawing.text(middle + 12, start + 18, fifo_label(fifo));
      continue;
    }
    const size_t lane =
        std::ranges::find_if(lanes_free_from, [&](size_t row) { return row <= from; }) - lanes_free_from.begin();
    lanes_free_from.resize(std::max(lanes_free_from.size(), lane + 1));
    lanes_free_from[lane] = to;
    const double x = left + width + 24 + lane_pitch * static_cast<double>(lane);
    drawing.path(fmt::format("M{} {}H{}V{}H{}", left + width, start - 12, x, end + 12, left + width + 4), "wire");
    drawing.path(fmt::format("M{} {}l7 -4v8z", left + width, end + 12), "tip");
    drawing.text(x + 6, end - 10, fifo_label(fifo).substr(0, fifo_label(fifo).find(',')));
  }
  return {"Datapath: FIFOs are words × values, bars the share of time busy",
          drawing.svg(2 * left + width + lane_pitch * static_cast<double>(lanes_free_from.size()) + 8,
                      2 * top + pitch * static_cast<double>(rows.size() - 1) + height)};
}

report::Picture space_time_diagram(const Results& results) {
  constexpr double left = 170, width = 720, top = 40, pitch = 18;
  const Results& diagram = *results.find_group("diagram");
  const double span = diagram.number("span_cycles");
  const double bottom = top + pitch * static_cast<double>(results.items("stages").size());
  Drawing drawing;
  double x = left - 68;
  const auto key = [&](const char* colour, const std::string& label) {
    drawing.box(x += 68, 13, 10, 10, fill(colour));
    drawing.text(x + 13, 22, label);
  };
  for (int frame = 0; frame < diagram.number("frames"); ++frame)
    key(frame_colours[frame], fmt::format("frame {}", frame + 1));
  key(blocked_colour, "blocked");
  if (results.number("dram_bytes") > 0) key(fetching_colour, "fetching");
  const report::Scale scale({}, {0, span}, true, 8);
  for (const auto& [position, label] : scale.ticks()) {
    const double at = left + width * position / scale.position(span);
    if (at > left + width) break;
    drawing.path(fmt::format("M{:.1f} {}V{}", at, top, bottom + 4), "grid");
    drawing.text(at, bottom + 18, label, "", "middle");
  }
  drawing.text(left + width / 2, bottom + 36, "cycles; a pale colour is busy for less than half of the time", "",
               "middle");

  std::string text;
  int margin = 0;
  for (const Results& stage : results.items("stages"))
    margin = std::max(margin, std::min(report::text_width(stage.text("name")), 22));
  double y = top;
  for (const Results& stage : results.items("stages")) {
    const std::string name = report::shorten(stage.text("name"), 22), &line = stage.text("timeline");
    text += fmt::format("{} |{}|\n", report::pad_right(name, margin), narrowed(line, 72));
    drawing.text(left - 8, y + 13, name, "", "end");
    const double column = width / static_cast<double>(line.size());
    for (size_t first = 0, last = 0; first < line.size(); first = last) {
      const char c = line[first];
      last = std::min(line.find_first_not_of(c, first), line.size());
      if (c == ' ') continue;
      const bool busy = std::isalnum(c) != 0, partly = std::isalpha(c) != 0;
      const char* colour = busy       ? frame_colours[(c - (partly ? 'a' : '1')) & 7]
                           : c == '-' ? blocked_colour
                                      : fetching_colour;
      drawing.box(left + column * static_cast<double>(first), y + (busy ? 2 : 7),
                  column * static_cast<double>(last - first), busy ? 14 : 4, fill(colour, partly ? 0.35 : 1));
    }
    y += pitch;
  }
  text += fmt::format("{} across. A digit is the frame being worked on; . partly busy; - blocked; ~ fetching.\n",
                      shown(diagram, "span_cycles"));
  return {"Space and time", drawing.svg(left + width + 30, bottom + 48), text};
}

}  // namespace warpline::datapath
