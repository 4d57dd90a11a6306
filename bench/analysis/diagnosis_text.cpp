#include "cli/diagnosis_text.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "analysis/causes.h"
#include "description/experiment_names.h"
#include "results/keys.h"
#include "support/json_writer.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::cli {
namespace {

namespace row_key = results::row_key;
using Cause;
using Evidence;
using Observation;

std::string Heading(const Evidence& evidence) {
  const results::Fields& fields = evidence.AsWritten().fields;
  std::string text = Trim(evidence.name.family + " " + evidence.name.PointText());
  text += fmt::format(" takes {} on {}", FormatSeconds(evidence.AsWritten().Typical()),
                      evidence.context.Text(results::context_key::kDevice));
  if (const auto fraction = fields.Number(row_key::kCeilingFraction)) {
    text += fmt::format(", at {} of its ceiling", FormatPercent(*fraction));
  }
  if (fields.Number(row_key::kVerified) == 1.0) return text + ".";
  return text + ". UNVERIFIED: it has no check, so each experiment is held against the result as written.";
}

Cell Verdict(const Observation& observation) {
  if (observation.outcome == results::Outcome::kSkipped)
    return {"not tried: " + observation.message, Style::kDim};
  if (!observation.timed()) return {"rejected: " + observation.message, Style::kDoubtful};
  if (observation.is_gain) return {"faster", Style::kGood};
  return {observation.seconds.size() > 1 ? "no gain beyond noise" : "tried once", Style::kDim};
}

bool IsShape(const Observation& one) { return one.variant.starts_with(experiment::kGroupsPrefix); }

std::vector<Cell> Cells(const Observation& one) {
  if (!one.timed()) {
    std::string name = IsShape(one) ? "another local size" : one.variant;
    std::ranges::replace(name, '_', ' ');
    return {name, "", "", "", Verdict(one)};
  }
  if (!one.speedup) return {one.Change(), FormatSeconds(one.Typical())};
  return {one.Change(), FormatSeconds(*one.against_seconds / *one.speedup),
          FormatSeconds(*one.against_seconds), FormatRatio(*one.speedup), Verdict(one)};
}

Table ExperimentTable(const Evidence& evidence) {
  Table table{.columns = {{"experiment"},
                          {"time", Align::kRight},
                          {"against", Align::kRight},
                          {"speedup", Align::kRight},
                          {"verdict"}}};
  // Why a shape of group was left out matters only if all were, and is said once.
  bool has_shape = std::ranges::any_of(evidence.observations,
                                       [](const Observation& one) { return IsShape(one) && one.timed(); });
  for (const Observation& one : evidence.observations) {
    if (IsShape(one) && one.outcome == results::Outcome::kSkipped && std::exchange(has_shape, true)) continue;
    table.rows.push_back(Cells(one));
  }
  return table;
}

std::string Advice(const Cause& cause, int rank, bool as_markdown) {
  const std::string text =
      fmt::format("{}{}: {}", cause.id, cause.speedup ? ", " + FormatRatio(*cause.speedup) : "", cause.text);
  const std::string command = fmt::format("clgauge --benchmark_filter=^{}/", cause.family);
  if (as_markdown) return fmt::format("{}. {} See `{}`.\n", rank, EscapeMarkdown(text), command);
  return fmt::format("{}   See: {}\n", Wrap(text, fmt::format("{}. ", rank)), command);
}

std::string Prose(const Evidence& evidence, bool as_markdown) {
  const auto paragraph = [&](std::string_view text) {
    return as_markdown ? EscapeMarkdown(text) + '\n' : Wrap(text);
  };
  const Table table = ExperimentTable(evidence);
  std::string text =
      paragraph(Heading(evidence)) + '\n' + (as_markdown ? table.Markdown() : table.Aligned("  "));
  const std::vector<Cause> causes = FindCauses(evidence);
  const auto section = [&](std::string_view title, bool in_kernel) {
    int rank = 0;
    for (const Cause& cause : causes) {
      if (cause.is_in_kernel != in_kernel) continue;
      if (rank == 0)
        text += as_markdown ? fmt::format("\n**{}**\n\n", title) : '\n' + Styled(title, Style::kBold) + '\n';
      text += Advice(cause, ++rank, as_markdown);
    }
    return rank > 0;
  };
  constexpr std::string_view kAround = "Around the kernel, if a program runs it only a few times";
  if (evidence.IsNegligible()) section(kAround, false);
  if (!section("In the kernel", true))
    text += '\n' + paragraph("The experiments found nothing to change in the kernel.");
  if (!evidence.IsNegligible()) section(kAround, false);
  return text;
}

void WriteCause(const Cause& cause, JsonWriter& json) {
  json.Field("id", cause.id);
  json.Field("speedup", cause.speedup);
  json.Field("text", cause.text);
  json.Field("family", cause.family);
}

void WriteExperiment(const Observation& one, JsonWriter& json) {
  json.Field("name", one.variant);
  json.Field("change", one.timed() ? std::optional(one.Change()) : std::nullopt);
  json.Field("seconds", one.timed() ? std::optional(one.Typical()) : std::nullopt);
  json.Field("ratio", one.speedup);
  json.Field("faster", one.is_gain);
  json.Field("message", one.timed() ? std::nullopt : std::optional(one.message));
}

std::string Json(const Evidence& evidence) {
  JsonWriter json;
  json.Object([&] {
    json.Field("device", evidence.context.Text(results::context_key::kDevice));
    json.Field("verified", evidence.AsWritten().fields.Number(row_key::kVerified) == 1.0);
    json.Key("findings").Array([&] {
      for (const Cause& cause : FindCauses(evidence)) json.Object([&] { WriteCause(cause, json); });
    });
    json.Key("experiments").Array([&] {
      for (const Observation& one : evidence.observations) json.Object([&] { WriteExperiment(one, json); });
    });
  });
  return json.Text();
}

}  // namespace

std::string DiagnosisText(const Evidence& evidence, Format format) {
  return format == Format::kJson ? Json(evidence) : Prose(evidence, format == Format::kMarkdown);
}

}  // namespace clgauge::cli
