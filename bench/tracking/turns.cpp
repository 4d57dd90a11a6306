#include "tracking/turns.h"

#include <algorithm>
#include <array>

#include "results/keys.h"
#include "support/stopwatch.h"
#include "support/terminal.h"
#include "support/units.h"
#include "tracking/benchmark_run.h"
#include "tracking/row_filter.h"

namespace clgauge::tracking {
namespace {

// The numbers of pairs at which a row may be decided. Each look is a chance of a false alarm, so there are
// few, and they share a part of the error rate. The verdict at the end has the rest.
constexpr std::array<std::size_t, 16> kLooks{kFewestPairs, 7,   10,  14,  20,  28,  40,  56,
                                             80,           112, 160, 224, 320, 448, 640, 900};
constexpr double kLooksShare = 0.2;
constexpr std::size_t kMostPairs = 1000;
constexpr double kAdvisablePairs = 10;

constexpr std::string_view kAdvice =
    "Select fewer rows, as with -- --benchmark_filter=REGEX, or give a larger --budget";

// Processes differ more than repetitions do, so many short ones say more than a few long ones.
std::vector<std::string> WithShortRuns(std::vector<std::string> flags) {
  const auto sets_time = [](const std::string& flag) { return flag.starts_with("--benchmark_min_time"); };
  if (std::ranges::none_of(flags, sets_time)) flags.emplace_back("--benchmark_min_time=0.01");
  return flags;
}

// Whether more pairs can no longer change the verdict: the interval is clear of the threshold, or so narrow
// that the row plainly lies on it.
bool IsDecided(const Estimate& estimate, double threshold) {
  const double limit = std::log1p(threshold);
  return std::abs(std::abs(estimate.LogRatio()) - limit) > estimate.margin || estimate.margin <= limit / 5;
}

class Turns {
 public:
  Turns(const Contender& before, const Contender& after, const TurnPlan& plan)
      : contenders_{&before, &after}, plan_(plan), flags_(WithShortRuns(plan.flags)), random_(plan.seed) {}

  Comparison Run() && {
    TakeFirstPair();
    while (WantsAnotherPair() && TakePair()) {
      if (std::ranges::binary_search(kLooks, pairs_)) CloseDecidedRows();
    }
    ClearProgress();
    for (const std::string& row : open_) {
      if (pairs_ >= kFewestPairs) estimates_[row] = EstimateNow(row, 1 - kLooksShare);
    }
    return Compare(sides_[kOld], sides_[kNew], plan_.rules, estimates_);
  }

 private:
  enum Side : std::size_t { kOld, kNew };
  using Pair = std::array<Measurements, 2>;

  double SecondsLeft() const { return plan_.budget_seconds - clock_.Seconds(); }

  Measurements RunSide(Side side, const std::vector<std::string>& flags, double timeout_seconds) const {
    ShowProgress(fmt::format("Pair {}{}, {:.0f} of {:.0f} s", pairs_ + 1,
                             pairs_ == 0 ? "" : fmt::format(": {} of {} rows open", open_.size(), row_count_),
                             clock_.Seconds(), plan_.budget_seconds));
    return Reduce((*contenders_[side])(flags, timeout_seconds));
  }

  // Finds out which rows there are, and whether the budget will do.
  void TakeFirstPair() try {
    sides_[kOld] = RunSide(kOld, flags_, plan_.budget_seconds / 4);
    if (2 * clock_.Seconds() * kAdvisablePairs > plan_.budget_seconds) {
      Warn(fmt::format("one process takes {}, so the budget may be too little to decide. {}.",
                       FormatSeconds(clock_.Seconds()), kAdvice));
    }
    RunFirstOfNew();
    RequireComparable(sides_[kOld], "OLD", sides_[kNew], "NEW");
    for (const auto& [row, times] : sides_[kOld].rows) {
      if (IsComparable(sides_, row)) open_.push_back(row);
    }
    row_count_ = open_.size();
    pairs_ = 1;
    pair_seconds_ = clock_.Seconds();
  } catch (const RunTimeout&) {
    throw UsageError("a budget of {:g} s is too little: one process of {} was still running after {}. {}.",
                     plan_.budget_seconds, sides_[kOld].rows.empty() ? "OLD" : "NEW",
                     FormatSeconds(clock_.Seconds()), kAdvice);
  }

  void RunFirstOfNew() try {
    sides_[kNew] = RunSide(kNew, flags_, SecondsLeft());
  } catch (const RunTimeout&) {
    throw;
  } catch (const RunFailure& failure) {
    sides_[kNew].context = sides_[kOld].context;
    for (const auto& [row, times] : sides_[kOld].rows) open_.push_back(row);
    FailOpenRows(failure);
  }

  void FailOpenRows(const RunFailure& failure) {
    Warn(fmt::format("NEW: {}", failure.what()));
    for (const std::string& row : std::exchange(open_, {})) {
      sides_[kNew].rows[row] = {.outcome = results::Outcome::kFailed,
                                .message = "the process left no result"};
    }
  }

  static bool IsComparable(const Pair& pair, const std::string& row) {
    const auto before = pair[kOld].rows.find(row);
    const auto after = pair[kNew].rows.find(row);
    return before != pair[kOld].rows.end() && after != pair[kNew].rows.end() &&
           !before->second.seconds.empty() && !after->second.seconds.empty() &&
           before->second.clock == after->second.clock;
  }

  bool WantsAnotherPair() const {
    const auto counts = [this](const std::string& row) { return !plan_.rules.Ignores(row); };
    return std::ranges::any_of(open_, counts) && pairs_ < kMostPairs && pair_seconds_ < SecondsLeft();
  }

  // Returns whether the turns can go on.
  bool TakePair() {
    const Stopwatch stopwatch;
    const bool is_narrowed = filters_work_ && open_.size() < sides_[kOld].rows.size();
    const std::vector<std::string> flags = is_narrowed ? WithOnlyRows(flags_, open_) : flags_;
    Pair pair;
    Side side = random_() % 2 == 0 ? kOld : kNew;
    try {
      pair[side] = RunSide(side, flags, SecondsLeft());
      side = side == kOld ? kNew : kOld;
      pair[side] = RunSide(side, flags, SecondsLeft());
    } catch (const RunTimeout&) {
      return false;
    } catch (const RunFailure& failure) {
      if (is_narrowed) return DistrustFilters();
      side == kNew ? FailOpenRows(failure) : Warn(fmt::format("OLD: {}", failure.what()));
      return false;
    }
    const auto is_missing = [&](const std::string& row) { return !pair[kOld].rows.contains(row); };
    if (is_narrowed && std::ranges::any_of(open_, is_missing)) return DistrustFilters();
    Keep(pair);
    pair_seconds_ = stopwatch.Seconds();
    return true;
  }

  // A program may name its rows otherwise than its filter does, or need one row to run another.
  bool DistrustFilters() {
    filters_work_ = false;
    return true;
  }

  // A row stays open only while every pair times it, so that its two lists of times stay in step.
  void Keep(const Pair& pair) {
    std::erase_if(open_, [&](const std::string& row) {
      if (IsComparable(pair, row)) {
        for (const Side side : {kOld, kNew}) {
          sides_[side].rows.at(row).seconds.push_back(*pair[side].rows.at(row).Typical());
        }
        return false;
      }
      const auto after = pair[kNew].rows.find(row);
      if (after != pair[kNew].rows.end() && after->second.outcome == results::Outcome::kFailed) {
        sides_[kNew].rows.at(row) = after->second;
      } else if (pairs_ >= kFewestPairs) {
        estimates_[row] = EstimateNow(row, 1 - kLooksShare);
      }
      return true;
    });
    ++pairs_;
  }

  Estimate EstimateNow(const std::string& row, double share_of_errors) const {
    return EstimatePaired({&sides_[kOld].rows.at(row), &sides_[kNew].rows.at(row)},
                          kFalseAlarmRate * share_of_errors / static_cast<double>(row_count_));
  }

  void CloseDecidedRows() {
    std::erase_if(open_, [this](const std::string& row) {
      const Estimate estimate = EstimateNow(row, kLooksShare / kLooks.size());
      const bool is_decided = IsDecided(estimate, plan_.rules.threshold);
      if (is_decided) estimates_[row] = estimate;
      return is_decided;
    });
  }

  std::array<const Contender*, 2> contenders_;
  const TurnPlan& plan_;
  std::vector<std::string> flags_;
  std::mt19937 random_;
  Stopwatch clock_;

  Pair sides_;
  std::vector<std::string> open_;
  std::map<std::string, Estimate> estimates_;
  std::size_t row_count_ = 0;
  std::size_t pairs_ = 0;
  double pair_seconds_ = 0;
  bool filters_work_ = true;
};

}  // namespace

Contender ContenderOf(Executable executable) {
  return [executable = std::move(executable)](const std::vector<std::string>& flags, double timeout_seconds) {
    return RunBenchmark(executable, flags, {{results::kNoCeilingsVariable, "1"}}, timeout_seconds);
  };
}

Comparison CompareInTurns(const Contender& before, const Contender& after, const TurnPlan& plan) {
  return Turns(before, after, plan).Run();
}

}  // namespace clgauge::tracking
