#include <algorithm>
#include <cstddef>
#include <map>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "output/tuning/tuning.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

using analysis::Tuning;
using Kind = Passage::Kind;

constexpr std::size_t kRankedCandidates = 5;
constexpr std::ptrdiff_t kMostPatchLines = 60;

bool HasSeveralKernels(const Tuning& tuning) {
  std::string_view first;
  return std::ranges::any_of(tuning.axes, [&](const Tuning::Axis& axis) {
    if (first.empty()) first = axis.kernel;
    return !axis.kernel.empty() && axis.kernel != first;
  });
}

Section Answer(const Tuning& tuning) {
  if (!tuning.gain) {
    return {.passages = {Paragraph(fmt::format(
                "Nothing to gain: no candidate is clearly faster than {} as written, which takes {} on {}.",
                tuning.name, FormatSeconds(tuning.original_seconds), tuning.device.name))}};
  }
  const bool has_checks = !tuning.original.problem.checks.empty();
  return {.passages = {
              Paragraph(fmt::format("{} is now {} as fast on {}: {} in place of {}.", tuning.name,
                                    FormatRatio(tuning.Speedup()), tuning.device.name,
                                    FormatSeconds(tuning.gain->after_seconds),
                                    FormatSeconds(tuning.gain->before_seconds))),
              Paragraph(fmt::format(
                  "It {}{}.",
                  has_checks ? "passes your checks"
                             : "gives the original's result (the description has no check)",
                  tuning.tried_other_seed ? ", and agrees with the original on other random inputs" : ""))}};
}

Passage ChangeText(const Tuning& tuning, const Tuning::Change& change) {
  return Paragraph(fmt::format(
      "{}{}{} ({}).{}", change.speedup ? FormatRatio(*change.speedup) + ": " : "",
      HasSeveralKernels(tuning) && !change.kernel.empty() ? "in " + change.kernel + ", " : "", change.summary,
      change.id, change.assumes.empty() ? "" : fmt::format(" Assumes that {}.", change.assumes)));
}

Section Changes(const Tuning& tuning) {
  Section section{tuning.changes.empty() ? "Changes"
                                         : "Changes, each with what it gains on top of the others"};
  std::vector<std::string> knobs;
  for (const Tuning::Axis& axis : tuning.axes) {
    if (axis.is_knob && tuning.gain)
      knobs.push_back(fmt::format("{} = {}", axis.name, axis.values[axis.chosen]));
  }
  if (!knobs.empty()) section.passages.push_back(Paragraph(fmt::format("Knobs: {}.", Join(knobs, ", "))));
  for (const Tuning::Change& change : tuning.changes) section.passages.push_back(ChangeText(tuning, change));
  return section;
}

Section PatchSection(const Tuning& tuning, const TunedFiles& files, bool cuts_patch) {
  if (tuning.patch.empty()) return {};
  const std::ptrdiff_t lines = std::ranges::count(tuning.patch, '\n');
  if (cuts_patch && lines > kMostPatchLines) {
    return {"Patch", {Paragraph(fmt::format("Its {} lines are in {}.", lines, files.patch.string()))}};
  }
  return {"Patch", {{Kind::kDiff, tuning.patch}}};
}

Section HostCode(const Tuning& tuning) {
  if (!tuning.gain) return {};
  Section section{"Host code"};
  for (const std::string& change : tuning.host_changes)
    section.passages.push_back(Paragraph("It must " + change + '.'));
  if (section.passages.empty())
    section.passages.push_back(Paragraph("Its sizes and options stay as they are."));
  return section;
}

Section Inexact(const Tuning& tuning) {
  Section section{"Not applied, since they give up accuracy (--relax-accuracy allows them)"};
  for (const Tuning::Change& change : tuning.inexact) section.passages.push_back(ChangeText(tuning, change));
  return section;
}

std::string CandidateText(const Tuning& tuning, const Tuning::Candidate& candidate) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < tuning.axes.size(); ++index) {
    const Tuning::Axis& axis = tuning.axes[index];
    const std::string& value = axis.values[candidate.values[index]];
    if (axis.is_knob) {
      parts.push_back(axis.name + '=' + value);
    } else if (candidate.values[index] != 0) {
      parts.push_back(HasSeveralKernels(tuning) && !axis.kernel.empty() ? axis.kernel + ':' + value : value);
    }
  }
  return parts.empty() ? "as written" : Join(parts, " ");
}

std::string_view FailureText(RowError::Kind kind) {
  switch (kind) {
    case RowError::Kind::kUnsupported:
      return "could not be launched";
    case RowError::Kind::kBuildFailure:
      return "did not build";
    case RowError::Kind::kWrongResult:
      return "gave a wrong result";
    case RowError::Kind::kCrash:
      return "crashed";
    case RowError::Kind::kTimeout:
      return "timed out";
    default:
      return "failed otherwise";
  }
}

std::string SearchText(const Tuning& tuning) {
  static const std::map<Tuning::Ending, std::string_view> endings{
      {Tuning::Ending::kConverged, "The search ended by itself"},
      {Tuning::Ending::kOutOfTime, "The budget ended the search (--budget gives it longer)"},
      {Tuning::Ending::kInterrupted, "The search was interrupted"}};
  std::vector<std::string> failures;
  failures.reserve(tuning.failures.size());
  for (const auto& [kind, count] : tuning.failures)
    failures.push_back(fmt::format("{} {}", count, FailureText(kind)));
  return fmt::format("{}. It timed {} in {:.0f} s.{}", endings.at(tuning.ending),
                     Counted(tuning.candidates.size(), "candidate"), tuning.seconds,
                     failures.empty() ? "" : fmt::format(" Passed over: {}.", Join(failures, ", ")));
}

Section Ranking(const Tuning& tuning) {
  Table table{.columns = {{"gain", Align::kRight}, {"candidate"}, {""}}};
  for (const Tuning::Candidate& candidate : tuning.candidates) {
    const bool is_winner = std::ranges::equal(candidate.values, tuning.axes, {}, {}, &Tuning::Axis::chosen);
    if (table.rows.size() >= kRankedCandidates && !is_winner) continue;
    table.rows.push_back({FormatRatio(candidate.speedup),
                          CandidateText(tuning, candidate),
                          {is_winner ? "chosen" : "", Style::kGood}});
  }
  Section section{"The fastest, as the search timed them",
                  {{.kind = Kind::kTable, .table = table}, Paragraph(SearchText(tuning))}};
  if (!tuning.unread.empty())
    section.passages.push_back(
        Paragraph("No rewrite was tried, since Clang cannot read the source: " + tuning.unread));
  return section;
}

Section Files(const Tuning& tuning, const TunedFiles& files) {
  std::vector<std::string> lines{"clgauge --kernel " + ShellQuote(files.description.string())};
  if (!tuning.patch.empty()) {
    lines.push_back(fmt::format("patch --binary -p1 -d {} < {}", ShellQuote(tuning.folder.string()),
                                ShellQuote(files.patch.string())));
  }
  return {tuning.patch.empty() ? "To run it" : "To run it, and to apply the patch to your files",
          {{Kind::kCode, Join(lines, "\n")},
           Paragraph(fmt::format("{} charts the effect of each choice.", files.page.string()))}};
}

}  // namespace

std::string AxisTitle(const Tuning& tuning, const Tuning::Axis& axis) {
  return HasSeveralKernels(tuning) && !axis.kernel.empty() ? axis.kernel + ": " + axis.name : axis.name;
}

std::vector<Section> TuningSections(const Tuning& tuning, const TunedFiles& files, bool cuts_patch) {
  std::vector<Section> sections{Answer(tuning),      Changes(tuning), PatchSection(tuning, files, cuts_patch),
                                HostCode(tuning),    Inexact(tuning), Ranking(tuning),
                                Files(tuning, files)};
  std::erase_if(sections, [](const Section& section) { return section.passages.empty(); });
  return sections;
}

}  // namespace clgauge::output
