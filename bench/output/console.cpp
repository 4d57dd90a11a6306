#include "output/console.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "results/keys.h"
#include "results/message.h"
#include "results/ratios.h"
#include "results/row_name.h"
#include "support/table.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::results {
namespace {

RowName NameOf(const Row& row) { return RowName::Parse(row.name).value(); }

std::string Formatted(const Fields& fields, std::string_view key, std::string (*format)(double)) {
  const std::optional<double> value = fields.Number(key);
  return value ? format(*value) : "";
}

std::string FormatSpeedup(double speedup) {
  return speedup < 0.01 ? fmt::format("1/{:.0f}", 1 / speedup) : FormatRatio(speedup);
}

std::string Remarks(const Fields& fields) {
  std::vector<std::string> remarks;
  if (fields.Number(row_key::kVerified) == 0) remarks.push_back(Styled("UNVERIFIED", Style::kDoubtful));
  if (fields.Number(row_key::kCeilingFraction) > kSuspectFraction) {
    remarks.push_back(Styled("above the ceiling", Style::kDoubtful));
  }
  if (fields.Has(row_key::kLabel))
    remarks.push_back(Styled(OneLine(fields.Text(row_key::kLabel)), Style::kDim));
  return Join(remarks, "; ");
}

// A build log keeps its lines.
std::string Indented(const std::string& message) {
  std::vector<std::string> lines = Split(message, '\n');
  for (std::string& line : lines) line = OneLine(line);
  return Join(lines, "\n      ");
}

std::string CeilingsOf(const Fields& context, std::string_view side) {
  std::vector<std::string> parts;
  for (const std::string_view kind : {"read", "write", "copy", "triad", "f32", "f64"}) {
    if (const auto rate = Ceiling(context, fmt::format("{}_{}", side, kind))) {
      parts.push_back(fmt::format("{} {}", kind, FormatScaled(*rate, kind[0] == 'f' ? "FLOP/s" : "B/s")));
    }
  }
  return parts.empty() ? "" : fmt::format("  {:<8}{}\n", side, Join(parts, ", "));
}

std::string Tally(const std::vector<Row>& rows) {
  std::map<std::string_view, std::size_t> counts;
  for (const Row& row : rows) {
    if (row.outcome == Outcome::kTimed) {
      ++counts[row.fields.Number(row_key::kVerified) == 0 ? "UNVERIFIED" : "verified"];
    } else {
      ++counts[row.outcome == Outcome::kFailed ? "FAILED" : "skipped"];
    }
  }
  std::vector<std::string> parts;
  for (const std::string_view kind : {"verified", "UNVERIFIED", "skipped", "FAILED"}) {
    if (counts.contains(kind)) parts.push_back(fmt::format("{} {}", counts[kind], kind));
  }
  return Styled(fmt::format("{} row{}: {}.", rows.size(), rows.size() == 1 ? "" : "s", Join(parts, ", ")),
                counts.contains("FAILED") ? Style::kBad : Style::kPlain);
}

// Devices run different sizes, so a row is known across them by its variant and its other axes.
std::string WithoutSize(RowName name) {
  std::erase_if(name.axes, [](const auto& axis) { return axis.first == "n" || axis.first == "items"; });
  return Trim(fmt::format("{}/{} {}", name.family, name.variant, name.PointText()));
}

}  // namespace

Console::Console(Document plan) : plan_(std::move(plan)) {}

std::string Console::Opening() const {
  const auto text = [this](std::string_view key) { return OneLine(plan_.context.Text(key)); };
  return fmt::format("Device  {} ({}, {} compute units)\nDriver  {} {}\nHost    {} ({} threads)\n",
                     Styled(text(context_key::kDevice), Style::kBold), text(context_key::kDeviceType),
                     text(context_key::kComputeUnits), text(context_key::kPlatform),
                     text(context_key::kDriver), text(context_key::kCpuModel), text(context_key::kCpuCount));
}

std::string Console::Advance(const Document& so_far, bool at_end) {
  const std::vector<Row> finished = TypicalRows(so_far.rows);
  std::string text;
  while (next_ < plan_.rows.size()) {
    std::vector<const Row*> group;
    std::size_t end = next_;
    const std::string group_name = plan_.rows[next_].fields.Text(kGroupKey);
    for (; end < plan_.rows.size() && plan_.rows[end].fields.Text(kGroupKey) == group_name; ++end) {
      const auto found = std::ranges::find(finished, plan_.rows[end].name, &Row::name);
      if (found != finished.end()) group.push_back(&*found);
    }
    if (group.size() < end - next_ && !at_end) break;
    // The baseline runs first, and reads best last.
    std::ranges::stable_partition(group,
                                  [](const Row* row) { return NameOf(*row).variant != kBaselineVariant; });
    for (const Row* row : group) {
      text += Heading(NameOf(*row).family);
      text += Line(*row);
    }
    next_ = end;
  }
  return text;
}

std::string Console::Whole(const Document& document) const {
  return Opening() + Console(plan_).Advance(document, true) + Closing(document);
}

std::string Console::Heading(const std::string& family) {
  if (std::exchange(family_, family) == family) return "";
  variant_width_ = std::string_view("variant").size();
  point_width_ = 0;
  for (const Row& row : plan_.rows) {
    const RowName name = NameOf(row);
    if (name.family != family) continue;
    variant_width_ = std::max(variant_width_, name.variant.size());
    point_width_ = std::max(point_width_, name.PointText().size());
  }
  const auto asked = std::ranges::find(plan_.findings, family, &Finding::family);
  return fmt::format(
      "\n{}\n{}\n",
      Styled(Trim(Wrap(asked->question, family + (asked->question.empty() ? "" : ": "))), Style::kBold),
      Styled(Columns({"", "variant", "time", "wall", "rate", "ceiling", "vs tbb"}), Style::kDim));
}

std::string Console::Columns(const std::vector<std::string>& cells) const {
  constexpr std::array<std::size_t, 5> kFigureWidths{9, 9, 16, 9, 9};
  std::string line = fmt::format("  {:<{}}  {:<{}}", cells[0], point_width_, cells[1], variant_width_);
  for (std::size_t i = 2; i < cells.size(); ++i)
    line += fmt::format("{:>{}}", cells[i], kFigureWidths[i - 2]);
  return line;
}

std::string Console::Line(const Row& row) const {
  const RowName name = NameOf(row);
  std::string line;
  if (row.outcome == Outcome::kTimed) {
    line = Columns({name.PointText(), name.variant, FormatSeconds(row.real_seconds),
                    Formatted(row.fields, row_key::kWallSeconds, FormatSeconds), ShownRateText(row.fields),
                    Formatted(row.fields, row_key::kCeilingFraction, FormatPercent),
                    Formatted(row.fields, row_key::kSpeedup, FormatSpeedup)});
    line += "  " + Remarks(row.fields);
  } else {
    const bool failed = row.outcome == Outcome::kFailed;
    line = fmt::format("{}  {} {}", Columns({name.PointText(), name.variant}),
                       Styled(failed ? "FAILED:" : "skipped:", failed ? Style::kBad : Style::kDim),
                       Indented(row.message));
  }
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

std::string Console::Closing(const Document& document) {
  std::string text;
  const std::string ceilings = CeilingsOf(document.context, "device") + CeilingsOf(document.context, "host");
  if (!ceilings.empty()) text += fmt::format("\n{}\n{}", Styled("Ceilings", Style::kBold), ceilings);
  if (!document.findings.empty()) text += fmt::format("\n{}\n", Styled("Findings", Style::kBold));
  std::size_t width = 0;
  for (const Finding& finding : document.findings) width = std::max(width, finding.family.size());
  for (const Finding& finding : document.findings) {
    text += Wrap(finding.text, fmt::format("  {:<{}}  ", finding.family, width));
  }
  return fmt::format("{}\n{}\n", text, Tally(TypicalRows(document.rows)));
}

std::string SideBySide(const std::vector<Document>& runs) {
  Table table{.columns = {{"row"}}};
  std::string legend;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::string tag(1, static_cast<char>('A' + i % 26));
    legend += fmt::format("  {}  {} ({})\n", tag, OneLine(runs[i].context.Text(context_key::kDevice)),
                          OneLine(runs[i].context.Text(context_key::kPlatform)));
    table.columns.insert(table.columns.end(), {{tag, Align::kRight}, {"ceiling", Align::kRight}});
    for (const Row& row : TypicalRows(runs[i].rows)) {
      if (row.outcome != Outcome::kTimed) continue;
      const std::string key = WithoutSize(NameOf(row));
      auto line = std::ranges::find(table.rows, key, [](const auto& cells) { return cells[0].text; });
      if (line == table.rows.end()) line = table.rows.insert(line, {Cell(key)});
      line->resize(table.columns.size());
      (*line)[1 + 2 * i] =
          ShownRate(row.fields) ? ShownRateText(row.fields) : FormatSeconds(row.real_seconds);
      (*line)[2 + 2 * i] = Formatted(row.fields, row_key::kCeilingFraction, FormatPercent);
    }
  }
  return fmt::format("\n{}\n{}\n{}", Styled("Side by side, each at its largest size", Style::kBold), legend,
                     table.Aligned("  "));
}

}  // namespace clgauge::results
