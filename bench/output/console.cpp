#include "output/console.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "output/lessons.h"
#include "support/table.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

// A row this far above its ceiling casts doubt on the row or on the ceiling.
constexpr double kSuspectFraction = 1.25;

constexpr std::array<std::size_t, 5> kFigureWidths{9, 9, 18, 9, 14};

std::string Formatted(std::optional<double> value, std::string (*format)(double)) {
  return value ? format(*value) : "";
}

// The best of a problem's kernels, if it is behind the baseline by no more than launching costs.
const Reading* HeldBackByLaunch(const std::vector<Reading>& readings) {
  constexpr double kLevel = 0.9;
  const auto best = std::ranges::max_element(readings, {}, [](const Reading& reading) {
    return reading.measurement->launch_seconds > 0 ? reading.speedup.value_or(0) : 0;
  });
  if (!best->speedup || *best->speedup >= kLevel) return nullptr;
  const double behind = best->seconds * (1 - *best->speedup);
  return behind < best->measurement->launch_seconds ? &*best : nullptr;
}

std::string RemarksOn(const Reading& reading, const std::string& rank) {
  std::vector<std::string> remarks;
  if (!rank.empty()) remarks.push_back(rank);
  if (!reading.measurement->verified) remarks.push_back(Styled("UNVERIFIED", Style::kDoubtful));
  if (reading.ceiling_fraction > kSuspectFraction)
    remarks.push_back(Styled("above the ceiling", Style::kDoubtful));
  if (!std::ranges::all_of(reading.measurement->demands, &Demand::is_steady))
    remarks.push_back(Styled("the ceiling moved", Style::kDim));
  const std::string& label = reading.measurement->remarks.label;
  if (!label.empty()) remarks.push_back(Styled(OneLine(label), Style::kDim));
  return Join(remarks, "; ");
}

// A build log keeps its lines.
std::string Indented(const std::string& message) {
  std::vector<std::string> lines = Split(message, '\n');
  for (std::string& line : lines) line = OneLine(line);
  return Join(lines, "\n      ");
}

std::string CeilingsOf(const Run& run, Side side, std::string_view name) {
  std::vector<std::string> parts;
  for (const auto& [ceiling, rate] : run.ceilings) {
    if (ceiling.side != side) continue;
    parts.push_back(fmt::format("{} {}", ToString(ceiling.resource),
                                FormatScaled(rate, ceiling.is_memory() ? "B/s" : "FLOP/s")));
  }
  return parts.empty() ? "" : Fold(fmt::format("  {:<8}{}\n", name, Join(parts, ", ")));
}

std::string FindingsText(const std::vector<FamilyAnswer>& findings) {
  if (findings.empty()) return "";
  std::size_t width = 0;
  for (const FamilyAnswer& finding : findings) width = std::max(width, finding.family.size());
  std::string text = fmt::format("\n{}\n", Styled("Findings", Style::kBold));
  for (const FamilyAnswer& finding : findings)
    text += Wrap(finding.text, fmt::format("  {:<{}}  ", finding.family, width));
  return text;
}

std::string Tally(const Run& run) {
  std::map<std::string_view, std::size_t> counts;
  const std::vector<Reading> readings = run.Readings();
  const std::size_t total = readings.size();
  for (const Reading& reading : readings) {
    const Measurement& measurement = *reading.measurement;
    const std::string_view if_timed = measurement.verified ? "verified" : "UNVERIFIED";
    const bool is_skip = measurement.error && measurement.error->is_skip();
    ++counts[reading.is_timed() ? if_timed : is_skip ? "skipped" : "FAILED"];
  }
  std::vector<std::string> parts;
  for (const std::string_view kind : {"verified", "UNVERIFIED", "skipped", "FAILED"}) {
    if (counts.contains(kind)) parts.push_back(fmt::format("{} {}", counts[kind], kind));
  }
  return Styled(fmt::format("{}: {}.", Counted(total, "row"), Join(parts, ", ")),
                counts.contains("FAILED") ? Style::kBad : Style::kPlain);
}

// Devices run different sizes, so a row is known across them by its variant and its other axes.
std::string WithoutSize(const RowId& id) {
  Point others;
  for (const auto& [axis, value] : id.point) {
    if (axis != "n" && axis != "items") others = others.With(axis, value);
  }
  return Trim(fmt::format("{}/{} {}", id.family, id.variant, others.Text()));
}

}  // namespace

std::string Console::Opening() const {
  const Machine& machine = run_->machine;
  const Device& device = machine.device;
  return Fold(fmt::format("Device  {} ({}, {} compute units)\nDriver  {} {}\nHost    {} ({} threads)\n",
                          Styled(Trim(device.name + ' ' + device.board), Style::kBold), ToString(device.type),
                          device.compute_units, device.platform, device.driver, OneLine(machine.cpu_model),
                          machine.cpu_count));
}

std::string Console::Lines(bool at_end) {
  const std::vector<RunRow>& rows = run_->rows;
  std::string text;
  while (next_ < rows.size()) {
    std::size_t end = next_;
    for (; end < rows.size() && rows[end].problem == rows[next_].problem; ++end) {
      if (!at_end && rows[end].measurements.size() < run_->processes) return text;
    }
    text += ProblemLines(std::exchange(next_, end), end);
  }
  return text;
}

std::string Console::ProblemLines(std::size_t begin, std::size_t end) {
  std::vector<Reading> readings;
  for (std::size_t i = begin; i < end; ++i) {
    if (!run_->rows[i].measurements.empty()) readings.push_back(run_->Read(run_->rows[i]));
  }
  if (readings.empty()) return "";
  std::string text = Heading(begin);
  // The baseline runs first, and reads best last.
  if (const std::optional<std::size_t> baseline = run_->rows[end - 1].baseline) {
    const std::string& name = run_->rows[*baseline].id.variant;
    std::ranges::stable_partition(readings,
                                  [&](const Reading& reading) { return reading.id.variant != name; });
  }
  const Reading* marked = run_->is_of_suite ? HeldBackByLaunch(readings) : Fastest(readings);
  const std::string rank =
      run_->is_of_suite ? Styled("held back by the launch", Style::kDim) : Styled("fastest", Style::kGood);
  std::string point;
  for (const Reading& reading : readings) {
    const std::string previous = std::exchange(point, reading.id.point.Text());
    if (point_width_ == 0 && point != previous) text += fmt::format("  {}\n", point);
    text += Line(reading, &reading == marked ? rank : "");
  }
  return Fold(text);
}

std::string Console::Heading(std::size_t first_row) {
  const std::vector<RunRow>& rows = run_->rows;
  const std::string& family = rows[first_row].id.family;
  if (std::exchange(family_, family) == family) return "";
  variant_width_ = std::string_view("variant").size();
  point_width_ = 0;
  std::string against;
  for (std::size_t i = first_row; i < rows.size() && rows[i].id.family == family; ++i) {
    variant_width_ = std::max(variant_width_, rows[i].id.variant.size());
    point_width_ = std::max(point_width_, rows[i].id.point.Text().size());
    if (rows[i].baseline) against = " vs " + rows[*rows[i].baseline].id.variant;
  }
  if (std::reduce(kFigureWidths.begin(), kFigureWidths.end(), 4 + point_width_ + variant_width_) >
      TerminalWidth())
    point_width_ = 0;
  const std::string& question = run_->questions.at(family);
  std::string titles = Columns({"", "variant", "time", "wall", "rate", "ceiling", against});
  return fmt::format("\n{}\n{}\n",
                     Styled(Trim(Wrap(question, family + (question.empty() ? "" : ": "))), Style::kBold),
                     Styled(titles.erase(titles.find_last_not_of(' ') + 1), Style::kDim));
}

std::string Console::Columns(const std::vector<std::string>& cells) const {
  std::string line = fmt::format("  {:<{}}  {:<{}}", point_width_ == 0 ? "" : cells[0], point_width_,
                                 cells[1], variant_width_);
  for (std::size_t i = 2; i < cells.size(); ++i)
    line += fmt::format("{:>{}}", cells[i], kFigureWidths[i - 2]);
  return line;
}

std::string Console::Line(const Reading& reading, const std::string& rank) const {
  const RowId& id = reading.id;
  if (const std::optional<RowError>& error = reading.measurement->error) {
    return fmt::format("{}  {} {}\n", Columns({id.point.Text(), id.variant}),
                       error->is_skip() ? Styled("skipped:", Style::kDim) : Styled("FAILED:", Style::kBad),
                       Indented(error->message));
  }
  std::string text = Columns(
      {id.point.Text(), id.variant, FormatSeconds(reading.seconds),
       FormatSeconds(reading.repetition.wall_seconds), reading.has_rate() ? reading.RateText() : "",
       Formatted(reading.ceiling_fraction, FormatPercent), Formatted(reading.speedup, FormatSpeedup)});
  text += "  " + RemarksOn(reading, rank);
  text.erase(text.find_last_not_of(' ') + 1) += '\n';
  for (const KernelTime& kernel : reading.measurement->kernels) {
    const std::string launches = kernel.launches > 1 ? fmt::format(", {} launches", kernel.launches) : "";
    text += Styled(fmt::format("{}  {}{}", Columns({"", "", FormatSeconds(kernel.seconds)}), kernel.kernel,
                               launches),
                   Style::kDim) +
            '\n';
  }
  return text;
}

std::string Console::Closing(bool with_findings) const {
  std::string text;
  const std::string ceilings = run_->machine.device.is_cpu() ? CeilingsOf(*run_, Side::kDevice, "CPU")
                                                             : CeilingsOf(*run_, Side::kDevice, "device") +
                                                                   CeilingsOf(*run_, Side::kHost, "host");
  if (!ceilings.empty()) text += fmt::format("\n{}\n{}", Styled("Ceilings", Style::kBold), ceilings);
  const bool has_lessons = !run_->lessons.empty() && run_->findings.size() > 1;
  if (with_findings || !has_lessons) text += FindingsText(run_->findings);
  if (has_lessons) {
    text += fmt::format("\n{}\n{}", Styled("What gains most on this device", Style::kBold),
                        LargestLessons(run_->lessons));
    if (!with_findings)
      text += "\n--findings prints all that the run has found; a result file holds it too.\n";
  }
  return fmt::format("{}\n{}\n", text, Tally(*run_));
}

std::string SideBySide(const std::vector<Run>& runs) {
  Table table{.columns = {{"row"}}};
  std::string legend;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::string tag(1, static_cast<char>('A' + i % 26));
    legend +=
        fmt::format("  {}  {} ({})\n", tag, runs[i].machine.device.name, runs[i].machine.device.platform);
    table.columns.insert(table.columns.end(), {{tag, Align::kRight}, {"ceiling", Align::kRight}});
    for (const Reading& reading : runs[i].Readings()) {
      if (!reading.is_timed()) continue;
      const std::string key = WithoutSize(reading.id);
      auto line = std::ranges::find(table.rows, key, [](const auto& cells) { return cells[0].text; });
      if (line == table.rows.end()) line = table.rows.insert(line, {Cell(key)});
      line->resize(table.columns.size());
      (*line)[1 + 2 * i] = reading.RateText();
      (*line)[2 + 2 * i] = Formatted(reading.ceiling_fraction, FormatPercent);
    }
  }
  return fmt::format("\n{}\n{}\n{}", Styled("Side by side, each at its largest size", Style::kBold), legend,
                     table.Aligned("  "));
}

}  // namespace clgauge
