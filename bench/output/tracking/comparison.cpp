#include "output/tracking/comparison.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "output/tracking/comparison_data.h"
#include "output/tracking/next_command.h"
#include "output/tracking/wording.h"
#include "results/keys.h"
#include "stats/sample.h"
#include "support/text.h"
#include "support/units.h"
#include "tracking/git/repository.h"

namespace clgauge::output {
namespace {

using tracking::Comparison;
using tracking::RowComparison;
using tracking::Verdict;
using Rows = std::vector<const RowComparison*>;

constexpr std::size_t kRowsOfShortTable = 20;  // which is shown whole
constexpr std::size_t kMostFindings = 100;     // of one verdict; keeps Markdown within a comment's size
constexpr std::size_t kMostOthers = 5;

// "1 slower, 3 unsure"
std::string Tally(const Rows& rows) {
  std::map<std::pair<bool, Verdict>, std::size_t> counts;
  for (const RowComparison* row : rows) ++counts[{row->NeverRan(), row->verdict}];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, kind.first ? "timed on neither side" : NameOf(kind.second)));
  }
  return Join(parts, ", ");
}

// "Regression: 1 slower, 3 unsure, 246 same (threshold 5%)"
std::string Summary(const Comparison& comparison) {
  Rows rows;
  std::vector<double> ratios;
  std::string lead = comparison.IsInconclusive() ? "Inconclusive" : "No regression found";
  for (const RowComparison& row : comparison.rows) {
    rows.push_back(&row);
    if (row.estimate) ratios.push_back(row.estimate->Ratio());
  }
  if (comparison.HasRegression())
    lead = comparison.has_lost_most_rows ? "Regression, most rows are gone" : "Regression";
  if (!comparison.same_machine && !ratios.empty()) {
    lead = fmt::format("Two machines; the median row takes {} the time in NEW", FormatRatio(Median(ratios)));
  }
  return fmt::format("{}: {} (threshold {:.3g}%)", lead, Tally(rows), 100 * comparison.threshold);
}

struct Selection {
  Rows shown;
  Rows hidden;
};

Selection Select(const Comparison& comparison, bool all_rows) {
  const bool whole = all_rows || !comparison.same_machine || comparison.rows.size() <= kRowsOfShortTable;
  Selection selection;
  std::map<Verdict, std::size_t> counts;
  for (const RowComparison& row : comparison.rows) {
    const bool is_finding =
        row.IsRegression() || row.verdict == Verdict::kSlower || row.verdict == Verdict::kFaster;
    const bool is_quiet = row.verdict == Verdict::kSame || row.NeverRan();
    const bool fits = !is_quiet && counts[row.verdict]++ < (is_finding ? kMostFindings : kMostOthers);
    (whole || fits ? selection.shown : selection.hidden).push_back(&row);
  }
  return selection;
}

std::string Remark(const RowComparison& row, bool same_machine) {
  std::vector<std::string> parts;
  if (row.ignored) parts.emplace_back("ignored");
  if (!row.estimate && row.reason != tracking::Reason::kNone) parts.push_back(ReasonOf(row));
  for (const auto& [key, difference] : row.changed) {
    if (same_machine) parts.push_back(SetupName(key) + " changed");
  }
  return Join(parts, "; ");
}

Style StyleOf(const RowComparison& row) {
  if (row.IsRegression()) return Style::kBad;
  if (row.verdict == Verdict::kUnsure) return Style::kDoubtful;
  return row.verdict == Verdict::kFaster ? Style::kGood : Style::kPlain;
}

Table RowTable(const Rows& rows, bool same_machine) {
  const bool with_ceilings = !same_machine && std::ranges::any_of(rows, [](const RowComparison* row) {
    return row->before.ceiling_fraction || row->after.ceiling_fraction;
  });
  Table table{.columns = {{"row"},
                          {"old", Align::kRight},
                          {"new", Align::kRight},
                          {"ratio", Align::kRight},
                          {"interval", Align::kRight},
                          {"verdict"}}};
  if (with_ceilings) {
    table.columns.insert(table.columns.end(),
                         {{"old of ceiling", Align::kRight}, {"new of ceiling", Align::kRight}});
  }
  const auto text = [](const std::optional<double>& value, auto format) {
    return value ? format(*value) : "";
  };
  bool has_remarks = false;
  for (const RowComparison* row : rows) {
    const std::optional<stats::Estimate>& estimate = row->estimate;
    const auto cost = [row](double value) { return FormatCost(row->metric, value); };
    const bool has_ratio = estimate && !IsAgainstZero(estimate->Ratio());
    std::vector<Cell> cells{
        row->name,
        text(row->before.seconds, cost),
        text(row->after.seconds, cost),
        has_ratio ? FormatRatio(estimate->Ratio()) : "",
        has_ratio ? FormatNumber(estimate->Low()) + " to " + FormatNumber(estimate->High()) : "",
        {std::string(NameOf(row->verdict)), StyleOf(*row)}};
    if (with_ceilings) {
      cells.emplace_back(text(row->before.ceiling_fraction, FormatPercent));
      cells.emplace_back(text(row->after.ceiling_fraction, FormatPercent));
    }
    if (const std::string remark = Remark(*row, same_machine); !remark.empty()) {
      cells.emplace_back(remark, Style::kDim);
      has_remarks = true;
    }
    table.rows.push_back(std::move(cells));
  }
  if (has_remarks) table.columns.push_back({"note"});
  return table;
}

std::vector<std::string> WhatChanged(const Comparison& comparison) {
  const auto shown = [](std::string_view key, const std::optional<std::string>& value) {
    return !value ? "none" : key == results::context_key::kCommit ? tracking::ShortHash(*value) : *value;
  };
  std::vector<std::string> lines;
  for (const auto& [key, difference] : comparison.changed) {
    lines.push_back(
        fmt::format("Changed {}: {} → {}", key, shown(key, difference.before), shown(key, difference.after)));
  }
  std::map<std::string, std::size_t> counts;
  for (const RowComparison& row : comparison.rows) {
    for (const auto& [key, difference] : row.changed) ++counts[key];
  }
  for (const auto& [key, count] : counts) {
    lines.push_back(fmt::format("Changed {}: in {}", SetupName(key), Counted(count, "row")));
  }
  return lines;
}

std::vector<std::string> Footnotes(const Comparison& comparison, const Selection& selection,
                                   const std::string& settle) {
  std::vector<std::string> lines;
  if (!selection.hidden.empty())
    lines.push_back(fmt::format("Not shown: {}. See them with --all.", Tally(selection.hidden)));
  if (comparison.has_lost_most_rows)
    lines.emplace_back("If those rows were removed or filtered out on purpose, give --allow-removed.");
  if (comparison.MayHaveRenamedRows())
    lines.emplace_back("To follow a row that was renamed, name it under [renamed] in clgauge.toml.");
  std::map<std::string, std::size_t> reasons;
  for (const RowComparison& row : comparison.rows) {
    if (row.verdict == Verdict::kUnsure) ++reasons[ReasonOf(row)];
  }
  for (const auto& [reason, count] : reasons)
    lines.push_back(fmt::format("Unsure of {}: {}.", Counted(count, "row"), reason));
  if (settle.empty() && comparison.same_machine && !RowsToSettle(comparison).empty()) {
    lines.emplace_back("To settle that, give each side more processes, or measure the two programs with ab.");
  }
  return lines;
}

std::string SettleLead(const Comparison& comparison) {
  const std::size_t count = RowsToSettle(comparison).size();
  const auto unsure = std::ranges::count(comparison.rows, Verdict::kUnsure, &RowComparison::verdict);
  return std::cmp_less(count, unsure) ? fmt::format("To settle the {} that look worst:", count)
                                      : "To settle that:";
}

std::string AsJson(const Comparison& comparison, const std::string& settle) {
  JsonWriter json;
  json.Object([&] {
    json.Field("summary", Summary(comparison));
    WriteComparisonMembers(json, comparison);
    json.Field("settle", settle.empty() ? std::nullopt : std::optional(settle));
  });
  return json.Text();
}

}  // namespace

std::vector<Section> ComparisonSections(const Comparison& comparison, bool all_rows,
                                        const std::string& settle) {
  const Selection selection = Select(comparison, all_rows);
  Section result{
      .passages = {Statement(Summary(comparison), comparison.HasRegression() ? Style::kBad : Style::kBold)}};
  for (const std::string& line : WhatChanged(comparison)) result.passages.push_back(Statement(line));
  if (!selection.shown.empty())
    result.passages.push_back(
        {.kind = Passage::Kind::kTable, .table = RowTable(selection.shown, comparison.same_machine)});
  Section notes;
  for (const std::string& line : Footnotes(comparison, selection, settle))
    notes.passages.push_back(Statement(line));
  if (!settle.empty())
    notes.passages.insert(notes.passages.end(),
                          {Paragraph(SettleLead(comparison)), {Passage::Kind::kCode, OneLine(settle)}});
  return notes.passages.empty() ? std::vector{result} : std::vector{result, notes};
}

std::string ComparisonText(const Comparison& comparison, const Presentation& presentation,
                           const std::string& settle) {
  if (presentation.format == Format::kJson) return AsJson(comparison, settle);
  if (presentation.format == Format::kCsv) return ComparisonCsv(comparison);
  return TextOf(ComparisonSections(comparison, presentation.all_rows, settle), presentation.format);
}

}  // namespace clgauge::output
