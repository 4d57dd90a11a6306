#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analysis/causes/cause.h"
#include "output/diagnosis/diagnosis.h"
#include "output/diagnosis/outline.h"
#include "output/profile/advice.h"
#include "output/profile/capture.h"
#include "support/units.h"

namespace clgauge::output {
namespace {

std::string ShortAnswer(const analysis::DiagnosedKernel& kernel) {
  if (!kernel.diagnosis) return "not diagnosed: " + WhyNotDiagnosed(kernel);
  const analysis::Diagnosis& diagnosis = *kernel.diagnosis;
  if (!diagnosis.counts.out_of_bounds.empty()) return "it goes out of bounds";
  if (const analysis::Finding* first = Costliest(diagnosis))
    return fmt::format("{}: {}", first->cause->id, CostText(*first));
  if (diagnosis.kernels.empty() || !diagnosis.kernels.front().limit) return "no cause found";
  const analysis::Limit& limit = *diagnosis.kernels.front().limit;
  return fmt::format("limited by {}: at most {} to gain", IdOf(limit), FormatRatio(limit.MostGain()));
}

}  // namespace

std::string LaunchName(const analysis::DiagnosedKernel& kernel) {
  return "A launch of " + kernel.captured.name;
}

std::string WhyNotDiagnosed(const analysis::DiagnosedKernel& kernel) {
  return kernel.captured.launches.empty() ? WhyNotCaptured(kernel.captured) : kernel.obstacle;
}

std::vector<profile::Bottleneck> ProfileFindings(const analysis::ProgramDiagnosis& program) {
  std::vector<profile::Bottleneck> findings =
      profile::Find(program.profile, [](const Device&) { return std::nullopt; });
  std::erase_if(findings, [](const profile::Bottleneck& one) {
    return one.kind == profile::BottleneckKind::kKernelBound;
  });
  return findings;
}

std::vector<Section> ProgramOutline(const analysis::ProgramDiagnosis& program, const std::string& name) {
  Table table{.columns = {{"kernel"}, {"share", Align::kRight}, {"answer"}}};
  for (const analysis::DiagnosedKernel& kernel : program.kernels)
    table.rows.push_back({kernel.captured.name, FormatPercent(kernel.share), ShortAnswer(kernel)});
  std::vector<Section> sections{
      {.passages = {Paragraph(fmt::format("{} runs for {}, and its kernels for {}.", name,
                                          FormatSeconds(program.profile.wall_seconds),
                                          FormatSeconds(analysis::KernelSeconds(program.profile)))),
                    {.kind = Passage::Kind::kTable, .table = table}}}};
  Section outside{"Outside the kernels (`clgauge profile` tells more)"};
  for (const profile::Bottleneck& finding : ProfileFindings(program)) {
    outside.passages.push_back(
        Paragraph(fmt::format("{}: {} [{}]", FormatSeconds(finding.seconds),
                              AdviseOn(finding, program.profile).headline, IdOf(finding.kind))));
  }
  if (!outside.passages.empty()) sections.push_back(outside);
  return sections;
}

std::string DiagnosisText(const analysis::ProgramDiagnosis& program, const std::string& name, Format format,
                          bool with_experiments) {
  std::vector<Section> sections = ProgramOutline(program, name);
  for (const analysis::DiagnosedKernel& kernel : program.kernels) {
    if (!kernel.diagnosis) continue;
    std::vector<Section> own = Outline(*kernel.diagnosis, LaunchName(kernel),
                                       with_experiments ? Detail::kExperiments : Detail::kBrief);
    own.front().heading =
        fmt::format("Kernel {}: {} of the kernels' time", kernel.captured.name, FormatPercent(kernel.share));
    std::ranges::move(own, std::back_inserter(sections));
  }
  return TextOf(sections, format);
}

std::string DiagnosisWarnings(const analysis::ProgramDiagnosis& program, const std::string& file) {
  std::string text;
  for (const analysis::DiagnosedKernel& kernel : program.kernels) {
    if (!kernel.diagnosis) continue;
    const auto& paths = kernel.diagnosis->paths;
    text += DiagnosisWarnings(*kernel.diagnosis, paths.empty() ? file : paths.begin()->second);
  }
  return text;
}

}  // namespace clgauge::output
