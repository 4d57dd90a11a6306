#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/compiler_option.h"
#include "analysis/experiments/gain.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"

namespace clgauge::analysis::causes::double_literals {
namespace {

// The one on the line with most arithmetic in doubles.
std::optional<source::Mention> CostliestLiteral(const Subject& subject) try {
  const std::vector<source::Mention> literals =
      FactsOf(subject.source, subject.workload, subject.kernel).double_literals;
  if (literals.empty()) return std::nullopt;
  const std::vector<LineCounts>& lines = CountsOf(subject).lines;
  return std::ranges::max(literals, {}, [&](const source::Mention& literal) {
    const auto line = std::ranges::find(lines, literal.line, &LineCounts::line);
    return line == lines.end() ? 0 : line->arithmetic.f64;
  });
} catch (const Unsupported&) {
  return std::nullopt;
}

Experiments Cures(const Subject& subject) {
  if (!subject.device.has_fp64) return {};
  return Joined(
      {UseFloatLiterals(subject), WithOption(subject, "single_constants", "-cl-single-precision-constant")});
}

Experiments Propose(const Subject& subject) {
  return CostliestLiteral(subject) ? Cures(subject) : Experiments();
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  const std::optional<source::Mention> literal = CostliestLiteral(subject);
  const std::string text = literal ? literal->text : "0.5";
  if (literal) finding.place = literal->line;
  finding.seen =
      fmt::format("A literal such as {} is a double, and turns the arithmetic around it into fp64.", text);
  finding.advice =
      fmt::format("Write {}{}, and likewise the others.", text, text.starts_with("M_") ? "_F" : "f");
}

}  // namespace

Cause Describe() {
  return {.id = "double_literals",
          .title = "Literals that are doubles",
          .symptom = "literals such as 0.5 make it compute in double precision",
          .cure = "Write 0.5f.",
          .family = "flops",
          .least_figure = kSmallestGain,
          .cures = Cures,
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::double_literals
