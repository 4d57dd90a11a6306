#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>

#include "output/html.h"
#include "output/profile/advice.h"
#include "output/profile/capture.h"
#include "output/tuning/tuning.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

using analysis::KernelOutcome;
using analysis::ProgramTuning;

constexpr double kNoticeableGain = 1.03;
constexpr std::size_t kLimitsShown = 2;

struct StatusWords {
  std::string_view id;
  std::string_view text;
};

const StatusWords& WordsFor(KernelOutcome::Status status) {
  static constexpr auto kWords =
      std::to_array<StatusWords>({{"tuned", "tuned"},
                                  {"not_captured", "could not be captured"},
                                  {"no_time", "not tried, for lack of time (--budget)"},
                                  {"left_alone", "left alone"},
                                  {"no_gain", "no candidate is clearly faster"},
                                  {"varies", "left alone: its own results vary"},
                                  {"differs", "dropped: it differs in the program"},
                                  {"unchecked", "dropped: not comparable in the program"},
                                  {"no_faster", "dropped: no faster in the program"}});
  return kWords.at(static_cast<std::size_t>(status));
}

std::string DetailOf(const KernelOutcome& kernel) {
  return kernel.status == KernelOutcome::Status::kNotCaptured ? WhyNotCaptured(kernel.captured)
                                                              : kernel.detail;
}

std::string Times(const analysis::Gain& gain) {
  return fmt::format("{} in place of {}", FormatSeconds(gain.after_seconds),
                     FormatSeconds(gain.before_seconds));
}

std::string Headline(const ProgramTuning& tuning, const std::string& name) {
  if (!tuning.of_kernels) return fmt::format("Nothing gained: {} runs as before.", name);
  const std::string kernels = fmt::format("kernels together are {} as fast: {}",
                                          FormatRatio(tuning.of_kernels->Ratio()), Times(*tuning.of_kernels));
  const std::string pairs = fmt::format("That is from {} of runs.", Counted(tuning.pairs, "pair"));
  if (!tuning.of_run) return fmt::format("The run of {} was stopped. Its {}. {}", name, kernels, pairs);
  if (tuning.of_run->Ratio() < kNoticeableGain)
    return fmt::format("The whole run of {} is no faster: {}. Its {}. {}", name, Times(*tuning.of_run),
                       kernels, pairs);
  return fmt::format("{} now runs {} as fast: {}. Its {}. {}", name, FormatRatio(tuning.of_run->Ratio()),
                     Times(*tuning.of_run), kernels, pairs);
}

Section Summary(const ProgramTuning& tuning, const std::string& name) {
  Table table{.columns = {{"kernel"}, {"share", Align::kRight}, {"gain", Align::kRight}, {"launches"}}};
  for (const KernelOutcome& kernel : tuning.kernels) {
    table.rows.push_back({kernel.captured.name, fmt::format("{:.0f}%", 100 * kernel.share),
                          kernel.is_tuned() ? FormatRatio(kernel.speedup) : "",
                          kernel.is_tuned()
                              ? fmt::format("{} of {} run tuned", kernel.launches_tuned, kernel.launches)
                              : std::string(WordsFor(kernel.status).text)});
  }
  return {.passages = {Paragraph(Headline(tuning, name)), {.kind = Passage::Kind::kTable, .table = table}}};
}

Section Limits(const ProgramTuning& tuning) {
  Section section{tuning.of_kernels ? "What limits it now" : "What limits it"};
  const std::vector<profile::Bottleneck> findings =
      profile::Find(tuning.profile, [](const Device&) { return std::nullopt; });
  for (const profile::Bottleneck& finding :
       std::span(findings).first(std::min(findings.size(), kLimitsShown))) {
    section.passages.push_back(
        Paragraph(fmt::format("{}: {} [{}]", FormatSeconds(finding.seconds),
                              AdviseOn(finding, tuning.profile).headline, IdOf(finding.kind))));
  }
  return section;
}

Section OfKernel(const KernelOutcome& kernel) {
  Section section = ChangesSection(*kernel.tuning);
  section.heading =
      fmt::format("{}: each change, and what it gains in the captured launches", kernel.captured.name);
  section.passages.push_back(Paragraph(EvidenceText(*kernel.tuning)));
  for (const analysis::Cure& change : kernel.tuning->inexact) {
    section.passages.push_back(
        Paragraph(fmt::format("With --relax-accuracy it could gain {} more: {}.",
                              FormatRatio(change.speedup.value_or(1)), change.summary)));
  }
  return section;
}

}  // namespace

std::vector<Section> ProgramSections(const ProgramTuning& tuning, const std::vector<std::string>& words,
                                     const TunedFiles& files) {
  std::vector<Section> sections{Summary(tuning, words.front()), Limits(tuning)};
  Section reasons{"Why some were not tuned"};
  for (const KernelOutcome& kernel : tuning.kernels) {
    if (kernel.is_tuned()) sections.push_back(OfKernel(kernel));
    if (const std::string detail = DetailOf(kernel); !detail.empty())
      reasons.passages.push_back(Paragraph(fmt::format("{}: {}", kernel.captured.name, detail)));
  }
  sections.push_back(std::move(reasons));
  if (tuning.of_kernels) {
    std::string command = fmt::format("clgauge use {} --", ShellQuote(files.folder.string()));
    for (const std::string& word : words) command += ' ' + ShellQuote(word);
    sections.push_back(
        {"To run it so, with these arguments or any others",
         {{Passage::Kind::kCode, command},
          Paragraph(fmt::format("{} has each change as a diff, and says which launches run tuned.",
                                files.page.string()))}});
  }
  std::erase_if(sections, [](const Section& section) { return section.passages.empty(); });
  return sections;
}

std::string ProgramPage(const ProgramTuning& tuning, const std::string& name) {
  std::string cards = CardOf(Summary(tuning, name));
  if (const Section limits = Limits(tuning); !limits.passages.empty()) cards += CardOf(limits);
  for (const KernelOutcome& kernel : tuning.kernels) {
    if (!kernel.is_tuned()) continue;
    Section changes = OfKernel(kernel);
    if (!kernel.tuning->diff.empty()) changes.passages.push_back({Passage::Kind::kDiff, kernel.tuning->diff});
    cards += CardOf(changes) + CardOf(RulesSection(*kernel.tuning)) + EffectsCard(*kernel.tuning);
  }
  return Page(name, "tune", cards);
}

std::string ProgramJson(const ProgramTuning& tuning, const TunedFiles& files) {
  const auto ratio = [](const std::optional<analysis::Gain>& gain) { return gain ? gain->Ratio() : 1; };
  JsonWriter json;
  json.Object([&] {
    json.Field("kernels_speedup", ratio(tuning.of_kernels));
    json.Field("run_speedup", tuning.is_stopped ? std::nullopt : std::optional(ratio(tuning.of_run)));
    json.Key("kernels").Array([&] {
      for (const KernelOutcome& kernel : tuning.kernels) {
        json.Object([&] {
          json.Field("name", kernel.captured.name);
          json.Field("share", kernel.share);
          json.Field("speedup", kernel.is_tuned() ? kernel.speedup : 1);
          json.Field("launches", kernel.launches);
          json.Field("launches_tuned", kernel.is_tuned() ? kernel.launches_tuned : 0);
          json.Field("status", WordsFor(kernel.status).id);
          json.Field("reason", DetailOf(kernel));
          WriteChanges(kernel.is_tuned() ? kernel.tuning->changes : std::vector<analysis::Cure>(),
                       json.Key("changes"));
        });
      }
    });
    json.Field("folder", files.folder.string());
    json.Field("page", files.page.string());
  });
  return json.Text();
}

}  // namespace clgauge::output
