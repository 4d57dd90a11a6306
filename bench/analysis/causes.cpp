#include "analysis/causes.h"

#include <algorithm>

#include <fmt/core.h>

#include "description/experiment_names.h"
#include "measure/cold_start.h"
#include "results/keys.h"
#include "support/units.h"

namespace clgauge {
namespace {

namespace row_key = results::row_key;
namespace context_key = results::context_key;

constexpr double kAtCeiling = 0.85;
// A GPU's compute unit needs a few warps to be busy at all. A CPU's core needs one work-item.
constexpr double kItemsPerGpuUnit = 128;

// The best confirmed gain among the experiments whose names start so.
const Observation* BestGain(const Evidence& evidence, std::string_view prefix) {
  const Observation* best = nullptr;
  for (const Observation& one : evidence.observations) {
    if (!one.is_gain || !one.variant.starts_with(prefix)) continue;
    if (best == nullptr || one.speedup > best->speedup) best = &one;
  }
  return best;
}

std::optional<double> Gain(const Evidence& evidence, std::string_view variant) {
  const Observation* gain = BestGain(evidence, variant);
  return gain == nullptr ? std::nullopt : gain->speedup;
}

std::string_view StillRight(const Evidence& evidence) {
  return evidence.AsWritten().fields.Number(row_key::kVerified) == 1.0 ? "the check still passes"
                                                                       : "the result is nearly unchanged";
}

double Phase(const Observation& use, std::string_view phase) {
  return use.fields.Number(PhaseKey(phase)).value_or(0);
}

std::optional<Cause> WorkGroupSize(const Evidence& evidence) {
  const Observation* best = BestGain(evidence, experiment::kGroupsPrefix);
  if (best == nullptr) return std::nullopt;
  std::string text = fmt::format("The work-groups suit this device badly. Launch with {}.", best->Change());
  if (best->fields.Has(fact::kPadded)) {
    text += " The added work-items must do nothing: start the kernel with a bounds check if it has none.";
  }
  return Cause{"work_group_size", best->speedup, text, "occupancy"};
}

std::optional<Cause> DoubleLiterals(const Evidence& evidence) {
  const Observation* gain = BestGain(evidence, experiment::kSingleConstants);
  if (gain == nullptr) return std::nullopt;
  const std::string literal = gain->fields.Text(fact::kDoubleLiteral);
  return Cause{
      "double_literals", gain->speedup,
      fmt::format("A literal such as {0} is a double, and turns the arithmetic around it into fp64. Write "
                  "{0}{1}, and likewise the others, or build with {2}: {3}.",
                  literal, literal.starts_with("M_") ? "_F" : "f", gain->Change(), StillRight(evidence)),
      "flops"};
}

std::optional<Cause> RelaxedMath(const Evidence& evidence) {
  const Observation* gain = BestGain(evidence, experiment::kRelaxedMath);
  if (gain == nullptr) return std::nullopt;
  return Cause{"relaxed_math", gain->speedup,
               fmt::format("Strict floating-point rules cost time. Build with {} if you can do without NaNs, "
                           "infinities and the last bits: {}.",
                           gain->Change(), StillRight(evidence)),
               "math"};
}

std::optional<Cause> AtCeiling(const Evidence& evidence) {
  const double fraction = evidence.AsWritten().fields.Number(row_key::kCeilingFraction).value_or(0);
  if (fraction < kAtCeiling) return std::nullopt;
  return Cause{
      "at_ceiling", std::nullopt,
      fmt::format("The kernel runs at {} of the device's ceiling. Only less work can make it much faster.",
                  FormatPercent(fraction)),
      evidence.AsWritten().fields.Has(row_key::kMemoryCeiling) ? "stream" : "flops"};
}

std::optional<Cause> TooFewWorkItems(const Evidence& evidence) {
  const results::Fields& launch = evidence.AsWritten().fields;
  const double units = evidence.context.Number(context_key::kComputeUnits).value_or(1);
  const double needed =
      units * (evidence.context.Text(context_key::kDeviceType) == "gpu" ? kItemsPerGpuUnit : 1);
  const double items = launch.Number(fact::kWorkItems).value_or(needed);
  const double groups = launch.Number(fact::kWorkGroups).value_or(items);
  if ((items >= needed && groups >= units) || AtCeiling(evidence)) return std::nullopt;
  const std::string size = items < needed ? fmt::format("{} work-item{}", items, items == 1 ? "" : "s")
                                          : fmt::format("{} work-group{}", groups, groups == 1 ? "" : "s");
  return Cause{
      "too_few_work_items", std::nullopt,
      fmt::format("The largest launch has {}, which cannot fill {} compute units. Share the work among at "
                  "least {} work-items in {} groups, and better many times that.",
                  size, units, needed, units),
      "occupancy"};
}

std::optional<Cause> LaunchOverhead(const Evidence& evidence) {
  if (!evidence.IsLaunchBound()) return std::nullopt;
  const double each =
      evidence.AsWritten().Typical() / evidence.AsWritten().fields.Number(fact::kLaunches).value_or(1);
  std::string text = fmt::format(
      "Enqueueing and waiting take {}, and a launch itself {}. Give each launch more work, and enqueue many "
      "before you wait.",
      FormatSeconds(evidence.LaunchOverhead()), FormatSeconds(each));
  if (const std::optional<double> gain = Gain(evidence, experiment::kBatched)) {
    text += fmt::format(" With {} for each wait, a use is {} as fast.", experiment::kBatchSize,
                        FormatRatio(*gain));
  }
  // One use of a negligible kernel is all build, which a gain over many uses must not outrank.
  return Cause{"launch_overhead",
               evidence.IsNegligible() ? std::nullopt : Gain(evidence, experiment::kBatched), text, "launch",
               false};
}

std::optional<Cause> Transfers(const Evidence& evidence) {
  const Observation* cold = evidence.FindTimed(experiment::kColdUse);
  if (cold == nullptr) return std::nullopt;
  const double seconds = Phase(*cold, "upload") + Phase(*cold, "download");
  const double runs = seconds / evidence.AsWritten().Typical();
  if (runs <= 1) return std::nullopt;
  return Cause{
      "transfers", std::nullopt,
      fmt::format("Upload and download take {}, as long as {} runs of the kernel. If you run it fewer times "
                  "on the same data, keep the data on the device between kernels.",
                  FormatSeconds(seconds), FormatNumber(runs)),
      "transfer", false};
}

// A cache speeds up the first use alone. So its gain is ranked only where the kernel has none to offer.
std::optional<Cause> CompileTime(const Evidence& evidence) {
  const Observation* cold = evidence.FindTimed(experiment::kColdUse);
  if (cold == nullptr) return std::nullopt;
  const double runs = Phase(*cold, "build") / evidence.AsWritten().Typical();
  if (runs <= 1) return std::nullopt;
  std::string text = fmt::format(
      "The build takes {}, as long as {} runs of the kernel. If you run it fewer times, build once and cache "
      "the program's binary.",
      FormatSeconds(Phase(*cold, "build")), FormatNumber(runs));
  if (const Observation* cached = evidence.FindTimed(experiment::kCachedUse)) {
    text += fmt::format(" Loading that took {}, and one whole use {} in place of {}.",
                        FormatSeconds(Phase(*cached, "build")), FormatSeconds(cached->Typical()),
                        FormatSeconds(cold->Typical()));
  }
  return Cause{"compile_time",
               evidence.IsNegligible() ? Gain(evidence, experiment::kCachedUse) : std::nullopt, text,
               "compile", false};
}

}  // namespace

std::vector<Cause> FindCauses(const Evidence& evidence) {
  std::vector<Cause> causes;
  for (const auto find : {WorkGroupSize, DoubleLiterals, RelaxedMath, TooFewWorkItems, AtCeiling, CompileTime,
                          Transfers, LaunchOverhead}) {
    if (std::optional<Cause> cause = find(evidence)) causes.push_back(std::move(*cause));
  }
  std::ranges::stable_sort(causes, std::greater(),
                           [](const Cause& cause) { return cause.speedup.value_or(0); });
  return causes;
}

}  // namespace clgauge
