#include <string>
#include <vector>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "analysis/experiments/trials.h"
#include "analysis/rewrites.h"
#include "source/ablation.h"
#include "support/joined.h"
#include "support/text.h"

namespace clgauge::analysis::causes::slow_operation {
namespace {

// --- Costly built-in functions, and floating-point divisions

double CostlyCalls(const LineCounts& line) {
  double calls = 0;
  for (const auto& [name, count] : line.built_ins) calls += source::IsCostly(name) ? count : 0;
  return calls;
}

double CostlyOperations(const LineCounts& line) {
  constexpr double kCallInDivisions = 4;
  return kCallInDivisions * CostlyCalls(line) + (line.arithmetic.flops() > 0 ? line.arithmetic.divisions : 0);
}

bool CallsPow(const LineCounts& line) {
  return line.built_ins.contains("pow") || line.built_ins.contains("pown") || line.built_ins.contains("powr");
}

Experiment NativeFunctions(const Subject& subject) {
  const auto apply = [&front_end = subject.source, kernel = subject.kernel](const Workload& workload) {
    Change change{.workload = workload, .summary = "native_ functions"};
    Program& program = ProgramOf(change.workload, kernel);
    program = source::Edited(program,
                             OrUnsupported(front_end.Rewrite(program, {"native_functions", kernel})).edits);
    return change;
  };
  return {.name = "native_functions",
          .kernel = subject.kernel,
          .effect = Effect::kGivesUpAccuracy,
          .apply = apply};
}

Experiments ProposeForFunctions(const Subject& subject) {
  if (subject.counts == nullptr) return MultiplyPowers(subject);
  if (HeaviestLine(subject, CostlyOperations) == nullptr) return {};
  return Joined(
      {HeaviestLine(subject, CallsPow) != nullptr ? MultiplyPowers(subject) : Experiments(),
       HeaviestLine(subject, CostlyCalls) != nullptr ? Experiments{NativeFunctions(subject)} : Experiments(),
       {Ablation(subject, "without_functions", "no costly functions or divisions", {})}});
}

void ExplainFunctions(const Subject& subject, const Trial& proof, Finding& finding) {
  const bool is_pow = proof.experiment.effect == Effect::kKeepsResult;
  const LineCounts* worst = HeaviestLine(subject, [&](const LineCounts& line) {
    return is_pow && !CallsPow(line) ? 0 : CostlyOperations(line);
  });
  if (worst != nullptr) finding.place = worst->line;
  if (is_pow) {
    finding.seen = "pow takes a logarithm and an exponential, even for a small whole exponent.";
    finding.advice = "Multiply instead.";
    finding.example = "float square = x * x;";
    return;
  }
  std::vector<std::string> names;
  for (const auto& [name, count] : worst->built_ins) {
    if (source::IsCostly(name)) names.push_back(name);
  }
  if (names.empty()) names.emplace_back("division");
  finding.seen = fmt::format("Much of the time goes to accurate functions, above all to {} on this line.",
                             Join(names, ", "));
  finding.advice =
      "Compute outside the loop what does not change in it, multiply by a reciprocal, and use the native_ "
      "forms where their accuracy is enough.";
}

// --- Arguments that could be constants

double Divisions(const LineCounts& line) { return line.arithmetic.divisions; }

Experiments ProposeForArguments(const Subject& subject) {
  const bool may_gain =
      subject.counts == nullptr || PassesOf(subject) >= 2 || HeaviestLine(subject, Divisions) != nullptr;
  if (!may_gain) return {};
  // A CPU's vectors have a division of their own, and its scalars are 64 bits wide.
  if (subject.device.is_cpu()) return FixArguments(subject);
  return Joined({FixArguments(subject), DivideByMultiplying(subject), NarrowIndices(subject)});
}

void ExplainArguments(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  // A division that is rare beside the kernel's other steps is not what the constant has cured.
  constexpr double kDivisionInSteps = 20;
  const LineCounts* divides = HeaviestLine(subject, Divisions);
  if (divides != nullptr &&
      kDivisionInSteps * Divisions(*divides) >= StepsOf(*HeaviestLine(subject, StepsOf))) {
    finding.place = divides->line;
    finding.seen =
        "A division by an argument takes dozens of instructions. One by a constant becomes a multiplication.";
  } else {
    finding.seen =
        "The compiler does not know the value of an argument, so it cannot unroll the loop or fold the "
        "indices that depend on it.";
  }
  finding.advice = "Pass the value when you build the program, and build one for each value that you use.";
  finding.example = "clBuildProgram(program, 1, &device, \"-DWIDTH=1024\", NULL, NULL);";
}

}  // namespace

Cause DescribeFunctions() {
  return {.id = "slow_operation",
          .title = "Costly functions",
          .family = "math",
          .experiments = ProposeForFunctions,
          .explain = ExplainFunctions};
}

Cause DescribeArguments() {
  return {.id = "slow_operation",
          .title = "Arguments that could be constants",
          .family = "convolution",
          .experiments = ProposeForArguments,
          .explain = ExplainArguments};
}

}  // namespace clgauge::analysis::causes::slow_operation
