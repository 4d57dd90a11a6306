#include "tracking/ab/paired_runs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "results/keys.h"
#include "stats/paired.h"
#include "support/stopwatch.h"
#include "support/terminal.h"
#include "support/text.h"
#include "support/units.h"
#include "tracking/benchmark/row_filter.h"

namespace clgauge::tracking {
namespace {

// The numbers of pairs at which a row may be decided. Each look is a chance of a false alarm, so there are
// few, and they share a part of the error rate. The verdict at the end has the rest.
constexpr std::array<std::size_t, 16> kLooks{
    stats::kFewestPairs, 7, 10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320, 448, 640, 900};
constexpr double kLooksShare = 0.2;
constexpr std::size_t kMostPairs = 1000;
constexpr double kAdvisablePairs = 10;

// A process hangs once it has taken this many times as long as the slowest before it, and some seconds more.
constexpr double kHangFactor = 10;
constexpr double kHangSeconds = 10;

// Whether more pairs can no longer change the verdict: the interval is clear of the threshold, or so narrow
// that the row plainly lies on it.
bool IsDecided(const stats::Estimate& estimate, double threshold) {
  const double limit = std::log1p(threshold);
  return std::abs(std::abs(estimate.LogRatio()) - limit) > estimate.margin || estimate.margin <= limit / 5;
}

class PairedRuns {
 public:
  PairedRuns(const Contender& before, const Contender& after, const PairingOptions& options)
      : contenders_{&before, &after},
        options_(options),
        flags_(options.flags),
        random_(options.seed),
        filters_work_(options.takes_benchmark_flags) {
    // Processes differ more than repetitions do, so many short ones say more than a few long ones.
    const auto sets_time = [](const std::string& flag) { return flag.starts_with("--benchmark_min_time"); };
    if (options.takes_benchmark_flags && std::ranges::none_of(flags_, sets_time)) {
      flags_.emplace_back("--benchmark_min_time=0.01");
    }
  }

  Comparison Run() && {
    TakeFirstPair();
    while (WantsAnotherPair()) TakePair();
    ClearProgress();
    for (const std::string& row : open_) CloseUndecided(row);
    return Compare(sides_[kOld], sides_[kNew], options_.rules, estimates_);
  }

 private:
  enum Side : std::size_t { kOld, kNew };

  // What one process gave.
  struct Attempt {
    Measurements measurements;
    std::optional<std::string> failure;
    bool died = false;
    bool timed_out = false;
    bool has_no_rows = false;
  };
  using Pair = std::array<Attempt, 2>;

  double SecondsLeft() const { return options_.budget_seconds - clock_.Seconds(); }
  double HangSeconds() const { return kHangFactor * longest_seconds_ + kHangSeconds; }

  std::string Advice() const {
    return options_.takes_benchmark_flags
               ? "Select fewer rows with -- --benchmark_filter=REGEX, or give a larger --budget"
               : "Give the program less work, or give a larger --budget";
  }

  Attempt RunSide(Side side, const std::vector<std::string>& flags, double timeout_seconds) try {
    ShowProgress(
        fmt::format("Pair {}{}, {:.0f} of {:.0f} s", pairs_ + 1,
                    pairs_ == 0 ? "" : fmt::format(": {} of {} rows undecided", open_.size(), row_count_),
                    clock_.Seconds(), options_.budget_seconds));
    const Stopwatch stopwatch;
    Attempt attempt{Reduce((*contenders_[side])(flags, timeout_seconds), options_.rules)};
    longest_seconds_ = std::max(longest_seconds_, stopwatch.Seconds());
    return attempt;
  } catch (const ProcessFailure& failure) {
    return {.failure = failure.what(),
            .died = dynamic_cast<const ProcessDeath*>(&failure) != nullptr,
            .timed_out = dynamic_cast<const ProcessTimeout*>(&failure) != nullptr,
            .has_no_rows = dynamic_cast<const NoRowSelected*>(&failure) != nullptr};
  }

  // Finds out which rows there are, and whether the budget will do.
  void TakeFirstPair() {
    Pair pair{RunSide(kOld, flags_, options_.budget_seconds / 4)};
    if (pair[kOld].timed_out) {
      throw UsageError("a budget of {:g} s is too little: one process of OLD was still running after {}. {}.",
                       options_.budget_seconds, FormatSeconds(clock_.Seconds()), Advice());
    }
    if (pair[kOld].has_no_rows) {
      TakeAddedRows();
      return;
    }
    if (pair[kOld].failure) throw UsageError("OLD: {}", *pair[kOld].failure);
    if (2 * clock_.Seconds() * kAdvisablePairs > options_.budget_seconds) {
      Warn(fmt::format("one process takes {}, so the budget may be too little to decide. {}.",
                       FormatSeconds(clock_.Seconds()), Advice()));
    }
    pair[kNew] = RunSide(kNew, flags_, std::max(SecondsLeft(), kHangSeconds));
    DropRedundantRates({&pair[kOld].measurements, &pair[kNew].measurements});
    sides_[kOld].Add(pair[kOld].measurements);
    for (const auto& [row, times] : sides_[kOld].rows) open_.push_back(row);
    if (pair[kNew].failure) {
      sides_[kNew].context = sides_[kOld].context;
      FailOpenRows(*pair[kNew].failure);
    } else {
      sides_[kNew].Add(pair[kNew].measurements);
    }
    RequireComparable(sides_[kOld], "OLD", sides_[kNew], "NEW");
    if (!pair[kNew].failure) WarnOfAbsentMetrics(sides_[kNew], options_.rules);
    std::erase_if(open_, [&](const std::string& row) { return !TimesBoth(pair, row); });
    row_count_ = open_.size();
    pairs_ = 1;
    pair_seconds_ = clock_.Seconds();
  }

  // All that is selected comes with NEW, so there is nothing to pair.
  void TakeAddedRows() {
    const Attempt attempt = RunSide(kNew, flags_, std::max(SecondsLeft(), kHangSeconds));
    if (attempt.failure) throw UsageError("OLD has none of the selected rows, and NEW: {}", *attempt.failure);
    sides_[kNew].Add(attempt.measurements);
    DropRedundantRates({&sides_[kNew]});
    sides_[kOld].context = sides_[kNew].context;
  }

  void FailOpenRows(const std::string& failure) {
    Warn("NEW: " + failure);
    for (const std::string& row : std::exchange(open_, {})) {
      RowTimes& times = sides_[kNew].rows[row] = RowTimes();
      times.outcome = results::Outcome::kFailed;
      times.message = Split(failure, '\n')[0];
    }
  }

  static bool TimesBoth(const Pair& pair, const std::string& row) {
    const auto before = pair[kOld].measurements.rows.find(row);
    const auto after = pair[kNew].measurements.rows.find(row);
    return before != pair[kOld].measurements.rows.end() && after != pair[kNew].measurements.rows.end() &&
           !before->second.seconds.empty() && !after->second.seconds.empty() &&
           before->second.clock == after->second.clock;
  }

  bool WantsAnotherPair() const {
    const auto counts = [this](const std::string& row) { return !options_.rules.Ignores(row); };
    return std::ranges::any_of(open_, counts) && pairs_ < kMostPairs && pair_seconds_ < SecondsLeft();
  }

  std::vector<std::string> FlagsForOpenRows() const {
    if (!filters_work_ || open_.size() == sides_[kOld].rows.size()) return flags_;
    std::set<std::string> benchmarks;
    for (const std::string& row : open_) benchmarks.insert(sides_[kOld].rows.at(row).benchmark);
    return WithOnlyRows(flags_, options_.rules.WithFormerNames({benchmarks.begin(), benchmarks.end()}));
  }

  // A program may name its rows otherwise than its filter does, or need one row to run another. The filter is
  // no excuse for a death of NEW alone.
  bool IsFilterToBlame(const Pair& pair) const {
    const auto is_missing = [&](const std::string& row) {
      return !pair[kOld].measurements.rows.contains(row);
    };
    return std::ranges::any_of(open_, is_missing) || (pair[kNew].failure && !pair[kNew].died);
  }

  void TakePair() {
    const Stopwatch stopwatch;
    const std::vector<std::string> flags = FlagsForOpenRows();
    Pair pair;
    const Side first = random_() % 2 == 0 ? kOld : kNew;
    for (const Side side : {first, first == kOld ? kNew : kOld})
      pair[side] = RunSide(side, flags, HangSeconds());
    if (flags != flags_ && IsFilterToBlame(pair)) {
      filters_work_ = false;
    } else if (pair[kOld].failure) {
      throw UsageError("OLD: {}", *pair[kOld].failure);
    } else if (pair[kNew].failure) {
      FailOpenRows(*pair[kNew].failure);
    } else {
      Keep(pair);
      pair_seconds_ = stopwatch.Seconds();
      if (std::ranges::binary_search(kLooks, pairs_)) CloseDecidedRows();
    }
  }

  // A row stays open only while every pair times it, so that its two lists of times stay in step.
  void Keep(const Pair& pair) {
    for (const Side side : {kOld, kNew}) sides_[side].volatile_keys.Add(pair[side].measurements.context);
    std::erase_if(open_, [&](const std::string& row) {
      if (TimesBoth(pair, row)) {
        for (const Side side : {kOld, kNew}) {
          RowTimes& times = sides_[side].rows.at(row);
          times.seconds.push_back(*pair[side].measurements.rows.at(row).Typical());
          times.processes.push_back(sides_[side].process_count);
        }
        return false;
      }
      const auto after = pair[kNew].measurements.rows.find(row);
      if (after != pair[kNew].measurements.rows.end() && after->second.outcome == results::Outcome::kFailed) {
        sides_[kNew].rows.at(row) = after->second;
      } else {
        CloseUndecided(row);
      }
      return true;
    });
    for (Measurements& side : sides_) ++side.process_count;
    ++pairs_;
  }

  stats::Estimate EstimateNow(const std::string& row, double share_of_errors) const {
    // A process of several runs has given each of its times in the first pair.
    const auto paired = [&](Side side) {
      const std::vector<double>& seconds = sides_[side].rows.at(row).seconds;
      return std::vector<double>(seconds.end() - static_cast<std::ptrdiff_t>(pairs_), seconds.end());
    };
    return stats::EstimatePaired(paired(kOld), paired(kNew),
                                 kFalseAlarmRate * share_of_errors / static_cast<double>(row_count_));
  }

  void CloseUndecided(const std::string& row) {
    if (pairs_ >= stats::kFewestPairs) estimates_[row] = EstimateNow(row, 1 - kLooksShare);
  }

  void CloseDecidedRows() {
    std::erase_if(open_, [this](const std::string& row) {
      const stats::Estimate estimate = EstimateNow(row, kLooksShare / kLooks.size());
      const bool is_decided = IsDecided(estimate, options_.rules.threshold);
      if (is_decided) estimates_[row] = estimate;
      return is_decided;
    });
  }

  std::array<const Contender*, 2> contenders_;
  const PairingOptions& options_;
  std::vector<std::string> flags_;
  std::mt19937 random_;
  bool filters_work_;
  Stopwatch clock_;

  std::array<Measurements, 2> sides_;
  std::vector<std::string> open_;  // the rows that are not yet decided
  std::map<std::string, stats::Estimate> estimates_;
  std::size_t row_count_ = 0;
  std::size_t pairs_ = 0;
  double pair_seconds_ = 0;     // of the last pair
  double longest_seconds_ = 0;  // of any process
};

}  // namespace

Contender ContenderOf(Executable executable) {
  return [executable = std::move(executable)](const std::vector<std::string>& flags, double timeout_seconds) {
    return RunBenchmark(executable, flags, timeout_seconds, {{results::kNoCeilingsVariable, "1"}});
  };
}

PairingOptions PairingOptions::Of(const Project& project) {
  for (const std::string& flag : project.flags()) {
    if (flag.starts_with("--benchmark_out=") && !project.is_profiled()) {
      throw UsageError("{} would be overwritten by each process; use --format json to keep the comparison",
                       flag);
    }
  }
  return {project.flags(), !project.is_profiled(), project.budget_seconds(), project.rules()};
}

Comparison CompareInPairs(const Contender& before, const Contender& after, const PairingOptions& options) {
  return PairedRuns(before, after, options).Run();
}

}  // namespace clgauge::tracking
