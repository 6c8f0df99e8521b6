// The charts are inline SVG, since the page has no scripts. Their classes are styled in html_format.cpp.

#include <array>
#include <cmath>

#include "probe/config/duration.h"
#include "probe/report/soak_formats.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// The edges of the plotted area, in a picture of 460 by 160.
constexpr double left = 42;
constexpr double right = 452;
constexpr double top = 8;
constexpr double bottom = 138;

struct GpuLine {
  int gpu;
  Series series;
};

std::string_view color_of(int gpu) {
  constexpr std::array colors{"#2f7ed8", "#e8833a", "#2ca581", "#c957a5", "#8d6fd1", "#b59a1d", "#3bb4d0", "#d9534a"};
  return colors.at(static_cast<std::size_t>(gpu) % colors.size());
}

// A round number a little above `peak`, whose half is round too.
double axis_end(double peak) {
  if (peak <= 0) return 1;
  const double step = 2 * std::pow(10, std::floor(std::log10(peak / 2.5)));
  return step * (std::floor(peak / step) + 1);
}

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{}" y="{}" text-anchor="{}">{}</text>)", x, y, anchor, text);
}

std::string axes(double most, double seconds) {
  std::string svg;
  for (const double share : {0.0, 0.5, 1.0}) {
    const double y = bottom - (share * (bottom - top));
    svg += fmt::format(R"(<polyline class="rule" points="{0},{2} {1},{2}"/>)", left, right, y) +
           label(left - 6, y + 4, "end", fmt::format("{:g}", share * most));
  }
  return svg + label(left, bottom + 17, "start", "0s") + label(right, bottom + 17, "end", duration_text(seconds));
}

std::string chart(const std::vector<GpuLine>& lines, double seconds) {
  double peak = 0;
  for (const GpuLine& line : lines) peak = std::max(peak, line.series.peak);
  const double most = axis_end(peak);
  std::string svg = axes(most, seconds);
  for (const auto& [gpu, series] : lines) {
    Strings points = map_to(series.points, [&](const Series::Point& point) {
      return fmt::format("{:.1f},{:.1f}", left + ((right - left) * point.seconds / seconds),
                         bottom - ((bottom - top) * point.value / most));
    });
    if (points.size() == 1) points.push_back(points[0]);  // which draws a dot
    svg += fmt::format(R"(<polyline stroke="{}" points="{}"/>)", color_of(gpu), join(points, " "));
  }
  const Series& first = lines.front().series;
  return fmt::format("<div><b>{}</b> <small>peak {:.0f} {}</small><svg viewBox=\"0 0 460 160\">{}</svg></div>\n",
                     markup_escaped(first.name), peak, markup_escaped(first.unit), svg);
}

}  // namespace

std::string soak_charts(const Soak& soak) {
  std::vector<GpuLine> lines;
  Strings names;
  double seconds = 1;
  std::string legend;
  for (const GpuSoak& gpu : soak.gpus) {
    const int ordinal = gpu.check.gpu.value_or(0);
    for (const Series& series : gpu.all_series()) {
      lines.push_back({ordinal, series});
      add_once(names, series.name);
      seconds = std::max(seconds, series.points.back().seconds);
    }
    legend += fmt::format("<p><b style=\"color:{}\">━ GPU {}</b> {}</p>\n", color_of(ordinal), ordinal,
                          markup_escaped(summary_of(gpu, soak)));
  }
  const auto chart_named = [&](const std::string& name) {
    return chart(filtered(lines, [&](const GpuLine& line) { return line.series.name == name; }), seconds);
  };
  return names.empty() ? legend : legend + "<div class=\"charts\">" + join(map_to(names, chart_named), "") + "</div>\n";
}

}  // namespace kitprobe
