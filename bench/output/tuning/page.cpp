#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "output/html.h"
#include "output/tuning/tuning.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

using analysis::Tuning;

// In pixels.
constexpr double kLeft = 210;
constexpr double kRight = 590;
constexpr double kWidth = 640;
constexpr double kRow = 16;

// Speeds on a logarithmic scale, between two powers of two.
class GainScale {
 public:
  explicit GainScale(const Tuning& tuning)
      : low_(std::floor(std::log2(std::min(tuning.candidates.back().speed, 0.5)))),
        high_(std::ceil(std::log2(std::max(tuning.candidates.front().speed, 2.0)))) {}

  double At(double gain) const {
    return kLeft + (kRight - kLeft) * (std::log2(gain) - low_) / (high_ - low_);
  }

  std::string Grid(double height) const {
    std::string markup;
    for (auto power = static_cast<int>(low_); power <= high_; ++power) {
      const double gain = std::exp2(power);
      markup += fmt::format(
          R"(<path class="{0}" d="M{1:.1f} {2}V{3}"/><text x="{1:.1f}" y="11" text-anchor="middle">{4}×</text>)",
          power == 0 ? "roof" : "grid", At(gain), kRow, height,
          power < 0 ? fmt::format("1/{}", 1 / gain) : fmt::format("{}", gain));
    }
    return markup;
  }

 private:
  double low_;
  double high_;
};

// The gains of the candidates with one value of an axis, the largest first.
std::vector<double> GainsWith(const Tuning& tuning, std::size_t axis, std::size_t value) {
  std::vector<double> gains;
  for (const Tuning::Candidate& candidate : tuning.candidates) {
    if (candidate.values[axis] == value) gains.push_back(candidate.speed);
  }
  return gains;
}

std::string Row(const std::string& label, bool is_chosen, const std::vector<double>& gains,
                const GainScale& scale, double y) {
  std::string markup =
      fmt::format(R"(<text x="{}" y="{}" text-anchor="end" font-weight="{}">{}{}</text>)", kLeft - 12, y + 4,
                  is_chosen ? "bold" : "normal", is_chosen ? "✓ " : "", EscapeHtml(label));
  for (const double& gain : gains) {
    const bool is_best = &gain == gains.data();
    markup += fmt::format(R"(<circle cx="{:.1f}" cy="{}" r="{}" opacity="{}"><title>{}</title></circle>)",
                          scale.At(gain), y, is_best ? 5 : 3, is_best ? 1 : 0.3, FormatRatio(gain));
  }
  return markup +
         fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{}</text>)", kWidth, y + 4,
                     FormatRatio(gains.front())) +
         '\n';
}

// Empty if nothing was varied.
std::string EffectsChart(const Tuning& tuning) {
  const GainScale scale(tuning);
  std::string rows;
  double y = kRow;
  for (std::size_t index = 0; index < tuning.axes.size(); ++index) {
    const Tuning::Axis& axis = tuning.axes[index];
    if (GainsWith(tuning, index, 0).size() == tuning.candidates.size()) continue;
    y += 1.5 * kRow;
    rows +=
        Element("g", "name",
                fmt::format(R"(<text x="0" y="{}">{}</text>)", y + 4, EscapeHtml(AxisTitle(tuning, axis))));
    for (std::size_t value = 0; value < axis.values.size(); ++value) {
      const std::vector<double> gains = GainsWith(tuning, index, value);
      if (!gains.empty())
        rows += Row(value == 0 && !axis.is_knob ? "without" : axis.values[value], value == axis.chosen, gains,
                    scale, y += kRow);
    }
  }
  if (rows.empty()) return "";
  const double height = y + kRow;
  return fmt::format(
      R"(<svg viewBox="0 0 {} {}" role="img" aria-label="The speed of each value of each choice">{}{}</svg>)",
      kWidth, height, scale.Grid(height), rows);
}

}  // namespace

std::string EffectsCard(const Tuning& tuning) {
  const std::string chart = EffectsChart(tuning);
  const std::string key =
      "Each dot is a candidate with that value, at its speed over that of the one that was chosen; the large "
      "one is "
      "the fastest. Where the large dots of a choice lie close together, it matters little.";
  return chart.empty() ? "" : Card("The effect of each choice", chart + Element("p", "dim", key));
}

std::string TuningPage(const Tuning& tuning, const TunedFiles& files) {
  std::vector<std::string> cards;
  for (const Section& section : TuningSections(tuning, files, false)) cards.push_back(CardOf(section));
  cards.insert(cards.begin() + 1, EffectsCard(tuning));
  return Page(tuning.name, "tune", Join(cards, ""));
}

}  // namespace clgauge::output
