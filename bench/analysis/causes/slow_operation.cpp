#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "analysis/experiments/rewrites.h"
#include "analysis/experiments/trials.h"
#include "source/ablations.h"
#include "source/schedules.h"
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
    Changed change{{"native_ functions"}, workload};
    Program& program = ProgramOf(change.workload, kernel);
    program = source::Edited(
        program,
        OrUnsupported(front_end.Rewrite(program, source::RequestOf(kernel, source::NativeFunctions())))
            .edits);
    return change;
  };
  return {.name = source::NativeFunctions::kName,
          .kernel = subject.kernel,
          .effect = Effect::kGivesUpAccuracy,
          .apply = apply};
}

Experiments ProposeForFunctions(const Subject& subject) {
  if (HeaviestLine(subject, CostlyOperations) == nullptr) return {};
  return Joined(
      {HeaviestLine(subject, CallsPow) != nullptr ? MultiplyPowers(subject) : Experiments(),
       HeaviestLine(subject, CostlyCalls) != nullptr ? Experiments{NativeFunctions(subject)} : Experiments(),
       {Ablation(subject, source::WithoutFunctions(), "no costly functions or divisions")}});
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

// --- Integers

double Divisions(const LineCounts& line) { return line.arithmetic.divisions; }
double IntegerDivisions(const LineCounts& line) {
  return std::min(line.arithmetic.divisions, line.arithmetic.integer);
}

bool MayGainByConstants(const Subject& subject) {
  return PassesOf(subject) >= 2 || HeaviestLine(subject, Divisions) != nullptr;
}

Experiments ProposeForIntegers(const Subject& subject) {
  // A CPU's vectors have a division of their own, and its scalars are 64 bits wide.
  const bool is_cpu = subject.device.is_cpu();
  const bool divides = HeaviestLine(subject, IntegerDivisions) != nullptr;
  return Joined(
      {MayGainByConstants(subject) ? FixArguments(subject) : Experiments(),
       !is_cpu && divides ? DivideByMultiplying(subject) : Experiments(),
       is_cpu ? Experiments() : NarrowIndices(subject),
       divides ? Experiments{Ablation(subject, source::WithoutDivisions(), "integers divided in floats")}
               : Experiments()});
}

// A loop with a known end can be unrolled without a remainder.
Experiments ConstantsAndUnrolling(const Subject& subject) {
  constexpr double kWorthUnrolling = 16;
  if (PassesOf(subject) <= kWorthUnrolling) return {};
  return {Stacked(FixArguments(subject).front(), UnrollLoops(subject).front())};
}

void ExplainArguments(const Subject& subject, Finding& finding) {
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
  finding.family = "convolution";
  finding.advice = "Pass the value when you build the program, and build one for each value that you use.";
  finding.example = "clBuildProgram(program, 1, &device, \"-DWIDTH=1024\", NULL, NULL);";
}

void ExplainDivisions(const Subject& subject, Finding& finding) {
  if (const LineCounts* worst = HeaviestLine(subject, IntegerDivisions)) finding.place = worst->line;
  finding.seen =
      "A division of integers by a value that the compiler does not know takes dozens of instructions.";
  finding.advice =
      "Make the divisor a constant or a power of two; or compute its reciprocal once, and multiply by that.";
  finding.example = "uint quotient = mul_hi(x, multiplier) >> shift;  // both computed once for each divisor";
}

// --- Images

double ImageReads(const LineCounts& line) {
  double reads = 0;
  for (const auto& [name, count] : line.built_ins) reads += name.starts_with("read_image") ? count : 0;
  return reads;
}

// On a GPU, taking the reads away would only show that memory takes time.
Experiments ProposeForImages(const Subject& subject) {
  if (!subject.device.is_cpu() || HeaviestLine(subject, ImageReads) == nullptr) return {};
  return {Ablation(subject, source::WithoutImageReads(), "no reads of images")};
}

Experiments Cures(const Subject& subject) {
  return Joined({MultiplyPowers(subject), FixArguments(subject),
                 subject.device.is_cpu() ? Experiments()
                                         : Joined({DivideByMultiplying(subject), NarrowIndices(subject)})});
}

Experiments Propose(const Subject& subject) {
  return Joined({ProposeForImages(subject), ProposeForFunctions(subject), ProposeForIntegers(subject)});
}

void Explain(const Subject& subject, const Trial& proof, Finding& finding) {
  const std::string& name = proof.experiment.name;
  if (name.starts_with(source::Specialise::kName)) {
    ExplainArguments(subject, finding);
  } else if (name == source::Reciprocals::kName || name == source::WithoutDivisions::kName) {
    ExplainDivisions(subject, finding);
  } else if (name == source::NarrowIndices::kName) {
    finding.seen = "This index is computed in 64 bits, which a GPU does in several steps and two registers.";
    finding.advice = "Keep ids and indices in an int, where the buffer has fewer than 2^31 elements.";
  } else if (name == source::WithoutImageReads::kName) {
    finding.place = HeaviestLine(subject, ImageReads)->line;
    finding.seen =
        "A CPU has no texture units, so each read of an image is a call that decodes the format and the "
        "sampler.";
    finding.advice = "On a CPU, keep the pixels in a buffer.";
  } else {
    ExplainFunctions(subject, proof, finding);
  }
}

}  // namespace

Cause Describe() {
  return {.id = "slow_operation",
          .title = "Costly operations",
          .symptom = "it spends its time on costly operations",
          .cure =
              "Look for accurate functions such as pow, divisions, 64-bit indices, arguments that could be "
              "constants and, on a CPU, reads of images. Move them out of loops, or use a cheaper form.",
          .family = "math",
          .cures = Cures,
          .proofs = Propose,
          .combinations = ConstantsAndUnrolling,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::slow_operation
