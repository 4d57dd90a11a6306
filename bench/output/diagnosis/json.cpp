#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/causes/cause.h"
#include "analysis/causes/signs.h"
#include "output/diagnosis/diagnosis.h"
#include "output/diagnosis/outline.h"
#include "support/json_writer.h"

namespace clgauge::output {
namespace {

using analysis::Diagnosis;

std::optional<std::string> UnlessEmpty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

void WritePlace(const std::optional<source::Line>& place, JsonWriter& json) {
  json.Field("file", place ? std::optional(place->file) : std::nullopt);
  json.Field("line", place ? std::optional(place->number) : std::nullopt);
}

void WriteWork(const std::optional<analysis::Load>& load, JsonWriter& json) {
  json.Key("work").Object([&] {
    if (!load) return;
    json.Field("bytes", load->bytes());
    json.Field("flops", load->flops());
  });
}

void WriteFinding(const Diagnosis& diagnosis, const analysis::Finding& finding, JsonWriter& json) {
  json.Field("id", finding.cause->id);
  json.Field("kernel", UnlessEmpty(finding.kernel));
  WritePlace(finding.place, json);
  json.Field("path", finding.place ? std::optional(diagnosis.PathOf(finding.place->file)) : std::nullopt);
  json.Field("speedup", finding.speedup);
  json.Field("bound", finding.bound);
  json.Field("text", FindingText(finding));
  json.Field("family", UnlessEmpty(finding.family));
  json.Key("cure");
  if (!finding.cure) return json.Null();
  json.Object([&] {
    json.Field("change", finding.cure->summary);
    json.Field("speedup", finding.cure->speedup);
    json.Field("patch", UnlessEmpty(finding.cure->patch));
    json.Field("assumes", UnlessEmpty(finding.cure->assumes));
    json.Field("host_change", UnlessEmpty(finding.cure->host_change));
    json.Field("gives_up_accuracy", finding.cure->gives_up_accuracy);
  });
}

void WriteLine(const analysis::LineCounts& line, JsonWriter& json) {
  const analysis::LineTraffic traffic = analysis::TrafficOf(line);
  WritePlace(line.line, json);
  json.Field("executions", line.executions);
  json.Field("active_share", line.active_share);
  json.Field("used_bytes", traffic.used_bytes);
  json.Field("fetched_bytes", traffic.fetched_bytes);
  json.Field("bank_passes", traffic.bank_passes);
  json.Field("collisions", traffic.collisions);
  json.Field("flops", line.arithmetic.flops());
  json.Field("integer_operations", line.arithmetic.integer);
}

void WriteLimit(const std::optional<analysis::Limit>& limit, JsonWriter& json) {
  json.Key("limit");
  if (!limit) return json.Null();
  json.Object([&] {
    json.Field("id", IdOf(*limit));
    json.Field("nearest", IdOf(limit->nearest));
    json.Field("share", limit->share);
    json.Field("most_gain", limit->MostGain());
  });
}

void WriteKernel(const Diagnosis& diagnosis, const analysis::KernelReport& kernel, JsonWriter& json) {
  const analysis::Shares shares =
      SharesOf(kernel.load.value_or(analysis::Load()), kernel.time.seconds, diagnosis.roofs);
  json.Field("name", kernel.time.kernel);
  json.Field("launches", kernel.time.launches);
  json.Field("seconds", kernel.time.seconds);
  WriteWork(kernel.load, json);
  json.Field("memory_share", shares.memory);
  json.Field("arithmetic_share", shares.arithmetic);
  WriteLimit(kernel.limit, json);
  json.Field("registers", kernel.resources.registers);
  json.Field("spilled_bytes", kernel.resources.spilled_bytes);
  json.Field("private_bytes", kernel.resources.private_bytes);
  json.Field("local_bytes", kernel.resources.local_bytes);
  json.Key("lines").Array([&] {
    const analysis::KernelCounts* counts = diagnosis.counts.Find(kernel.time.kernel);
    if (counts == nullptr) return;
    for (const analysis::LineCounts& line : counts->lines) json.Object([&] { WriteLine(line, json); });
  });
}

void WriteExperiment(const analysis::Trial& trial, JsonWriter& json) {
  const bool has_ratio = trial.gain && trial.gain->before_seconds > 0;
  json.Field("name", trial.experiment.name);
  json.Field("kernel", UnlessEmpty(trial.experiment.kernel));
  json.Field("cause", trial.cause == nullptr ? std::nullopt : std::optional(trial.cause->id));
  json.Field("change", trial.gain && trial.change ? std::optional(trial.change->summary) : std::nullopt);
  json.Field("keeps_result", trial.experiment.effect != analysis::Effect::kGivesBound);
  json.Field("seconds", trial.gain ? std::optional(trial.gain->after_seconds) : std::nullopt);
  json.Field("ratio", has_ratio ? std::optional(trial.gain->Ratio()) : std::nullopt);
  json.Field("faster", trial.verdict == analysis::Verdict::kFaster);
  json.Field("message", UnlessEmpty(trial.message));
}

void WriteExperiments(const Diagnosis& diagnosis, JsonWriter& json) {
  analysis::Trial as_written;
  as_written.experiment.name = "as_written";
  as_written.change.emplace().summary = "as written";
  if (diagnosis.error) as_written.message = diagnosis.error->message;
  if (!diagnosis.error) as_written.gain = analysis::Gain{.after_seconds = diagnosis.seconds};
  json.Object([&] { WriteExperiment(as_written, json); });
  for (const analysis::Trial& trial : diagnosis.trials) json.Object([&] { WriteExperiment(trial, json); });
}

void WriteDismissal(const analysis::Dismissal& dismissal, JsonWriter& json) {
  constexpr std::array<std::string_view, 4> kReasons{"no_sign", "no_gain", "untested", "not_settled"};
  json.Field("id", dismissal.cause->id);
  json.Field("reason", kReasons.at(static_cast<std::size_t>(dismissal.reason)));
}

void WriteOmission(const analysis::Omission& omission, JsonWriter& json) {
  json.Field("kernel", UnlessEmpty(omission.kernel));
  WritePlace(omission.line, json);
  json.Field("reason", omission.reason);
}

void WriteDiagnosis(const Diagnosis& diagnosis, JsonWriter& json) {
  const auto list = [&](std::string_view key, const auto& elements, const auto& write) {
    json.Key(key).Array([&] {
      for (const auto& element : elements) json.Object([&] { write(element, json); });
    });
  };
  json.Object([&] {
    json.Field("device", diagnosis.device.name);
    json.Field("verified", diagnosis.verified && !diagnosis.error);
    json.Field("seconds", diagnosis.error ? std::nullopt : std::optional(diagnosis.seconds));
    WriteWork(diagnosis.load, json);
    json.Key("ceilings").Object([&] {
      json.Field("bytes_per_second", diagnosis.roofs.memory);
      json.Field("f32_flops_per_second", diagnosis.roofs.f32);
      json.Field("f64_flops_per_second", diagnosis.roofs.f64);
    });
    list("findings", diagnosis.findings, std::bind_front(WriteFinding, std::cref(diagnosis)));
    list("not_found", diagnosis.dismissals, WriteDismissal);
    list("kernels", diagnosis.kernels, std::bind_front(WriteKernel, std::cref(diagnosis)));
    list("not_counted", diagnosis.counts.omissions, WriteOmission);
    json.Key("experiments").Array([&] { WriteExperiments(diagnosis, json); });
  });
}

void WriteDiagnosedKernel(const analysis::DiagnosedKernel& kernel, JsonWriter& json) {
  json.Field("name", kernel.captured.name);
  json.Field("share", kernel.share);
  json.Field("not_diagnosed", kernel.diagnosis ? std::nullopt : std::optional(WhyNotDiagnosed(kernel)));
  json.Key("diagnosis");
  if (!kernel.diagnosis) return json.Null();
  WriteDiagnosis(*kernel.diagnosis, json);
}

void WriteFindings(const analysis::ProgramDiagnosis& program, JsonWriter& json) {
  for (const analysis::DiagnosedKernel& kernel : program.kernels) {
    if (!kernel.diagnosis) continue;
    for (const analysis::Finding& finding : kernel.diagnosis->findings)
      json.Object([&] { WriteFinding(*kernel.diagnosis, finding, json); });
  }
}

}  // namespace

std::string DiagnosisJson(const Diagnosis& diagnosis) {
  JsonWriter json;
  WriteDiagnosis(diagnosis, json);
  return json.Text();
}

std::string DiagnosisJson(const analysis::ProgramDiagnosis& program) {
  JsonWriter json;
  json.Object([&] {
    json.Field("run_seconds", program.profile.wall_seconds);
    json.Field("kernels_seconds", analysis::KernelSeconds(program.profile));
    json.Key("findings").Array([&] { WriteFindings(program, json); });
    json.Key("outside_kernels").Array([&] {
      for (const profile::Bottleneck& finding : ProfileFindings(program)) {
        json.Object([&] {
          json.Field("id", IdOf(finding.kind));
          json.Field("seconds", finding.seconds);
        });
      }
    });
    json.Key("kernels").Array([&] {
      for (const analysis::DiagnosedKernel& kernel : program.kernels)
        json.Object([&] { WriteDiagnosedKernel(kernel, json); });
    });
  });
  return json.Text();
}

}  // namespace clgauge::output
