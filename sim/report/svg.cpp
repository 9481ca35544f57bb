#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/report/page.h"
#include "sim/report/scale.h"
#include "sim/report/text.h"

namespace warpline::report {
namespace {

constexpr std::string_view plot_style = R"(
.plot{--paper:#fff;--pen:#1c2330;--soft:#626c7d;--grid:#e6e9ef;font:12px system-ui,sans-serif}
@media(prefers-color-scheme:dark){.plot{--paper:#1a1f29;--pen:#e4e8ef;--soft:#98a2b3;--grid:#2c3442}}
.plot .paper{fill:var(--paper)}.plot text{fill:var(--soft)}.plot .strong{fill:var(--pen)}
.plot .title{fill:var(--pen);font-size:14px;font-weight:600}.plot .grid{stroke:var(--grid)}
.plot .mark{stroke:var(--soft);stroke-dasharray:2 3}.plot polyline{fill:none;stroke-width:2;stroke-linejoin:round}
.plot .guide polyline{stroke-width:1.5;stroke-dasharray:6 4}.plot circle{stroke:var(--paper)}
.plot .on-dark{fill:#fff}.plot rect[fill-opacity]{shape-rendering:crispEdges}
)";

/// The frame that plots and heat maps share. Positions run from 0 to 1, upwards and to the right.
class SvgFrame {
 public:
  static constexpr double width = 720, left = 84, right = 696, top = 44, bottom = 324;

  static double x(double position) { return left + position * (right - left); }
  static double y(double position) { return bottom - position * (bottom - top); }

  void add(const std::string& markup) { body_ += markup + "\n"; }

  void text(double at_x, double at_y, std::string_view anchor, std::string_view words, std::string_view style = "") {
    add(fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" class="{}">{}</text>)", at_x, at_y, anchor, style,
                    escape_markup(words)));
  }

  void line(double x1, double y1, double x2, double y2, std::string_view style) {
    add(fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" class="{}"/>)", x1, y1, x2, y2, style));
  }

  void axes(const Axis& x_axis, const Scale& across, const Axis& y_axis, const Scale& up, bool grid) {
    for (const Scale::Tick& tick : across.ticks()) {
      if (grid) line(x(tick.position), top, x(tick.position), bottom, "grid");
      text(x(tick.position), bottom + 18, "middle", shorten(tick.label, 16));
    }
    for (const Scale::Tick& tick : up.ticks()) {
      if (grid) line(left, y(tick.position), right, y(tick.position), "grid");
      text(left - 8, y(tick.position) + 4, "end", shorten(tick.label, 10));
    }
    text(x(0.5), bottom + 38, "middle", x_axis.label, "strong");
    add(R"svg(<g transform="rotate(-90)">)svg");
    text(-y(0.5), 18, "middle", y_axis.label, "strong");
    add("</g>");
  }

  void legend(const std::string& name, std::string_view colour) {
    const std::string shown = shorten(name, 60);
    const double length = 34 + 7.2 * text_width(shown);
    if (legend_x_ + length > width) {
      legend_x_ = left;
      height_ += 20;
    }
    add(fmt::format(R"(<rect x="{}" y="{}" width="12" height="4" rx="2" fill="{}"/>)", legend_x_, height_ - 18,
                    colour));
    text(legend_x_ + 17, height_ - 12, "start", shown);
    legend_x_ += length;
  }

  std::string finish(const std::string& title) {
    text(left, 24, "start", title, "title");
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" class="plot" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(role="img" aria-label="{2}"><style>{3}</style><rect class="paper" width="{0}" height="{1}" rx="8"/>)"
        "\n{4}</svg>\n",
        width, height_, escape_markup(title), plot_style, body_);
  }

 private:
  std::string body_;
  double height_ = bottom + 52, legend_x_ = width;
};

std::string_view series_colour(size_t index) {
  static constexpr std::string_view palette[] = {"#3b82f6", "#f0780f", "#16a374", "#d9469b",
                                                 "#8b6cf0", "#c9a10a", "#14a5c4", "#e5484d"};
  return palette[index % std::size(palette)];
}

void draw_series(SvgFrame& frame, const Plot& plot, const FittedPlot& fitted, const Series& series,
                 std::string_view colour) {
  constexpr size_t most_dots_on_a_line = 130;
  const bool guide = series.style == Series::Style::Guide, scatter = series.style == Series::Style::Scatter;
  std::string path, dots;
  for (const Series::Point& point : series.points) {
    const double x = SvgFrame::x(fitted.x.position(point.x)), y = SvgFrame::y(fitted.y.position(point.y));
    path += fmt::format("{:.1f},{:.1f} ", x, y);
    if (guide || (!scatter && series.points.size() > most_dots_on_a_line)) continue;
    const std::string hint = fmt::format("{}{}{}: {}", point.label, point.label.empty() ? "" : " at ",
                                         value_label(plot.x, point.x), value_label(plot.y, point.y));
    dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)", x, y, scatter ? 5 : 3.5,
                        escape_markup(hint));
  }
  const std::string line = scatter ? "" : fmt::format(R"(<polyline stroke="{}" points="{}"/>)", colour, path);
  frame.add(fmt::format(R"(<g class="{}" fill="{}">{}{}</g>)", guide ? "guide" : "data", colour, line, dots));
  if (!series.name.empty()) frame.legend(series.name, colour);
}

}  // namespace

std::string to_svg(const Plot& plot) {
  const FittedPlot fitted = fit(plot, 8, 6);
  SvgFrame frame;
  frame.axes(plot.x, fitted.x, plot.y, fitted.y, true);
  double label_y = SvgFrame::bottom - 8;
  for (const Plot::Mark& mark : plot.marks) {
    const double position = fitted.x.position(mark.x), x = SvgFrame::x(position);
    if (position < 0 || position > 1) continue;
    frame.line(x, SvgFrame::top, x, SvgFrame::bottom, "mark");
    frame.text(position < 0.7 ? x + 5 : x - 5, label_y, position < 0.7 ? "start" : "end", mark.label, "strong");
    label_y -= 16;
  }
  size_t colours = 0;
  for (const Series& series : fitted.series) {
    draw_series(frame, plot, fitted, series,
                series.style == Series::Style::Guide ? "#8892a4" : series_colour(colours++));
  }
  return frame.finish(plot.title);
}

std::string to_svg(const HeatMap& map) {
  const Scale across(map.x, {}, false, 12), up(map.y, {}, false, 16);
  const size_t columns = map.x.names.size();
  const double cell_width = (SvgFrame::right - SvgFrame::left) / static_cast<double>(columns);
  const double cell_height = (SvgFrame::bottom - SvgFrame::top) / static_cast<double>(map.y.names.size());
  const auto [low, high] = finite_range(map.values);
  const auto label = [&](double value) {
    return map.unit == Unit::None && high < 10 && high >= 1 ? fmt::format("{:.2f}", value) : Cell(value, map.unit).text;
  };
  const bool labelled = cell_height >= 16 && std::ranges::all_of(map.values, [&](double value) {
                          return 8 * text_width(label(value)) <= cell_width;
                        });
  SvgFrame frame;
  frame.axes(map.x, across, map.y, up, false);
  for (size_t i = 0; i < map.values.size(); ++i) {
    if (!std::isfinite(map.values[i])) continue;
    const size_t column = i % columns, row = i / columns;
    const double x = SvgFrame::x(across.position(static_cast<double>(column)));
    const double y = SvgFrame::y(up.position(static_cast<double>(row)));
    const double heat = high > low ? (map.values[i] - low) / (high - low) : 0.5;
    const std::string shown = Cell(map.values[i], map.unit).text;
    frame.add(fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="#2563eb" fill-opacity="{:.2f}">)"
        "<title>{}</title></rect>",
        x - cell_width / 2, y - cell_height / 2, cell_width, cell_height, 0.08 + 0.92 * heat,
        escape_markup(fmt::format("{}, {}: {}", map.x.names[column], map.y.names[row], shown))));
    if (labelled) frame.text(x, y + 4, "middle", label(map.values[i]), heat > 0.6 ? "on-dark" : "strong");
  }
  frame.legend(format_quantity(low, map.unit), "#2563eb30");
  frame.legend(format_quantity(high, map.unit), "#2563eb");
  return frame.finish(map.title);
}

std::string to_svg(const Page& page) {
  for (const Block& block : page.blocks) {
    if (const auto* plot = std::get_if<Plot>(&block)) return to_svg(*plot);
    if (const auto* map = std::get_if<HeatMap>(&block)) return to_svg(*map);
    if (const auto* picture = std::get_if<Picture>(&block); picture && !picture->svg.empty()) return picture->svg;
  }
  throw InputError({"--svg"}, "this result has nothing to plot");
}

}  // namespace warpline::report
