#include "output/diagnosis/tables.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "analysis/causes/signs.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

using analysis::Trial;
using analysis::Verdict;

std::string Count(double count) {
  if (count == 0) return "";
  return count < 1000 ? fmt::format("{:.0f}", count) : FormatScaled(count, "");
}

Cell Share(std::optional<double> share) {
  if (!share) return {};
  return {FormatPercent(*share), *share < 0.5 ? Style::kDoubtful : Style::kPlain};
}

Cell Multiple(std::optional<double> times) {
  if (!times) return {};
  return {fmt::format("{:.3g}", *times), *times >= 2 ? Style::kDoubtful : Style::kPlain};
}

Cell VerdictOf(const Trial& trial) {
  const bool is_bound = trial.experiment.effect == analysis::Effect::kGivesBound;
  switch (trial.verdict) {
    case Verdict::kNotTried:
    case Verdict::kNoTime:
      return {"not tried: " + trial.message, Style::kDim};
    case Verdict::kRejected:
      return {"rejected: " + trial.message, Style::kDoubtful};
    case Verdict::kTriedOnce:
      return {"tried once", Style::kDim};
    case Verdict::kWithinNoise:
      return {"no gain beyond noise", Style::kDim};
    case Verdict::kFaster:
      break;
  }
  return {is_bound ? "faster; an estimate, since the result is wrong" : "faster", Style::kGood};
}

// Leaves out the columns in which no row has anything.
Table WithoutEmptyColumns(const Table& table) {
  Table kept{.rows = std::vector<std::vector<Cell>>(table.rows.size())};
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (std::ranges::all_of(table.rows, [&](const auto& row) { return row.at(column).text.empty(); }))
      continue;
    kept.columns.push_back(table.columns[column]);
    for (std::size_t row = 0; row < table.rows.size(); ++row)
      kept.rows[row].push_back(table.rows[row][column]);
  }
  return kept;
}

}  // namespace

std::string PlaceText(const analysis::Diagnosis& diagnosis, const source::Line& line) {
  return fmt::format("{}:{}", diagnosis.PathOf(line.file), line.number);
}

std::vector<Column> CountColumns(const Device& device) {
  std::vector<std::string> headings{"runs", "fetched", "used", "FLOP", "integer"};
  if (!device.is_cpu()) headings.insert(headings.end(), {"active lanes", "bank passes", "collisions"});
  std::vector<Column> columns;
  columns.reserve(headings.size());
  for (const std::string& heading : headings) columns.push_back({heading, Align::kRight});
  return columns;
}

std::vector<Cell> CountCells(const Device& device, const analysis::LineCounts& line) {
  const analysis::LineTraffic traffic = analysis::TrafficOf(line);
  const bool fetches = traffic.fetched_bytes > 0;
  std::vector<Cell> cells{
      Count(line.executions), fetches ? FormatBytes(traffic.fetched_bytes) : "",
      Share(fetches ? std::optional(traffic.used_bytes / traffic.fetched_bytes) : std::nullopt),
      Count(line.arithmetic.flops()), Count(line.arithmetic.integer)};
  if (!device.is_cpu())
    cells.insert(cells.end(),
                 {Share(line.active_share), Multiple(traffic.bank_passes), Multiple(traffic.collisions)});
  return cells;
}

Table BusiestLines(const analysis::Diagnosis& diagnosis, const analysis::KernelCounts& counts) {
  constexpr std::size_t kMostLines = 4;
  constexpr double kSmallestShare = 0.03;
  std::vector<analysis::LineCounts> lines = counts.lines;
  std::ranges::stable_sort(lines, std::greater(), analysis::StepsOf);
  double steps = 0;
  for (const analysis::LineCounts& line : lines) steps += analysis::StepsOf(line);

  Table table{.columns = CountColumns(diagnosis.device)};
  table.columns.insert(table.columns.begin(), {{"line"}, {"of all steps", Align::kRight}});
  for (const analysis::LineCounts& line : lines) {
    const double share = analysis::StepsOf(line) / steps;
    if (table.rows.size() == kMostLines || (!table.rows.empty() && share < kSmallestShare)) break;
    std::vector<Cell>& row = table.rows.emplace_back(CountCells(diagnosis.device, line));
    row.insert(row.begin(), {PlaceText(diagnosis, line.line), FormatPercent(share)});
  }
  return WithoutEmptyColumns(table);
}

Table KernelTable(const analysis::Diagnosis& diagnosis) {
  Table table{.columns = {{"kernel"}}};
  for (const char* heading :
       {"launches", "time", "share", "memory", "of ceiling", "arithmetic", "of ceiling"}) {
    table.columns.push_back({heading, Align::kRight});
  }
  for (const auto& [time, counted, resources, limit] : diagnosis.kernels) {
    const analysis::Load load = counted.value_or(analysis::Load());
    const analysis::Shares shares = SharesOf(load, time.seconds, diagnosis.roofs);
    table.rows.push_back({time.kernel, std::to_string(time.launches), FormatSeconds(time.seconds),
                          FormatPercent(std::min(1., time.seconds / diagnosis.seconds)),
                          load.bytes() > 0 ? FormatScaled(load.bytes() / time.seconds, "B/s") : "",
                          shares.memory ? FormatPercent(*shares.memory) : "",
                          load.flops() > 0 ? FormatScaled(load.flops() / time.seconds, "FLOP/s") : "",
                          shares.arithmetic ? FormatPercent(*shares.arithmetic) : ""});
  }
  return WithoutEmptyColumns(table);
}

Table ExperimentTable(const analysis::Diagnosis& diagnosis) {
  Table table{.columns = {{"kernel"},
                          {"experiment"},
                          {"time", Align::kRight},
                          {"against", Align::kRight},
                          {"speedup", Align::kRight},
                          {"verdict"}}};
  const Trial* previous = nullptr;
  for (const Trial& trial : diagnosis.trials) {
    // Alternatives that are left out for one reason are listed once.
    const Trial* before = std::exchange(previous, &trial);
    if (before != nullptr && before->cause == trial.cause && !trial.message.empty() &&
        before->message == trial.message)
      continue;
    const bool has_ratio = trial.gain && trial.gain->before_seconds > 0;
    table.rows.push_back({diagnosis.kernels.size() > 1 ? trial.experiment.kernel : "",
                          trial.change ? trial.change->summary : trial.experiment.name,
                          trial.gain ? FormatSeconds(trial.gain->after_seconds) : "",
                          has_ratio ? FormatSeconds(trial.gain->before_seconds) : "",
                          has_ratio ? FormatRatio(trial.gain->Ratio()) : "", VerdictOf(trial)});
  }
  return WithoutEmptyColumns(table);
}

}  // namespace clgauge::output
