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
constexpr double kDriftShare = 0.35;     // of the median row's deviation: what no averaging removes

// What is assumed of a shared machine where there are no further processes to ask.
constexpr double kSpikeChance = 0.03;   // that a row spikes in a process
constexpr double kSpikeSize = 0.25;     // the mean of a spike, whose size is exponential
constexpr double kMachineShift = 0.15;  // of all rows together
constexpr double kPriorProcesses = 2;   // how many processes those assumptions are worth

// Rows that scatter by more than on a calm machine show a busy one, whose spikes reach further.
constexpr double kCalmScatter = 0.06;
constexpr double kReachPerScatter = 5;
constexpr double kMostFurtherReach = 0.5;

constexpr double kBusyWaiting =
    0.405;  // a row that takes under 1.5 times its CPU time does not wait of its own accord
constexpr double kLongestHoldUp = 1.6;  // five times

constexpr double kSpikeAllowance = 1.25;  // on a row's own spikes, whose tail is a little heavier still
constexpr double kMachineErrors = 3.5;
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
  double hold_up = 0;  // the part of its change that it spent off the CPU, though it was busy on one side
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

double HoldUp(const UnpairedRow& row) {
  const std::optional<double>& before = row.before.waiting;
  const std::optional<double>& after = row.after.waiting;
  return before && after && std::min(*before, *after) < kBusyWaiting ? *after - *before : 0;
}

TwoWayFit Fit(const std::vector<UnpairedRow>& rows) {
  TwoWayFit fit{.rows = std::vector<RowFit>(rows.size())};
  double freedom = 0;
  for (const Effects& effects : {FitSide(rows, &UnpairedRow::before, &Estimate::old_seconds, fit.rows),
                                 FitSide(rows, &UnpairedRow::after, &Estimate::new_seconds, fit.rows)}) {
    for (const auto& [process, effect] : effects) fit.process_variance += effect * effect;
    freedom += static_cast<double>(effects.size() - 1);
  }
  for (std::size_t row = 0; row < rows.size(); ++row) fit.rows[row].hold_up = HoldUp(rows[row]);
  fit.process_variance /= std::max(1.0, freedom);
  return fit;
}

template <typename Figure>
double MedianOf(const std::vector<RowFit>& rows, Figure figure) {
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), figure);
  return Median(std::move(values));
}

// How far noise can move rows in one direction: up if `sign` is 1, and down if it is -1.
class NoiseModel {
 public:
  NoiseModel(const TwoWayFit& fit, double sign, bool is_on_host)
      : sign_(sign),
        spike_chance_(is_on_host ? kSpikeChance : 0),
        shift_(MedianOf(fit.rows, [sign](const RowFit& row) { return sign * row.estimate.LogRatio(); })) {
    std::vector<double> variances;
    for (const RowFit& row : fit.rows) {
      if (row.freedom > 0) variances.push_back(row.squares / row.freedom);
    }
    if (!variances.empty()) typical_variance_ = Median(variances);
    const double scatter = Scatter(fit.rows);
    drift_ = Drift(fit.rows, scatter);
    if (variances.empty()) drift_ = std::hypot(drift_, kNoisiestScale / static_cast<double>(fit.rows.size()));
    const double unrest = std::hypot(scatter, std::sqrt(typical_variance_)) - kCalmScatter;
    further_reach_ = std::clamp(kReachPerScatter * unrest, 0.0, kMostFurtherReach);
    machine_limit_ = MedianOf(fit.rows, [&fit](const RowFit& row) {
      return std::hypot(kMachineShift * std::sqrt(PriorWeight(row.freedom)) / row.fewest,
                        kMachineErrors * std::sqrt(fit.process_variance * row.averaging));
    });
  }

  // How far noise moves the row with the chance `tail`. Spikes are lone, so they count for less the larger
  // the share of the other rows is that stand out with it.
  double Margin(const RowFit& row, double tail, double share_alike) {
    constexpr double kNormalFreedom = 100;
    const double prior = PriorWeight(row.freedom);
    const double spikes = SpikeMargin(row, tail) + further_reach_ * (1 - share_alike) * prior / row.fewest;
    const double own = std::max({Limit(std::max(row.freedom, kTailFreedom), tail) * StandardError(row),
                                 row.freedom == 0 ? Limit(kNormalFreedom, tail) * row.spread : 0, spikes});
    return std::hypot(own, Limit(kTailFreedom, tail) * drift_) + std::clamp(shift_, 0.0, machine_limit_) +
           std::clamp(sign_ * row.hold_up, 0.0, kLongestHoldUp) * std::min(1.0, 2 * prior);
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
    return std::hypot(own_size * -std::log(tail), unseen) / row.fewest;
  }

  // The scatter among the rows' changes, as far as it can be noise. Noise goes both ways, so rows that all
  // went the other way have really changed. So have rows that scatter far more than their processes do.
  double Scatter(const std::vector<RowFit>& rows) const {
    constexpr double kMedianDeviation = 0.765;
    constexpr double kMostSkew = 3;
    constexpr double kUnseenDrift = 0.05;  // that even the steadiest processes leave room for
    std::vector<double> changes(rows.size());
    std::ranges::transform(rows, changes.begin(),
                           [this](const RowFit& row) { return sign_ * row.estimate.LogRatio(); });
    std::ranges::sort(changes);
    const double prior = MedianOf(rows, [](const RowFit& row) { return PriorWeight(row.freedom); });
    const double both_ways = MedianOf(
        rows, [this](const RowFit& row) { return std::abs(sign_ * row.estimate.LogRatio() - shift_); });
    const double this_way = changes[3 * (changes.size() - 1) / 4] - std::max(shift_, 0.0);
    const double deviation = std::min(both_ways, std::max(kMostSkew * this_way, kUnseenDrift * prior));
    return std::min({deviation / kMedianDeviation, kNoisiestScale,
                     std::hypot(kUnseenDrift + kNoisiestScale * prior, 2 * std::sqrt(typical_variance_))});
  }

  // The part of it that the rows' own noise does not explain. It is a rough figure, so it counts only beyond
  // four times that noise.
  double Drift(const std::vector<RowFit>& rows, double scatter) const {
    const double explained = 4 * MedianOf(rows, [this](const RowFit& row) { return StandardError(row); });
    return std::sqrt(
        std::max(kDriftShare * kDriftShare * typical_variance_, scatter * scatter - explained * explained));
  }

  double Limit(double freedom, double tail) {
    const auto [limit, is_new] = limits_.try_emplace({freedom, tail});
    if (is_new) limit->second = StudentLimit(freedom, tail);
    return limit->second;
  }

  double sign_;
  double spike_chance_;
  double shift_;  // the median row's change, in this direction
  double typical_variance_ = 0;
  double drift_ = 0;
  double further_reach_ = 0;
  double machine_limit_ = 0;  // how much of `shift_` can be the machine's doing
  std::map<std::array<double, 2>, double> limits_;
};

// Benjamini and Hochberg's procedure: if k of n rows stand out, each is tested at k/n of the error rate.
// Gives the margin of every row in this direction.
std::vector<double> MarginsTowards(double sign, const TwoWayFit& fit, const UnpairedRules& rules) {
  NoiseModel noise(fit, sign, rules.is_on_host);
  const auto count = static_cast<double>(fit.rows.size());
  std::vector<double> margins(fit.rows.size());
  for (double assumed = count;;) {
    double found = 0;
    for (std::size_t i = 0; i < margins.size(); ++i) {
      margins[i] = noise.Margin(fit.rows[i], rules.error_rate * assumed / count, (assumed - 1) / count);
      if (sign * fit.rows[i].estimate.LogRatio() > std::max(margins[i], rules.least_change)) ++found;
    }
    if (found >= assumed || assumed == 1) return margins;
    assumed = std::max(found, 1.0);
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
  return {record.seconds.subspan(first), record.processes.subspan(first), record.spread, record.waiting};
}

std::vector<Estimate> EstimateUnpaired(const std::vector<UnpairedRow>& rows, const UnpairedRules& rules) {
  if (rows.empty()) return {};
  const TwoWayFit fit = Fit(rows);
  // Each direction is tested by itself, so that rows which got faster can neither hide a slower one nor make
  // one.
  const std::vector<double> up = MarginsTowards(1, fit, rules);
  const std::vector<double> down = MarginsTowards(-1, fit, rules);
  std::vector<Estimate> estimates(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Estimate& estimate = estimates[i] = fit.rows[i].estimate;
    const double own = estimate.LogRatio() > 0 ? up[i] : down[i];
    // A row that has not moved takes no doubt from the rows that have.
    const double least = std::min(up[i], down[i]);
    estimate.margin = std::abs(estimate.LogRatio()) <= std::min(least, rules.least_change) ? least : own;
  }
  return estimates;
}

}  // namespace clgauge::stats
