#include "output/tracking/comparison_data.h"

#include <array>
#include <functional>

#include <fmt/format.h>

#include "output/tracking/wording.h"
#include "support/table.h"

namespace clgauge::output {
namespace {

using tracking::RowComparison;

constexpr std::array kNumberKeys{"old",
                                 "new",
                                 "ratio",
                                 "low",
                                 "high",
                                 "old_processes",
                                 "new_processes",
                                 "old_ceiling_fraction",
                                 "new_ceiling_fraction"};

std::array<std::optional<double>, kNumberKeys.size()> Numbers(const RowComparison& row) {
  const auto of_estimate = [&](auto number) {
    return row.estimate ? std::optional(std::invoke(number, *row.estimate)) : std::nullopt;
  };
  return {ValueOf(row.metric, row.before.seconds),
          ValueOf(row.metric, row.after.seconds),
          of_estimate(&stats::Estimate::Ratio),
          of_estimate(&stats::Estimate::Low),
          of_estimate(&stats::Estimate::High),
          static_cast<double>(row.before.processes),
          static_cast<double>(row.after.processes),
          row.before.ceiling_fraction,
          row.after.ceiling_fraction};
}

void WriteRow(JsonWriter& json, const RowComparison& row) {
  json.Object([&] {
    json.Field("name", row.name);
    const auto numbers = Numbers(row);
    for (std::size_t i = 0; i < numbers.size(); ++i) json.Field(kNumberKeys[i], numbers[i]);
    json.Field("verdict", NameOf(row.verdict));
    json.Field("reason", row.reason == tracking::Reason::kNone ? std::nullopt : std::optional(ReasonOf(row)));
    json.Field("ignored", row.ignored);
    WriteChanged(json, row.changed);
  });
}

}  // namespace

std::optional<double> ValueOf(const tracking::Metric& metric, std::optional<double> cost) {
  return cost ? std::optional(metric.ValueOf(*cost)) : std::nullopt;
}

void WriteChanged(JsonWriter& json, const tracking::Differences& changed) {
  json.Key("changed").Object([&] {
    for (const auto& [key, difference] : changed)
      json.Field(key, std::vector{difference.before, difference.after});
  });
}

void WriteComparisonMembers(JsonWriter& json, const tracking::Comparison& comparison) {
  json.Key("rows").Array([&] {
    for (const RowComparison& row : comparison.rows) WriteRow(json, row);
  });
  WriteChanged(json, comparison.changed);
}

std::string ComparisonCsv(const tracking::Comparison& comparison) {
  Table table{.columns = {{"name"}}};
  for (const char* key : kNumberKeys) table.columns.push_back({key});
  table.columns.insert(table.columns.end(), {{"verdict"}, {"reason"}, {"ignored"}});
  for (const RowComparison& row : comparison.rows) {
    std::vector<Cell>& cells = table.rows.emplace_back(1, row.name);
    for (const auto& number : Numbers(row)) cells.emplace_back(number ? fmt::format("{}", *number) : "");
    cells.insert(cells.end(),
                 {std::string(NameOf(row.verdict)), ReasonOf(row), row.ignored ? "true" : "false"});
  }
  return table.Csv();
}

}  // namespace clgauge::output
