#include "stats/unpaired.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

#include "stats/change_points.h"
#include "stats/sample.h"

namespace clgauge::stats {
namespace {

// All sizes here are in logarithms of time.
constexpr double kTailFreedom = 4;       // noise that is known only roughly has the tails of this Student's t
constexpr double kNoisiestScale = 0.25;  // rows that scatter by more than this have really changed
constexpr double kDriftShare = 0.3;      // of the median row's deviation: what no averaging removes

// What is assumed of a shared machine where there are no further processes to ask.
constexpr double kSpikeChance = 0.025;  // that a row spikes in a process
constexpr double kSpikeSize = 0.25;     // the mean of a spike, whose size is exponential
constexpr double kMachineShift = 0.15;  // of all rows together
constexpr double kPriorProcesses = 2;   // how many processes those assumptions are worth

constexpr double kSpikeAllowance = 1.25;  // on a row's own spikes, whose tail is a little heavier still
constexpr double kMachineErrors = 3;
constexpr std::size_t kFewestRowsForProcessEffect = 8;

double PriorWeight(double freedom) { return kPriorProcesses / (kPriorProcesses + freedom); }

std::vector<double> Logarithms(std::span<const double> seconds) {
  std::vector<double> logs(seconds.begin(), seconds.end());
  for (double& value : logs) value = std::log(value);
  return logs;
}

// Without a tenth at each end, and with all of a few.
double TrimmedMean(std::vector<double> values) {
  std::ranges::sort(values);
  const auto trimmed = (std::ssize(values) - 2) / 10;
  return Mean({values.begin() + trimmed, values.end() - trimmed});
}

// What a row's own processes say.
struct RowFit {
  Estimate estimate;
  double squares = 0;        // of its residuals
  double worst = 0;          // its largest residual
  double freedom = 0;        // two less than its processes
  double averaging = 0;      // turns the variance of one process into that of the change
  double fewest = HUGE_VAL;  // processes on a side
  double spread = 0;
};

// A two-way fit: each time is its row's level, plus its process's effect on all rows, plus a residual.
struct TwoWayFit {
  std::vector<RowFit> rows;
  double process_variance = 0;
};

using Effects = std::map<std::size_t, double>;  // by process

// Adds one side to the fit, and returns the effects of its processes.
Effects FitSide(const std::vector<UnpairedRow>& rows, Sample UnpairedRow::*side, double Estimate::*level,
                std::vector<RowFit>& fits) {
  std::map<std::size_t, std::vector<double>> deviations;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Sample& sample = rows[row].*side;
    const std::vector<double> logs = Logarithms(sample.seconds);
    const double mean = TrimmedMean(logs);
    fits[row].estimate.*level = logs.size() == 1 ? sample.seconds[0] : std::exp(mean);
    for (std::size_t i = 0; i < logs.size(); ++i) deviations[sample.processes[i]].push_back(logs[i] - mean);
  }
  Effects effects;
  for (const auto& [process, values] : deviations) {
    effects[process] = values.size() >= kFewestRowsForProcessEffect ? Median(values) : 0;
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Sample& sample = rows[row].*side;
    RowFit& fit = fits[row];
    for (std::size_t i = 0; i < sample.seconds.size(); ++i) {
      const double residual =
          std::log(sample.seconds[i] / fit.estimate.*level) - effects[sample.processes[i]];
      fit.squares += residual * residual;
      fit.worst = std::max(fit.worst, residual);
    }
    const auto count = static_cast<double>(sample.seconds.size());
    fit.freedom += count - 1;
    fit.averaging += 1 / count;
    fit.fewest = std::min(fit.fewest, count);
    fit.spread = std::max(fit.spread, sample.spread);
  }
  return effects;
}

TwoWayFit Fit(const std::vector<UnpairedRow>& rows) {
  TwoWayFit fit{.rows = std::vector<RowFit>(rows.size())};
  double freedom = 0;
  for (const Effects& effects : {FitSide(rows, &UnpairedRow::before, &Estimate::old_seconds, fit.rows),
                                 FitSide(rows, &UnpairedRow::after, &Estimate::new_seconds, fit.rows)}) {
    for (const auto& [process, effect] : effects) fit.process_variance += effect * effect;
    freedom += static_cast<double>(effects.size() - 1);
  }
  fit.process_variance /= std::max(1.0, freedom);
  return fit;
}

template <typename Figure>
double MedianOf(const std::vector<RowFit>& rows, Figure figure) {
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), figure);
  return Median(std::move(values));
}

class NoiseModel {
 public:
  NoiseModel(const TwoWayFit& fit, bool is_on_host)
      : spike_chance_(is_on_host ? kSpikeChance : 0),
        shift_(MedianOf(fit.rows, [](const RowFit& row) { return row.estimate.LogRatio(); })) {
    std::vector<double> variances;
    for (const RowFit& row : fit.rows) {
      if (row.freedom > 0) variances.push_back(row.squares / row.freedom);
    }
    if (!variances.empty()) typical_variance_ = Median(variances);
    drift_ = Drift(fit.rows);
    if (variances.empty()) drift_ = std::hypot(drift_, kNoisiestScale / static_cast<double>(fit.rows.size()));
    machine_limit_ = MedianOf(fit.rows, [&fit](const RowFit& row) {
      return std::hypot(kMachineShift * std::sqrt(PriorWeight(row.freedom)) / row.fewest,
                        kMachineErrors * std::sqrt(fit.process_variance * row.averaging));
    });
  }

  // How far noise moves the row with the chance `tail`, in the direction in which it has moved.
  double Margin(const RowFit& row, double tail) {
    constexpr double kNormalFreedom = 100;
    const double own =
        std::max({Limit(std::max(row.freedom, kTailFreedom), tail) * StandardError(row),
                  row.freedom == 0 ? Limit(kNormalFreedom, tail) * row.spread : 0, SpikeMargin(row, tail)});
    const double with_the_rest = row.estimate.LogRatio() > 0 ? shift_ : -shift_;
    return std::hypot(own, Limit(kTailFreedom, tail) * drift_) +
           std::clamp(with_the_rest, 0.0, machine_limit_);
  }

 private:
  // A row with few degrees of freedom borrows the rest from the median row.
  double StandardError(const RowFit& row) const {
    const double freedom = std::max(row.freedom, kTailFreedom);
    return std::sqrt((row.squares + (freedom - row.freedom) * typical_variance_) / freedom * row.averaging);
  }

  // Of n exponential values the largest is about ln n + γ times their mean, so the row's worst process tells
  // the size of its spikes.
  double SpikeMargin(const RowFit& row, double tail) const {
    const double own_size = kSpikeAllowance * row.worst / (std::log(row.freedom + 2) + std::numbers::egamma);
    const double unseen = kSpikeSize * std::log1p(spike_chance_ * PriorWeight(row.freedom) / tail);
    return std::hypot(own_size * -std::log(tail), unseen / row.fewest) / row.fewest;
  }

  // The scatter among the rows' changes that their own noise does not explain. It is a rough figure, so it
  // counts only beyond four times that noise.
  double Drift(const std::vector<RowFit>& rows) const {
    constexpr double kMedianDeviation = 0.765;
    const double deviation =
        MedianOf(rows, [this](const RowFit& row) { return std::abs(row.estimate.LogRatio() - shift_); });
    const double scatter = std::min(deviation / kMedianDeviation, kNoisiestScale);
    const double explained = 4 * MedianOf(rows, [this](const RowFit& row) { return StandardError(row); });
    return std::sqrt(
        std::max(kDriftShare * kDriftShare * typical_variance_, scatter * scatter - explained * explained));
  }

  double Limit(double freedom, double tail) {
    const auto [limit, is_new] = limits_.try_emplace({freedom, tail});
    if (is_new) limit->second = StudentLimit(freedom, tail);
    return limit->second;
  }

  double spike_chance_;
  double shift_;  // the median row's change
  double typical_variance_ = 0;
  double drift_ = 0;
  double machine_limit_ = 0;  // how much of `shift_` can be the machine's doing
  std::map<std::array<double, 2>, double> limits_;
};

// Benjamini and Hochberg's procedure: if k of n rows stand out, each is tested at k/n of the error rate.
void SetMargins(const std::vector<RowFit*>& rows, double rate_per_row, double least_change,
                NoiseModel& noise) {
  for (auto assumed = std::ssize(rows); assumed > 0;) {
    for (RowFit* row : rows)
      row->estimate.margin = noise.Margin(*row, rate_per_row * static_cast<double>(assumed));
    const auto found = std::ranges::count_if(rows, [least_change](const RowFit* row) {
      return std::abs(row->estimate.LogRatio()) > std::max(row->estimate.margin, least_change);
    });
    if (found >= assumed || assumed == 1) return;
    assumed = std::max<std::ptrdiff_t>(found, 1);
  }
}

}  // namespace

Sample SinceLastChange(const Sample& record, std::size_t row_count, double least_change) {
  // A shared machine makes smaller changes all the time, and those belong to the record of the row's noise.
  constexpr double kLeastBreak = 0.223;  // 25%
  least_change = std::max(least_change, kLeastBreak);
  Curve curve{std::vector<std::size_t>(record.seconds.size()), Logarithms(record.seconds)};
  std::iota(curve.runs.begin(), curve.runs.end(), 0);
  const std::vector<ChangePoint> points =
      FindChangePoints(curve, {least_change, static_cast<double>(row_count * curve.runs.size())});
  const std::size_t first = points.empty() ? 0 : points.back().latest;
  return {record.seconds.subspan(first), record.processes.subspan(first), record.spread};
}

std::vector<Estimate> EstimateUnpaired(const std::vector<UnpairedRow>& rows, const UnpairedRules& rules) {
  if (rows.empty()) return {};
  TwoWayFit fit = Fit(rows);
  NoiseModel noise(fit, rules.is_on_host);
  // Each direction is tested by itself, so that rows which got faster cannot make another look slower.
  std::array<std::vector<RowFit*>, 2> directions;
  for (RowFit& row : fit.rows) directions[row.estimate.LogRatio() > 0 ? 1 : 0].push_back(&row);
  for (const std::vector<RowFit*>& alike : directions) {
    SetMargins(alike, rules.error_rate / static_cast<double>(rows.size()), rules.least_change, noise);
  }
  std::vector<Estimate> estimates(rows.size());
  std::ranges::transform(fit.rows, estimates.begin(), &RowFit::estimate);
  return estimates;
}

}  // namespace clgauge::stats
