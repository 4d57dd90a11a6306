#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "contract/text/file.h"
#include "contract/text/words.h"
#include "output/tuning/tuning.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

using analysis::Tuning;
using Kind = Passage::Kind;

constexpr std::size_t kRankedCandidates = 5;
constexpr std::ptrdiff_t kMostDiffLines = 60;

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
                "Nothing gained: no candidate is clearly faster than {} as written, which takes {} on {}.",
                tuning.name, FormatSeconds(tuning.original_seconds), tuning.device.name))}};
  }
  return {.passages = {Paragraph(fmt::format("{} is now {} as fast on {}: {} in place of {}.", tuning.name,
                                             FormatRatio(tuning.Speedup()), tuning.device.name,
                                             FormatSeconds(tuning.gain->after_seconds),
                                             FormatSeconds(tuning.gain->before_seconds))),
                       Paragraph(EvidenceText(tuning))}};
}

Passage ChangeText(const Tuning& tuning, const analysis::Cure& change) {
  return Paragraph(
      fmt::format("{}{}{} ({}).", change.speedup ? FormatRatio(*change.speedup) + ": " : "",
                  HasSeveralKernels(tuning) && !change.kernel.empty() ? "in " + change.kernel + ", " : "",
                  change.summary, change.cause));
}

Section Diff(const Tuning& tuning, const TunedFiles& files, bool cuts_diff) {
  if (tuning.diff.empty()) return {};
  const std::string heading = "The tuned kernel against the original";
  const std::ptrdiff_t lines = std::ranges::count(tuning.diff, '\n');
  if (cuts_diff && lines > kMostDiffLines)
    return {heading,
            {Paragraph(fmt::format("The {} lines of the diff are in {}.", lines, files.page.string()))}};
  return {heading, {{Kind::kDiff, tuning.diff}}};
}

Section Inexact(const Tuning& tuning) {
  Section section{"Not applied, since they give up precision (--relax-accuracy allows them)"};
  for (const analysis::Cure& change : tuning.inexact) section.passages.push_back(ChangeText(tuning, change));
  return section;
}

std::string CandidateText(const Tuning& tuning, const std::vector<std::size_t>& values) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < tuning.axes.size(); ++index) {
    const Tuning::Axis& axis = tuning.axes[index];
    const std::string& value = axis.values[values[index]];
    if (axis.is_knob) {
      parts.push_back(axis.name + '=' + value);
    } else if (values[index] != 0) {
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
  return fmt::format("{}. It timed {} in {:.0f} s.", endings.at(tuning.ending),
                     Counted(tuning.candidates.size(), "candidate"), tuning.seconds);
}

// The last of each kind stands for the others, since a winner that was dropped comes last.
void AddFailures(const Tuning& tuning, Section& section) {
  constexpr std::size_t kLongestMessage = 240;
  std::map<RowError::Kind, std::vector<const Tuning::Failure*>> by_kind;
  for (const Tuning::Failure& failure : tuning.failures) by_kind[failure.error.kind].push_back(&failure);
  for (const auto& [kind, failures] : by_kind) {
    section.passages.push_back(Paragraph(fmt::format(
        "{} {}{} {}: {}", failures.size(), FailureText(kind),
        failures.size() == 1 ? ", which was" : ", such as", CandidateText(tuning, failures.back()->values),
        OneLine(failures.back()->error.message.substr(0, kLongestMessage)))));
  }
}

Section Ranking(const Tuning& tuning) {
  Table table{.columns = {{"speed", Align::kRight}, {"candidate"}, {""}}};
  for (const Tuning::Candidate& candidate : tuning.candidates) {
    const bool is_winner = std::ranges::equal(candidate.values, tuning.axes, {}, {}, &Tuning::Axis::chosen);
    if (table.rows.size() >= kRankedCandidates && !is_winner) continue;
    table.rows.push_back({fmt::format("{:.0f}%", 100 * candidate.speed),
                          CandidateText(tuning, candidate.values),
                          {is_winner ? "chosen" : "", Style::kGood}});
  }
  Section section{"The fastest, as the search timed them against the chosen one",
                  {{.kind = Kind::kTable, .table = table}, Paragraph(SearchText(tuning))}};
  AddFailures(tuning, section);
  for (const auto& [kernel, reason] : tuning.left_alone)
    section.passages.push_back(Paragraph(fmt::format("{} was left alone: {}", kernel, reason)));
  return section;
}

Section Files(const Tuning& tuning, const TunedFiles& files) {
  Section section{"To run it", {{Kind::kCode, "clgauge --kernel " + ShellQuote(files.description.string())}}};
  if (!tuning.contracts.empty()) {
    section.passages.front().text +=
        fmt::format("\nclgauge use {} -- PROGRAM", ShellQuote(files.folder.string()));
    for (const std::string& stem : contract::FileStems(tuning.contracts)) {
      section.passages.push_back(
          Paragraph(fmt::format("To adopt it without clgauge, take {0}.h, or {0}.cl with the rule above.",
                                (files.folder / stem).string())));
    }
  }
  section.passages.push_back(
      Paragraph(fmt::format("{} charts the effect of each choice.", files.page.string())));
  return section;
}

}  // namespace

// Only what was run.
std::string EvidenceText(const Tuning& tuning) {
  constexpr std::array kVaried{"sizes", "arguments", "offsets", "groups", "overlaps", "data"};
  const analysis::Evidence& evidence = tuning.evidence;
  std::vector<std::string> varied;
  varied.reserve(evidence.varied.size());
  for (const analysis::Varied what : evidence.varied)
    varied.emplace_back(kVaried.at(static_cast<std::size_t>(what)));
  std::vector<std::string> trials;
  if (evidence.other_seed) trials.emplace_back("on other random inputs");
  if (evidence.launches > 0)
    trials.push_back(
        fmt::format("in {} with other {}", Counted(evidence.launches, "launch", "launches"), Listed(varied)));
  std::string text =
      tuning.original.problem.checks.empty() ? "It gives the original's result." : "It passes your checks.";
  if (!trials.empty()) text += fmt::format(" It also agrees with the original {}.", Join(trials, ", and "));
  if (!evidence.confined.empty())
    text +=
        fmt::format(" {} could not be tried at other sizes, so only the launches that were seen run tuned.",
                    Listed(evidence.confined));
  return text;
}

Section ChangesSection(const Tuning& tuning) {
  Section section{tuning.changes.empty() ? "Changes"
                                         : "Changes, each with what it gains on top of the others"};
  std::vector<std::string> knobs;
  for (const Tuning::Axis& axis : tuning.axes) {
    if (axis.is_knob && tuning.gain)
      knobs.push_back(fmt::format("{} = {}", axis.name, axis.values[axis.chosen]));
  }
  if (!knobs.empty())
    section.passages.push_back(
        Paragraph(fmt::format("Knobs, for these params alone: {}.", Join(knobs, ", "))));
  for (const analysis::Cure& change : tuning.changes) section.passages.push_back(ChangeText(tuning, change));
  return section;
}

Section RulesSection(const Tuning& tuning) {
  Section section{"When it runs, and how it is launched"};
  for (const std::string& rule : LaunchRules(tuning)) section.passages.push_back(Paragraph(rule + '.'));
  if (!section.passages.empty())
    section.passages.push_back(
        Paragraph("Any other launch, and any other source, option or device, gets the original."));
  return section;
}

std::string AxisTitle(const Tuning& tuning, const Tuning::Axis& axis) {
  return HasSeveralKernels(tuning) && !axis.kernel.empty() ? axis.kernel + ": " + axis.name : axis.name;
}

std::vector<std::string> LaunchRules(const Tuning& tuning) {
  std::vector<std::string> rules;
  for (const contract::Contract& contract : tuning.contracts) {
    if (!contract.added_options.empty())
      rules.push_back(fmt::format("build the tuned {} with {}", contract.kernel, contract.added_options));
    for (const contract::Tier& tier : contract.tiers) rules.push_back(InWords(tier, contract));
  }
  return rules;
}

std::vector<Section> TuningSections(const Tuning& tuning, const TunedFiles& files, bool cuts_diff) {
  std::vector<Section> sections{Answer(tuning),       ChangesSection(tuning), Diff(tuning, files, cuts_diff),
                                RulesSection(tuning), Inexact(tuning),        Ranking(tuning),
                                Files(tuning, files)};
  std::erase_if(sections, [](const Section& section) { return section.passages.empty(); });
  return sections;
}

}  // namespace clgauge::output
