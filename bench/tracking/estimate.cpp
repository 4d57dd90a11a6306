#include "tracking/estimate.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include "stats/sample.h"

namespace clgauge::tracking {
namespace {

// All of these are in logarithms of time.
constexpr double kTailFreedom = 4;       // between processes, noise has the tails of Student's t with this
constexpr double kNoisiestScale = 0.25;  // rows that scatter by more than this have really changed
constexpr double kLoneRowDoubt = 0.9;    // the margin of a lone row with one process a side
constexpr double kMachineShift = 0.22;   // how far a machine may move all rows between two processes
constexpr double kDriftShare = 0.15;     // of the typical row's deviation: what averaging does not remove
constexpr double kDriftFreedom = 3;      // drift comes in rare spells, so its tails are heavier still

// With fewer degrees of freedom, a row's own variance may say less than the other rows' changes do.
constexpr std::size_t kAmpleFreedom = 8;
constexpr std::size_t kFewestRowsForScatter = 8;
constexpr std::size_t kFewestRowsForOwnClock = 30;

double StudentLimit(double freedom, double tail) {
  return quantile(complement(boost::math::students_t(freedom), tail));
}

double NormalLimit(double tail) { return quantile(complement(boost::math::normal(), tail)); }

std::vector<double> Logarithms(std::vector<double> values) {
  for (double& value : values) value = std::log(value);
  return values;
}

// Old versions of Google Benchmark write whole nanoseconds, so that 2.49 and 2.51 look 50% apart.
double RoundingMargin(BothSides row) {
  const auto is_whole = [](double seconds) { return std::abs(std::remainder(seconds * 1e9, 1)) < 1e-6; };
  double margin = 0;
  for (const RowTimes* side : {row.before, row.after}) {
    if (std::ranges::all_of(side->seconds, is_whole)) margin += 0.5e-9 / std::ranges::min(side->seconds);
  }
  return margin;
}

// What one row says by itself.
struct OwnEvidence {
  explicit OwnEvidence(BothSides row)
      : clock(row.before->clock), spread(std::max(row.before->spread, row.after->spread)) {
    const auto take = [this](const RowTimes& side) {
      const std::vector<double> logs = Logarithms(side.seconds);
      freedom += logs.size() - 1;
      variance += std::pow(StandardDeviation(logs), 2) * static_cast<double>(logs.size() - 1);
      averaging += 1 / static_cast<double>(logs.size());
      return logs.size() == 1 ? side.seconds[0] : std::exp(Mean(logs));
    };
    estimate.old_seconds = take(*row.before);
    estimate.new_seconds = take(*row.after);
    if (freedom > 0) variance /= static_cast<double>(freedom);
  }

  double StandardError() const { return freedom > 0 ? std::sqrt(variance * averaging) : spread; }

  Estimate estimate;
  std::string clock;
  double spread = 0;     // within a process
  double variance = 0;   // between processes, pooled over both sides
  double averaging = 0;  // turns that variance into the change's
  std::size_t freedom = 0;
};

// The margin that the rows' changes imply for each other, on the view that most of them are noise.
double BorrowedMargin(std::vector<double> changes, double tail) {
  const auto count = static_cast<double>(changes.size());
  const double shift = Median(changes);
  for (double& change : changes) change = std::abs(change - shift);
  // The scale comes from as far out in the tail as a few real changes leave undisturbed.
  const double share = std::clamp(1 - 1.5 / count, 0.5, 0.95);
  const double scale = Quantile(std::move(changes), share) / StudentLimit(kTailFreedom, (1 - share) / 2);
  const double unseen =
      std::max(kLoneRowDoubt / std::sqrt(count), std::min(2 * std::abs(shift), kMachineShift));
  return std::hypot(std::min(scale, kNoisiestScale) * StudentLimit(kTailFreedom, tail), unseen);
}

// A standard deviation from the densest third of the changes, so that the rest may be real.
double DensestScatter(std::vector<double> changes) {
  constexpr double kMiddleThirdOfNormal = 0.861;
  std::ranges::sort(changes);
  const std::size_t span = changes.size() / 3;
  double width = changes.back() - changes.front();
  for (std::size_t i = span; i < changes.size(); ++i) width = std::min(width, changes[i] - changes[i - span]);
  return std::min(width / kMiddleThirdOfNormal, kNoisiestScale);
}

// How far two blocks of processes may drift apart, however long they are: by a part of the noise within
// them, or by the scatter among the rows that this noise does not explain.
double DriftMargin(const std::vector<OwnEvidence>& rows, double tail) {
  std::vector<double> deviations;
  std::vector<double> errors;
  std::vector<double> changes;
  for (const OwnEvidence& row : rows) {
    if (row.freedom == 0) continue;
    deviations.push_back(std::sqrt(row.variance));
    errors.push_back(row.StandardError());
    changes.push_back(row.estimate.LogRatio());
  }
  if (changes.empty()) return 0;
  double variance = std::pow(kDriftShare * Median(deviations), 2);
  if (changes.size() >= kFewestRowsForScatter) {
    // The scatter is a rough figure, so it counts only beyond twice what the rows' own noise would give.
    variance = std::max(variance, std::pow(DensestScatter(changes), 2) - std::pow(2 * Median(errors), 2));
  }
  return StudentLimit(kDriftFreedom, tail) * std::sqrt(variance);
}

class Margins {
 public:
  explicit Margins(const std::vector<OwnEvidence>& rows)
      : tail_(kFalseAlarmRate / static_cast<double>(rows.size())),
        normal_limit_(NormalLimit(tail_)),
        drift_(DriftMargin(rows, tail_)) {
    std::vector<double> changes;
    changes.reserve(rows.size());
    std::map<std::string, std::vector<double>> changes_by_clock;
    for (const OwnEvidence& row : rows) {
      changes.push_back(row.estimate.LogRatio());
      changes_by_clock[row.clock].push_back(changes.back());
    }
    // A GPU's own clock is far steadier than the host's, whose noise would hide a slower kernel.
    for (const auto& [clock, own] : changes_by_clock) {
      borrowed_[clock] = BorrowedMargin(own.size() >= kFewestRowsForOwnClock ? own : changes, tail_);
    }
  }

  double Of(const OwnEvidence& row) {
    const double borrowed = std::max(borrowed_.at(row.clock), normal_limit_ * row.StandardError());
    if (row.freedom == 0) return borrowed;
    const double own = std::hypot(StudentLimitFor(row.freedom) * row.StandardError(), drift_);
    return row.freedom < kAmpleFreedom ? std::min(own, borrowed) : own;
  }

 private:
  double StudentLimitFor(std::size_t freedom) {
    const auto [limit, is_new] = student_limits_.try_emplace(freedom);
    // Where the smaller of two margins is taken, they share the error rate.
    const double tail = freedom < kAmpleFreedom ? tail_ / 2 : tail_;
    if (is_new) limit->second = StudentLimit(static_cast<double>(freedom), tail);
    return limit->second;
  }

  double tail_;
  double normal_limit_;
  double drift_;
  std::map<std::string, double> borrowed_;  // by clock
  std::map<std::size_t, double> student_limits_;
};

}  // namespace

std::vector<Estimate> EstimateApart(const std::vector<BothSides>& rows) {
  if (rows.empty()) return {};
  const std::vector<OwnEvidence> evidence(rows.begin(), rows.end());
  Margins margins(evidence);
  std::vector<Estimate> estimates;
  estimates.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    estimates.emplace_back(evidence[i].estimate).margin = margins.Of(evidence[i]) + RoundingMargin(rows[i]);
  }
  return estimates;
}

// Tukey and McLaughlin's interval for a trimmed mean, here of the pairs' differences.
Estimate EstimatePaired(BothSides row, double error_rate) {
  const std::vector<double> before = Logarithms(row.before->seconds);
  std::vector<double> changes = Logarithms(row.after->seconds);
  std::ranges::transform(changes, before, changes.begin(), std::minus());
  std::ranges::sort(changes);

  const std::size_t cut = (changes.size() - 2) / 5;  // from each end: a fifth, and none of very few
  const std::vector<double> kept(changes.begin() + std::ptrdiff_t(cut), changes.end() - std::ptrdiff_t(cut));
  for (double& change : changes) change = std::clamp(change, kept.front(), kept.back());
  const auto count = static_cast<double>(changes.size());
  const auto kept_count = static_cast<double>(kept.size());
  const double error = StandardDeviation(changes) * std::sqrt((count - 1) / (kept_count * (kept_count - 1)));

  // The two times are set about their common level, so that their ratio is the estimate.
  const double level = (Median(before) + Median(Logarithms(row.after->seconds))) / 2;
  const double change = Mean(kept);
  return {.old_seconds = std::exp(level - change / 2),
          .new_seconds = std::exp(level + change / 2),
          .margin = StudentLimit(kept_count - 1, error_rate) * error + RoundingMargin(row)};
}

}  // namespace clgauge::tracking
