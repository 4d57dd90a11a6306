#include <algorithm>
#include <optional>
#include <string>
#include <variant>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "support/units.h"

namespace clgauge::analysis::causes::unfused {
namespace {

// A buffer that one launch writes only for the next one to read.
struct Handover {
  std::string buffer;
  const Launch* writer = nullptr;
  const Launch* reader = nullptr;
  double bytes = 0;
};

std::size_t IndexOf(const std::string& buffer, const Launch& launch) {
  const auto found = std::ranges::find_if(launch.arguments, [&](const Argument& argument) {
    const auto* name = std::get_if<std::string>(&argument);
    return name != nullptr && *name == buffer;
  });
  return static_cast<std::size_t>(found - launch.arguments.begin());
}

BufferTraffic TrafficOf(const Subject& subject, const std::string& kernel, const std::string& buffer) {
  const KernelCounts* counts = subject.counts->Find(kernel);
  return counts != nullptr && counts->buffers.contains(buffer) ? counts->buffers.at(buffer) : BufferTraffic();
}

bool IsWantedElsewhere(const Workload& workload, const Handover& handover) {
  const auto checks = [&](const WorkloadCheck& check) { return check.buffer.text == handover.buffer; };
  const auto uses = [&](const WorkloadStep& step) {
    if (const auto* download = std::get_if<Download>(&step)) return download->buffer == handover.buffer;
    if (const auto* copy = std::get_if<CopyBuffer>(&step)) return copy->from == handover.buffer;
    const auto* launch = std::get_if<Launch>(&step);
    return launch != nullptr && launch->kernel != handover.writer->kernel &&
           launch->kernel != handover.reader->kernel &&
           IndexOf(handover.buffer, *launch) < launch->arguments.size();
  };
  return std::ranges::any_of(workload.problem.checks, checks) ||
         std::ranges::any_of(workload.procedure.steps, uses);
}

// The largest, where the subject writes and a launch of the same size reads.
std::optional<Handover> HandoverOf(const Subject& subject) {
  const std::vector<const Launch*> launches = LaunchesOf(subject.workload);
  const auto writer = std::ranges::find(launches, subject.kernel, &Launch::kernel);
  if (launches.end() - writer < 2) return std::nullopt;
  const Launch& reader = *writer[1];
  if (reader.kernel == subject.kernel || Volume(reader.global) != Volume((*writer)->global))
    return std::nullopt;
  std::optional<Handover> largest;
  for (const auto& [buffer, written] : CountsOf(subject).buffers) {
    const BufferTraffic read = TrafficOf(subject, reader.kernel, buffer);
    const Handover handover{buffer, *writer, &reader, written.written_bytes};
    if (written.read_bytes > 0 || read.written_bytes > 0 || read.read_bytes == 0 ||
        handover.bytes <= (largest ? largest->bytes : 0) || IsWantedElsewhere(subject.workload, handover))
      continue;
    largest = handover;
  }
  return largest;
}

Changed WithoutHandover(source::FrontEnd& front_end, const Handover& handover, const Workload& workload) {
  const auto name_in = [&](const Launch& launch) {
    const std::vector<source::Parameter> parameters = FactsOf(front_end, workload, launch.kernel).parameters;
    const std::size_t index = IndexOf(handover.buffer, launch);
    if (index >= parameters.size())
      throw Unsupported("{} gets only a part of {}", launch.kernel, handover.buffer);
    return parameters[index].name;
  };
  const Ablated unwritten =
      Ablate(front_end, workload,
             source::RequestOf(handover.writer->kernel, source::WithoutStores{name_in(*handover.writer)}));
  const Ablated unread =
      Ablate(front_end, unwritten.workload,
             source::RequestOf(handover.reader->kernel, source::WithoutLoads{name_in(*handover.reader)}));
  return {{fmt::format("{} neither written nor read", handover.buffer), unwritten.place}, unread.workload};
}

Experiments Propose(const Subject& subject) {
  const std::optional<Handover> handover = HandoverOf(subject);
  if (!handover) return {};
  return {{.name = "without_handover",
           .kernel = subject.kernel,
           .effect = Effect::kGivesBound,
           .apply = [&front_end = subject.source, found = *handover](const Workload& workload) {
             return WithoutHandover(front_end, found, workload);
           }}};
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  const Handover handover = HandoverOf(subject).value();
  finding.seen = fmt::format("{} writes {} to {}, and only {} reads them.", subject.kernel,
                             FormatBytes(handover.bytes), handover.buffer, handover.reader->kernel);
  finding.advice = "Do both steps in one kernel, and keep the value in a variable.";
  finding.example = "float between = first_step(in[i]);\nout[i] = second_step(between);";
}

}  // namespace

Cause Describe() {
  return {.id = "unfused",
          .title = "A buffer between two kernels",
          .symptom = "one kernel writes a buffer only for the next to read it",
          .cure = "Do both steps in one kernel.",
          .family = "fusion",
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::unfused
