#include "output/diagnosis/roofline_chart.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "support/text.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

constexpr double kWidth = 640;
constexpr double kHeight = 330;

// Whole decades, from one pixel to another.
struct LogAxis {
  LogAxis(const std::vector<double>& values, double from, double to)
      : first(static_cast<int>(std::floor(std::log10(std::ranges::min(values))))),
        last(static_cast<int>(std::ceil(std::log10(std::ranges::max(values))))),
        from(from),
        to(to) {}

  double operator()(double value) const {
    return from + (to - from) * (std::log10(value) - first) / (last - first);
  }

  int first;
  int last;
  double from;
  double to;
};

struct Dot {
  std::string kernel;
  double intensity = 0;
  double rate = 0;
};

std::string Label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     EscapeHtml(text));
}

std::string Grid(const LogAxis& x, const LogAxis& y) {
  std::string grid;
  for (int decade = x.first; decade <= x.last; ++decade) {
    const double value = std::pow(10, decade);
    grid += fmt::format(R"(<path class="grid" d="M{:.1f} {}V{}"/>)", x(value), y.from, y.to);
    grid += Label(x(value), y.from + 16, "middle", fmt::format("{:g}", value));
  }
  for (int decade = y.first; decade <= y.last; ++decade) {
    const double value = std::pow(10, decade);
    grid += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", x.from, y(value), x.to);
    grid += Label(x.from - 6, y(value) + 4, "end", FormatScaled(value, "FLOP/s"));
  }
  return grid + Label((x.from + x.to) / 2, kHeight - 6, "middle", "FLOP for each byte of global memory");
}

std::string Roof(const LogAxis& x, const LogAxis& y, double bandwidth, double peak, std::string_view type) {
  const double start = std::max(std::pow(10, x.first), std::pow(10, y.first) / bandwidth);
  return fmt::format(R"(<path class="roof" d="M{:.1f} {:.1f}L{:.1f} {:.1f}H{}"/>)", x(start),
                     y(start * bandwidth), x(peak / bandwidth), y(peak), x.to) +
         Label(x.to - 4, y(peak) + (type == "f64" ? 14 : -6), "end",
               fmt::format("{}: {}", type, FormatScaled(peak, "FLOP/s")));
}

}  // namespace

std::string RooflineChart(const analysis::Diagnosis& diagnosis) {
  const auto& [bandwidth, f32, f64] = diagnosis.roofs;
  std::vector<Dot> dots;
  for (const auto& [time, load, resources, limit] : diagnosis.kernels) {
    if (!load || load->flops() == 0 || load->bytes() == 0) continue;
    dots.push_back({time.kernel, load->flops() / load->bytes(), load->flops() / time.seconds});
  }
  if (dots.empty() || !bandwidth || !(f32 || f64)) return "";

  const double highest = *std::max(f32, f64);
  const double lowest = f64.value_or(highest);
  std::vector<double> intensities{lowest / *bandwidth / 4, highest / *bandwidth * 4};
  std::vector<double> rates{lowest / 4, highest * 1.5};
  for (const Dot& dot : dots) {
    intensities.push_back(dot.intensity);
    rates.push_back(dot.rate);
  }
  const LogAxis x(intensities, 92, kWidth - 16);
  const LogAxis y(rates, kHeight - 42, 10);

  std::string chart = Grid(x, y);
  if (f32) chart += Roof(x, y, *bandwidth, *f32, "f32");
  if (f64) chart += Roof(x, y, *bandwidth, *f64, "f64");
  chart += Label(x(lowest / *bandwidth / 2) - 8, y(lowest / 2), "end",
                 "memory: " + FormatScaled(*bandwidth, "B/s"));
  for (const auto& [kernel, intensity, rate] : dots) {
    const bool is_left = x(intensity) < (x.from + x.to) / 2;
    chart +=
        fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="5"/><g class="name">{}</g>)", x(intensity), y(rate),
                    Label(x(intensity) + (is_left ? 9 : -9), y(rate) + 4, is_left ? "start" : "end", kernel));
  }
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="Roofline">{}</svg>)", kWidth, kHeight,
                     chart);
}

}  // namespace clgauge::output
