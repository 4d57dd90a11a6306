#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analysis/causes/cause.h"
#include "analysis/causes/signs.h"
#include "output/diagnosis/diagnosis.h"
#include "output/diagnosis/outline.h"
#include "output/diagnosis/roofline_chart.h"
#include "output/diagnosis/tables.h"
#include "output/html.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

using analysis::Diagnosis;

// The findings on a line, beside its source.
std::string Flags(const Diagnosis& diagnosis, const std::string& kernel, const source::Line& line) {
  std::string flags;
  for (const analysis::Finding& finding : diagnosis.findings) {
    if (finding.place != line || (!finding.kernel.empty() && finding.kernel != kernel)) continue;
    flags += Element(
        "mark", "",
        fmt::format("{} {}", finding.cause->id, finding.Figure() > 0 ? FormatRatio(finding.Figure()) : ""));
  }
  return flags;
}

// The stretches of one file that a kernel runs, with a few lines around each.
std::string Listing(const Diagnosis& diagnosis, const std::string& kernel, const std::string& file,
                    const std::map<std::size_t, const analysis::LineCounts*>& counted, double most_steps) {
  constexpr std::size_t kContext = 6;
  const std::vector<Column> columns = CountColumns(diagnosis.device);
  const std::vector<std::string> lines = SourceLines(diagnosis, file);
  std::string rows = Element(
      "tr", "",
      "<th></th>" + Element("th", "text", EscapeHtml(file)) + "<th>steps</th>" + Cells("th", columns, {}));
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    const auto near = counted.lower_bound(number - std::min(number, kContext));
    if (near == counted.end() || near->first > number + kContext) continue;
    const analysis::LineCounts* counts = counted.contains(number) ? counted.at(number) : nullptr;
    const std::string flags = Flags(diagnosis, kernel, {file, number});
    const std::string bar = counts == nullptr ? ""
                                              : fmt::format(R"(<i style="width: {:.0f}%"></i>)",
                                                            100 * analysis::StepsOf(*counts) / most_steps);
    rows +=
        Element("tr", flags.empty() ? "" : "found",
                Element("td", "number dim", std::to_string(number)) +
                    Element("td", "code", EscapeHtml(lines[number - 1]) + flags) + Element("td", "bar", bar) +
                    Cells("td", columns,
                          counts == nullptr ? std::vector<Cell>() : CountCells(diagnosis.device, *counts))) +
        '\n';
  }
  return Element("div", "scrolls", Element("table", "source", rows));
}

std::string SourceCard(const Diagnosis& diagnosis, const analysis::KernelCounts& counts) {
  std::map<std::string, std::map<std::size_t, const analysis::LineCounts*>> files;
  double most_steps = 1;
  for (const analysis::LineCounts& line : counts.lines) {
    files[line.line.file][line.line.number] = &line;
    most_steps = std::max(most_steps, analysis::StepsOf(line));
  }
  std::string markup;
  for (const auto& [file, counted] : files)
    markup += Listing(diagnosis, counts.kernel, file, counted, most_steps);
  std::string key = fmt::format(
      "Steps: runs, operations and accesses together. Fetched: in segments of {} bytes, whether from a cache "
      "or from "
      "memory. Used: the share of those that was asked for.",
      diagnosis.counts.segment_bytes);
  if (!diagnosis.device.is_cpu()) {
    key += fmt::format(
        " Active lanes: of the {} work-items that run in step. Bank passes: 1 is without conflicts. "
        "Collisions: the lanes of an atomic that meet at one address.",
        diagnosis.counts.warp_lanes);
  }
  return Card(fmt::format("The source of {}, with its counts", counts.kernel),
              markup + Element("p", "dim", key));
}

std::string RooflineCard(const Diagnosis& diagnosis) {
  if (diagnosis.kernels.empty()) return "";
  const std::string chart = RooflineChart(diagnosis);
  const std::string note =
      "The chart needs a kernel that moves data and computes in floating point, and the ceilings of both.";
  return Card("Roofline",
              (chart.empty() ? Element("p", "dim", note) : chart) + TableOf(KernelTable(diagnosis)));
}

// A page is handed on, so it names files as the description does, and no path.
std::string CardsOf(Diagnosis diagnosis, const std::string& name) {
  diagnosis.paths.clear();
  std::string counted;
  for (const analysis::KernelReport& kernel : diagnosis.kernels) {
    if (const auto* counts = diagnosis.counts.Find(kernel.time.kernel))
      counted += SourceCard(diagnosis, *counts);
  }
  const std::vector<Section> sections = Outline(diagnosis, name, Detail::kAll);
  std::string body = CardOf(sections.front()) + counted + RooflineCard(diagnosis);
  for (std::size_t index = 1; index < sections.size(); ++index) body += CardOf(sections[index]);
  return body;
}

}  // namespace

std::string DiagnosisPage(const Diagnosis& diagnosis, const std::string& name) {
  return Page(name, "diagnose", CardsOf(diagnosis, name));
}

std::string DiagnosisPage(const analysis::ProgramDiagnosis& program, const std::string& name) {
  std::string body;
  for (const Section& section : ProgramOutline(program, name)) body += CardOf(section);
  for (const analysis::DiagnosedKernel& kernel : program.kernels)
    body += kernel.diagnosis ? CardsOf(*kernel.diagnosis, LaunchName(kernel)) : "";
  return Page(name, "diagnose", body);
}

}  // namespace clgauge::output
