#include "analysis/diagnose/conclusions.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "analysis/causes/cause.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "analysis/experiments/patch.h"
#include "contract/text/words.h"
#include "support/text.h"

namespace clgauge::analysis {
namespace {

// A change that saves this share of what a bolder one saves is as good as that.
constexpr double kNearlyAll = 0.85;

double RatioOf(const Trial* trial) { return trial == nullptr ? 1 : trial->gain->Ratio(); }

bool SavesNearlyAll(const Trial* trial, double bolder_ratio) {
  return trial != nullptr && 1 - 1 / RatioOf(trial) >= kNearlyAll * (1 - 1 / bolder_ratio);
}

const Trial* Best(const std::vector<Trial>& trials, const Cause& cause, const std::string& kernel,
                  Effect effect) {
  const Trial* best = nullptr;
  for (const Trial& trial : trials) {
    if (trial.cause != &cause || trial.experiment.kernel != kernel || trial.experiment.effect != effect)
      continue;
    if (trial.verdict != Verdict::kFaster) continue;
    if (best == nullptr || trial.gain->Ratio() > best->gain->Ratio()) best = &trial;
  }
  return best;
}

Cure CureOf(const Subject& subject, const Trial& trial) {
  const Changed& change = *trial.change;
  const Program& before = ProgramOf(subject.workload, subject.kernel);
  const Program& after = ProgramOf(change.workload, subject.kernel);
  const contract::Parameters parameters = ParametersOf(subject.source, subject.workload, subject.kernel);
  const std::string rule = contract::InWords(change.terms.rule, parameters);
  const std::string options = after.options.substr(std::min(before.options.size(), after.options.size()));
  return {.cause = std::string(trial.cause->id),
          .kernel = subject.kernel,
          .summary = change.summary,
          .assumes = Join(contract::InWords(change.terms.conditions, parameters), "; "),
          .speedup = trial.gain->Ratio(),
          .patch = before.files == after.files ? Patch(before, after) : "",
          .host_change = !rule.empty()      ? "launch it with " + rule
                         : !options.empty() ? "build with " + Trim(options)
                                            : "",
          .gives_up_accuracy = trial.experiment.effect == Effect::kGivesUpAccuracy};
}

// Copies of a launch share its start and their data, which more work-items would not. So they can seem to
// beat what limits the kernel.
double MostGainOfCopies(const Diagnosis& diagnosis) {
  const std::optional<Limit>& limit = diagnosis.kernels.front().limit;
  return limit ? limit->MostGain() : diagnosis.seconds / diagnosis.overheads.launch_overhead_seconds;
}

// An experiment on all kernels counts for the first, which is the slowest.
std::optional<Finding> Proven(const Cause& cause, const Subject& subject, bool is_first,
                              const Diagnosis& diagnosis) {
  const std::vector<Trial>& trials = diagnosis.trials;
  const auto best = [&](Effect effect) {
    const Trial* own = Best(trials, cause, subject.kernel, effect);
    return own == nullptr && is_first ? Best(trials, cause, "", effect) : own;
  };
  const Trial* exact = best(Effect::kKeepsResult);
  const Trial* inexact = best(Effect::kGivesUpAccuracy);
  const Trial* cure = SavesNearlyAll(exact, RatioOf(inexact)) ? exact : inexact;
  const Trial* bound = best(Effect::kGivesBound);
  double estimate = RatioOf(bound);
  if (bound != nullptr && bound->change->work > 1) estimate = std::min(estimate, MostGainOfCopies(diagnosis));
  const Trial* proof = SavesNearlyAll(cure, estimate) ? cure : bound;
  if (proof == nullptr) return std::nullopt;

  Finding finding{.kernel = proof->experiment.kernel, .place = proof->change->line};
  if (cure != nullptr) finding.cure = CureOf(subject, *cure);
  if (proof == cure) finding.speedup = cure->gain->Ratio();
  // An estimate says nothing beside a cure that beats it.
  if (bound != nullptr && estimate > finding.speedup.value_or(0)) finding.bound = estimate;
  cause.explain(subject, *proof, finding);
  return finding.Figure() >= cause.least_figure ? std::optional(finding) : std::nullopt;
}

// One try excludes nothing, unless it was far slower and a paired one of the same cause agrees.
Dismissal DismissalOf(const Cause& cause, bool has_counts, const std::vector<Trial>& trials) {
  using Reason = Dismissal::Reason;
  constexpr double kFarSlower = 0.5;
  constexpr double kSlightGain = 1.2;
  Dismissal dismissal{&cause, has_counts ? Reason::kNoSign : Reason::kUntested};
  bool is_excluded = false;
  bool is_open = false;
  for (const Trial& trial : trials) {
    if (trial.cause != &cause) continue;
    dismissal.reason = Reason::kUntested;
    is_open = is_open || trial.verdict == Verdict::kNoTime;
    if (!trial.gain) continue;
    dismissal.best_ratio = std::max(dismissal.best_ratio, trial.gain->Ratio());
    const bool excludes = trial.gain->most < kSlightGain;
    is_excluded = is_excluded || excludes;
    is_open = is_open || (!excludes && trial.gain->Ratio() > kFarSlower);
  }
  if (is_open || dismissal.best_ratio > 0)
    dismissal.reason = is_excluded && !is_open ? Reason::kNoGain : Reason::kNotSettled;
  return dismissal;
}

std::vector<Finding> FindingsOf(const Cause& cause, const Workload& workload,
                                const std::vector<Subject>& subjects, const Diagnosis& diagnosis) {
  std::vector<Finding> findings;
  for (const Subject& subject : subjects) {
    if (auto finding = Proven(cause, subject, &subject == &subjects.front(), diagnosis)) {
      findings.push_back(std::move(*finding));
    }
  }
  return findings.empty() && cause.observe != nullptr ? cause.observe(workload, diagnosis) : findings;
}

}  // namespace

void Conclude(const Workload& workload, const std::vector<Subject>& subjects, Diagnosis& diagnosis) {
  for (const Cause& cause : Causes()) {
    if (diagnosis.error && !cause.is_fault) continue;
    std::vector<Finding> findings = FindingsOf(cause, workload, subjects, diagnosis);
    if (findings.empty() && cause.explain != nullptr && !subjects.empty()) {
      diagnosis.dismissals.push_back(
          DismissalOf(cause, subjects.front().counts != nullptr, diagnosis.trials));
    }
    for (Finding& finding : findings) {
      finding.cause = &cause;
      if (finding.family.empty()) finding.family = cause.family;
      diagnosis.findings.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(diagnosis.findings, std::greater(), [](const Finding& finding) {
    return std::pair(finding.cause->is_fault, finding.Figure());
  });
}

}  // namespace clgauge::analysis
