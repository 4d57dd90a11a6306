#include "results/ratios.h"

#include <algorithm>
#include <map>

#include "results/keys.h"
#include "results/row_name.h"
#include "support/units.h"

namespace clgauge::results {
namespace {

std::string CeilingKey(std::string_view name) {
  return std::string(context_key::kCeilingPrefix).append(name);
}

// The row's rate in the unit of each of its ceilings.
std::map<std::string, double> Demands(const Row& row) {
  std::map<std::string, double> rates;
  if (const auto bytes = row.fields.Number(row_key::kMemoryBytes)) {
    rates[row.fields.Text(row_key::kMemoryCeiling)] = *bytes / row.real_seconds;
  }
  if (row.fields.Has(row_key::kArithmeticCeiling)) {
    rates[row.fields.Text(row_key::kArithmeticCeiling)] =
        row.fields.Number(row_key::kFlopsPerSecond).value_or(0);
  }
  return rates;
}

bool IsATime(const Row& row) {
  return row.outcome == Outcome::kTimed && row.real_seconds > 0 &&
         (row.aggregate.empty() || row.aggregate == "mean" || row.aggregate == "median");
}

// The baselines' times, by process and family.
class Baselines {
 public:
  explicit Baselines(const std::vector<Row>& rows) {
    std::map<std::string, std::vector<Row>> by_process;
    for (const Row& row : rows) {
      const std::optional<RowName> name = RowName::Parse(row.name);
      if (name && name->variant == kBaselineVariant)
        by_process[row.fields.Text(row_key::kProcess)].push_back(row);
    }
    for (const auto& [process, repetitions] : by_process) {
      for (const Row& row : TypicalRows(repetitions)) {
        const RowName name = RowName::Parse(row.name).value();
        if (IsATime(row)) times_[{process, name.family}].emplace_back(name.axes, row.real_seconds);
      }
    }
  }

  std::optional<double> SecondsFor(const Row& row) const {
    const std::optional<RowName> name = RowName::Parse(row.name);
    if (!name || name->variant == kBaselineVariant) return std::nullopt;
    const auto found = times_.find({row.fields.Text(row_key::kProcess), name->family});
    if (found == times_.end()) return std::nullopt;
    for (const auto& [axes, seconds] : found->second) {
      if (name->IsAt(axes)) return seconds;
    }
    return std::nullopt;
  }

 private:
  std::map<std::pair<std::string, std::string>, std::vector<std::pair<RowName::Axes, double>>> times_;
};

}  // namespace

std::optional<double> Ceiling(const Fields& context, std::string_view name) {
  return context.Number(CeilingKey(name));
}

void NoteCeiling(Fields& context, const Row& row) {
  const std::string name = row.fields.Text(row_key::kMeasuresCeiling);
  if (name.empty() || !row.IsTimedRepetition()) return;
  context.Set(CeilingKey(name), std::max(Ceiling(context, name).value_or(0), Demands(row)[name]));
}

void AddRatios(Document& document) {
  for (const Row& row : document.rows) NoteCeiling(document.context, row);
  const Baselines baselines(document.rows);
  for (Row& row : document.rows) {
    if (!IsATime(row)) continue;
    if (const auto bound = TightestBound(document.context, row)) {
      row.fields.Set(row_key::kCeilingFraction, bound->fraction);
    }
    if (const auto seconds = baselines.SecondsFor(row)) {
      row.fields.Set(row_key::kSpeedup, *seconds / row.real_seconds);
    }
  }
}

std::optional<Bound> TightestBound(const Fields& context, const Row& row) {
  if (!IsATime(row)) return std::nullopt;
  std::optional<Bound> tightest;
  for (const auto& [name, rate] : Demands(row)) {
    const std::optional<double> ceiling = Ceiling(context, name);
    if (!ceiling) return std::nullopt;
    if (!tightest || rate / *ceiling > tightest->fraction) tightest = {name, rate / *ceiling};
  }
  return tightest;
}

std::vector<Row> TypicalRows(const std::vector<Row>& rows) {
  std::vector<std::string_view> order;
  std::map<std::string_view, std::vector<const Row*>> by_name;
  for (const Row& row : rows) {
    if (!row.aggregate.empty()) continue;
    if (!by_name.contains(row.name)) order.emplace_back(row.name);
    by_name[row.name].push_back(&row);
  }
  std::vector<Row> typical;
  for (const std::string_view name : order) {
    std::vector<const Row*>& repetitions = by_name[name];
    std::ranges::sort(repetitions, {}, &Row::real_seconds);
    const auto failure = std::ranges::find(repetitions, Outcome::kFailed, &Row::outcome);
    typical.push_back(failure != repetitions.end() ? **failure : *repetitions[repetitions.size() / 2]);
  }
  return typical;
}

std::optional<double> ShownRate(const Fields& row) { return row.Number(row.Text(row_key::kRate)); }

std::string ShownRateText(const Fields& row) {
  const std::optional<double> rate = ShownRate(row);
  if (!rate) return "";
  const std::string key = row.Text(row_key::kRate);
  if (key == row_key::kBytesPerSecond) return FormatScaled(*rate, "B/s");
  return FormatScaled(*rate, key == row_key::kFlopsPerSecond ? "FLOP/s" : "items/s");
}

}  // namespace clgauge::results
