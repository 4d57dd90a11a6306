#include "output/diagnosis/outline.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "analysis/causes/cause.h"
#include "output/diagnosis/diagnosis.h"
#include "output/diagnosis/tables.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

using analysis::Diagnosis;
using analysis::Dismissal;
using analysis::Finding;
using Kind = Passage::Kind;

constexpr std::size_t kMostDiffLines = 16;
constexpr std::ptrdiff_t kLongDiffLines = 48;
constexpr std::size_t kFindingsWithCode = 3;
constexpr double kLargeFigure = 1.5;

std::string Sentences(std::vector<std::string> sentences) {
  std::erase(sentences, "");
  return Join(sentences, " ");
}

std::string InSentence(std::string_view title) {
  return Lowercase(title.substr(0, 1)) + std::string(title.substr(1));
}

// --- The answer

std::string LimitText(const analysis::Limit& limit) {
  constexpr std::array kParts{"the device's memory", "the device's caches", "the device's arithmetic",
                              "local memory", "the launch itself"};
  const char* part = kParts.at(static_cast<std::size_t>(limit.nearest));
  if (limit.binds()) {
    return fmt::format(
        "It is limited by {}, and reaches {} of that limit. So at most {} can be gained without asking less "
        "of it.",
        part, FormatPercent(limit.share), FormatRatio(limit.MostGain()));
  }
  return fmt::format(
      "As written it is limited by latency: it waits for its own instructions and loads. The nearest ceiling "
      "is that of "
      "{}. It reaches {} of that, so at most {} can be gained without asking less of it.",
      part, FormatPercent(limit.share), FormatRatio(limit.MostGain()));
}

std::string Headline(const Diagnosis& diagnosis) {
  if (!diagnosis.counts.out_of_bounds.empty()) return "It goes out of bounds: mend that first.";
  if (diagnosis.overheads.is_negligible)
    return "That is less than it takes to launch it, so what surrounds the kernel costs most.";
  const Finding* first = Costliest(diagnosis);
  if (first != nullptr && (first->Figure() >= kLargeFigure || !diagnosis.IsAtCeiling())) {
    return fmt::format("It loses time because {}{}. It {} {}.", first->cause->symptom,
                       first->place ? fmt::format(" ({})", PlaceText(diagnosis, *first->place)) : "",
                       first->speedup ? "is" : "would be", CostText(*first));
  }
  if (diagnosis.IsAtCeiling()) return "It runs at the device's ceiling.";
  return "No cause of slowness was found.";
}

std::string RateText(std::string_view verb, double amount, std::string_view unit, double seconds,
                     std::optional<double> share) {
  return fmt::format("{} {} at {}{}", verb, unit == "B" ? FormatBytes(amount) : FormatScaled(amount, unit),
                     FormatScaled(amount / seconds, std::string(unit) + "/s"),
                     share ? fmt::format(" ({} of the ceiling)", FormatPercent(*share)) : "");
}

std::string RatesText(const Diagnosis& diagnosis) {
  const analysis::Load load = diagnosis.load.value_or(analysis::Load());
  const analysis::Shares shares = diagnosis.shares();
  std::vector<std::string> rates;
  if (load.bytes() > 0)
    rates.push_back(RateText("moves", load.bytes(), "B", diagnosis.seconds, shares.memory));
  if (load.flops() > 0)
    rates.push_back(RateText("does", load.flops(), "FLOP", diagnosis.seconds, shares.arithmetic));
  if (rates.empty()) return "";
  const bool may_be_cached = diagnosis.fits_in_cache && shares.memory > 0.5;
  return fmt::format("It {}.{}", Listed(rates),
                     may_be_cached ? " Data this small can come from a cache." : "");
}

std::string ResourcesText(const analysis::KernelReport& kernel) {
  const auto& [local_bytes, private_bytes, registers, spilled_bytes] = kernel.resources;
  const auto bytes = [](std::size_t count) { return FormatBytes(static_cast<double>(count)); };
  std::vector<std::string> parts;
  if (registers) parts.push_back(fmt::format("{} registers", *registers));
  if (private_bytes > 0U) parts.push_back(bytes(*private_bytes) + " of private memory");
  if (spilled_bytes > 0U) parts.push_back(bytes(*spilled_bytes) + " of spills");
  if (local_bytes > 0U) parts.push_back(bytes(*local_bytes) + " of local memory for each group");
  return parts.empty() ? "" : fmt::format("The driver gives {} {}.", kernel.time.kernel, Listed(parts));
}

Section Answer(const Diagnosis& diagnosis, const std::string& name) {
  if (diagnosis.error)
    return {.passages = {Paragraph(fmt::format("{} fails as written: {}", name, diagnosis.error->message))}};
  Section section{
      .passages = {Paragraph(Sentences(
          {fmt::format("{} takes {} on {}.", name, FormatSeconds(diagnosis.seconds), diagnosis.device.name),
           Headline(diagnosis)}))}};
  const std::string facts = Sentences(
      {RatesText(diagnosis), diagnosis.kernels.empty() ? "" : ResourcesText(diagnosis.kernels.front())});
  if (!facts.empty()) section.passages.push_back(Paragraph(facts));
  for (const analysis::KernelReport& kernel : diagnosis.kernels) {
    // A cure changes what the kernel asks of the device, and with that its limit.
    const auto outdates = [&](const Finding& finding) {
      return finding.kernel == kernel.time.kernel && finding.cause->is_in_kernel &&
             finding.Figure() >= std::min(kLargeFigure, kernel.limit->MostGain());
    };
    if (!kernel.limit || std::ranges::any_of(diagnosis.findings, outdates)) continue;
    section.passages.push_back(Paragraph((diagnosis.kernels.size() > 1 ? kernel.time.kernel + ": " : "") +
                                         LimitText(*kernel.limit)));
  }
  const auto lacks_time = [](const analysis::Trial& trial) {
    return trial.verdict == analysis::Verdict::kNoTime && trial.cause != nullptr;
  };
  if (std::ranges::any_of(diagnosis.trials, lacks_time))
    section.passages.push_back(
        Paragraph("The time ran out before all experiments were tried. --budget gives more."));
  if (!diagnosis.verified && !diagnosis.is_captured) {
    section.passages.push_back(
        Paragraph("UNVERIFIED: it has no check, so each experiment is held against the result as written."));
  }
  if (diagnosis.kernels.size() > 1)
    section.passages.push_back({.kind = Kind::kTable, .table = KernelTable(diagnosis)});
  return section;
}

// --- Findings

std::string CureText(const Finding& finding) {
  if (!finding.cure) return "";
  const analysis::Cure& cure = *finding.cure;
  return Sentences({fmt::format("{} ({}): {}.", finding.speedup ? "Measured cure" : "A partial cure",
                                FormatRatio(cure.speedup.value()), cure.summary),
                    cure.assumes.empty() ? "" : fmt::format("It assumes that {}.", cure.assumes),
                    cure.gives_up_accuracy
                        ? "It gives up accuracy, though the result on this input is within tolerance."
                        : "",
                    cure.host_change.empty() ? "" : fmt::format("In the host code, {}.", cure.host_change)});
}

// Only the lines that change.
std::string ShortDiff(const std::string& patch) {
  std::vector<std::string> lines = Split(patch, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return !(line.starts_with('+') || line.starts_with('-')) || line.starts_with("+++ ") ||
           line.starts_with("--- ");
  });
  if (lines.size() > kMostDiffLines) {
    const std::size_t more = lines.size() - kMostDiffLines;
    lines.resize(kMostDiffLines);
    lines.push_back(
        fmt::format("... and {} more lines, which -o FILE.html shows and `clgauge tune` writes", more));
  }
  return Join(lines, "\n");
}

Section FindingSection(const Diagnosis& diagnosis, const Finding& finding, std::size_t rank, Detail detail) {
  const std::string cost = CostText(finding);
  const bool names_kernel = diagnosis.kernels.size() > 1 && !finding.kernel.empty();
  Section section{fmt::format("{}. {}{} ({}){}", rank, finding.cause->title,
                              names_kernel ? " in " + finding.kernel : "", finding.cause->id,
                              cost.empty() ? "" : ": " + cost)};
  if (finding.place) {
    const std::vector<std::string> lines = SourceLines(diagnosis, finding.place->file);
    const std::string code =
        finding.place->number - 1 < lines.size() ? Trim(lines[finding.place->number - 1]) : "";
    section.passages.push_back(
        {Kind::kCode, fmt::format("{}:  {}", PlaceText(diagnosis, *finding.place), code)});
  }
  section.passages.push_back(Paragraph(FindingText(finding)));
  if (detail == Detail::kAll || rank <= kFindingsWithCode) {
    const std::string patch = finding.cure ? finding.cure->patch : "";
    // The first lines of a long diff teach less than an example does.
    const bool is_long = detail != Detail::kAll && std::ranges::count(patch, '\n') > kLongDiffLines;
    if (!finding.example.empty() && (patch.empty() || is_long)) {
      section.passages.push_back({Kind::kCode, finding.example});
    } else if (!patch.empty()) {
      section.passages.push_back({Kind::kDiff, detail == Detail::kAll ? patch : ShortDiff(patch)});
    }
  }
  if (!finding.family.empty()) {
    section.passages.push_back(
        Paragraph(fmt::format("See: clgauge --benchmark_filter=^{}/", finding.family)));
  }
  return section;
}

Section Around(const Diagnosis& diagnosis) {
  Section section{"Around the kernel, if a program runs it only a few times"};
  for (const Finding& finding : diagnosis.findings) {
    if (finding.cause->is_in_kernel) continue;
    section.passages.push_back(
        Paragraph(fmt::format("{}: {} See: clgauge --benchmark_filter=^{}/", finding.cause->id,
                              FindingText(finding), finding.family)));
  }
  return section;
}

// --- What is left

Section OtherCauses(const Diagnosis& diagnosis, Detail detail) {
  Section section{"Other causes"};
  const auto add = [&](Dismissal::Reason reason, std::string_view lead) {
    std::vector<std::string> causes;
    for (const Dismissal& one : diagnosis.dismissals) {
      if (one.reason != reason) continue;
      causes.push_back(InSentence(one.cause->title) +
                       (one.best_ratio > 0 ? fmt::format(" ({})", FormatRatio(one.best_ratio)) : ""));
    }
    if (!causes.empty())
      section.passages.push_back(Paragraph(fmt::format("{}: {}.", lead, Join(causes, "; "))));
  };
  add(Dismissal::Reason::kNoGain, "Ruled out in paired runs, as far as the changes that were tried go");
  add(Dismissal::Reason::kNotSettled, "Not settled, since the runs were too few or too noisy");
  if (detail != Detail::kBrief)
    add(Dismissal::Reason::kNoSign,
        "Not tried, since the counts show no sign of it or this kind of device does not have it");
  add(Dismissal::Reason::kUntested,
      "Not tested, since no experiment fits it or could run (--experiments says why)");
  return section;
}

Section WhereTheWorkIs(const Diagnosis& diagnosis) {
  const analysis::KernelCounts* counts =
      diagnosis.kernels.empty() ? nullptr : diagnosis.counts.Find(diagnosis.kernels.front().time.kernel);
  if (counts == nullptr) return {};
  return {fmt::format("The busiest lines of {}", counts->kernel),
          {{.kind = Kind::kTable, .table = BusiestLines(diagnosis, *counts)}}};
}

Section NotCounted(const Diagnosis& diagnosis) {
  Section section{"Not counted"};
  for (const auto& [kernel, line, reason] : diagnosis.counts.omissions) {
    const std::string where = line ? PlaceText(diagnosis, *line) : kernel;
    section.passages.push_back(Paragraph(where.empty() ? reason : fmt::format("{}: {}", where, reason)));
  }
  return section;
}

}  // namespace

std::vector<Section> Outline(const Diagnosis& diagnosis, const std::string& name, Detail detail) {
  std::vector<Section> sections{Answer(diagnosis, name)};
  const bool is_around_first = diagnosis.overheads.is_negligible && diagnosis.counts.out_of_bounds.empty();
  if (is_around_first) sections.push_back(Around(diagnosis));
  std::size_t rank = 0;
  for (const Finding& finding : diagnosis.findings) {
    if (finding.cause->is_in_kernel) sections.push_back(FindingSection(diagnosis, finding, ++rank, detail));
  }
  const Finding* first = Costliest(diagnosis);
  const bool is_explained = diagnosis.IsAtCeiling() || (first != nullptr && first->Figure() >= kLargeFigure);
  if (!is_explained) sections.push_back(WhereTheWorkIs(diagnosis));
  if (!is_explained || detail != Detail::kBrief) sections.push_back(OtherCauses(diagnosis, detail));
  sections.push_back(NotCounted(diagnosis));
  if (!is_around_first) sections.push_back(Around(diagnosis));
  if (detail != Detail::kBrief && !diagnosis.trials.empty()) {
    sections.push_back({"Experiments", {{.kind = Kind::kTable, .table = ExperimentTable(diagnosis)}}});
  }
  std::erase_if(sections, [](const Section& section) { return section.passages.empty(); });
  return sections;
}

std::string DiagnosisText(const Diagnosis& diagnosis, const std::string& name, Format format,
                          bool with_experiments) {
  return TextOf(Outline(diagnosis, name, with_experiments ? Detail::kExperiments : Detail::kBrief), format);
}

std::string DiagnosisWarnings(const Diagnosis& diagnosis, const std::string& file) {
  std::string text;
  for (const Finding& finding : diagnosis.findings) {
    const bool is_news = finding.cause->is_in_kernel && finding.cause->id != "at_ceiling";
    const std::string cost = CostText(finding);
    const char* severity = is_news ? "warning" : "note";
    text += OneLine(fmt::format(
                "{}: {}: {}{}{}. {} [{}]", finding.place ? PlaceText(diagnosis, *finding.place) : file + ":1",
                finding.cause->is_fault ? "error" : severity, finding.cause->title,
                finding.kernel.empty() ? "" : " in " + finding.kernel, cost.empty() ? "" : ": " + cost,
                Sentences({finding.seen, finding.advice}), finding.cause->id)) +
            '\n';
  }
  return text;
}

const Finding* Costliest(const Diagnosis& diagnosis) {
  const auto found = std::ranges::find_if(diagnosis.findings, [](const Finding& finding) {
    return finding.cause->is_in_kernel && finding.Figure() > 0;
  });
  return found == diagnosis.findings.end() ? nullptr : &*found;
}

std::string CostText(const Finding& finding) {
  if (finding.speedup) return FormatRatio(*finding.speedup) + " as fast once cured";
  return finding.bound ? fmt::format("about {} as fast without that", FormatRatio(*finding.bound)) : "";
}

std::string_view IdOf(analysis::Limit::Kind kind) {
  constexpr std::array<std::string_view, 5> kIds{"memory", "cache", "arithmetic", "local_memory", "launch"};
  return kIds.at(static_cast<std::size_t>(kind));
}

std::string_view IdOf(const analysis::Limit& limit) {
  return limit.binds() ? IdOf(limit.nearest) : "latency";
}

std::string FindingText(const Finding& finding) {
  return Sentences({finding.seen, finding.advice, CureText(finding)});
}

std::vector<std::string> SourceLines(const Diagnosis& diagnosis, const std::string& file) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const auto found = diagnosis.texts.find(file);
  if (found == diagnosis.texts.end()) return {};
  std::string_view text = found->second;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::vector<std::string> lines = Split(text, '\n');
  for (std::string& line : lines) {
    if (line.ends_with('\r')) line.pop_back();
  }
  return lines;
}

}  // namespace clgauge::output
