#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <variant>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"
#include "support/units.h"

namespace clgauge::analysis::causes::uncoalesced {
namespace {

constexpr double kWasteful = 1.9;  // times the bytes that the same lanes would fetch side by side

// A CPU runs a work-item's loop to its end before it starts the next one, so there the step from one pass to
// the next decides. Elsewhere it is the step from one work-item to the next.
bool WalksAlone(const Subject& subject, const Pattern& pattern) {
  return subject.device.is_cpu() && pattern.loop_stride.value_or(0) != 0;
}

double WastedBytes(const Subject& subject, const AccessCounts& access, const Pattern& pattern) {
  if (access.site.space != source::Space::kGlobal || access.site.use == source::Use::kAtomic) return 0;
  const auto segment = static_cast<double>(subject.counts->segment_bytes);
  const auto bytes = static_cast<double>(access.site.bytes);
  if (WalksAlone(subject, pattern)) {
    const double fetched = std::min(segment, static_cast<double>(std::abs(*pattern.loop_stride)));
    return fetched >= kWasteful * bytes ? access.executions * (fetched - bytes) : 0;
  }
  const double needed = std::max(segment, pattern.lanes * bytes);
  if (pattern.fetched_bytes < kWasteful * needed) return 0;
  return access.executions / pattern.lanes * (pattern.fetched_bytes - needed);
}

std::vector<const AccessCounts*> Wasteful(const Subject& subject) {
  return Heaviest(subject, [&](const AccessCounts& access, const Pattern& pattern) {
    return WastedBytes(subject, access, pattern);
  });
}

// A group that shares a work-item's long sum reads its terms side by side.
Experiments Cures(const Subject& subject) {
  return Joined({SwapDimensions(subject), subject.device.is_cpu() ? Experiments() : ShareSums(subject)});
}

Experiments Propose(const Subject& subject) {
  const std::vector<const AccessCounts*> wasteful = Wasteful(subject);
  if (wasteful.empty()) return {};
  const source::Coalesce coalesce{.sites = SitesOf(subject, wasteful),
                                  .buffer_bytes = BufferBytesOf(subject),
                                  .is_in_runs = subject.device.is_cpu()};
  return Joined({Cures(subject), {Ablation(subject, coalesce, "consecutive addresses")}});
}

std::string Spacing(const Subject& subject, const Pattern& pattern) {
  const bool walks_alone = WalksAlone(subject, pattern);
  const std::optional<std::int64_t> stride = walks_alone ? pattern.loop_stride : pattern.strides[0];
  if (stride.value_or(0) == 0) return "the addresses are scattered";
  return fmt::format("{} are {} apart", walks_alone ? "the passes of the loop" : "neighbouring work-items",
                     FormatBytes(static_cast<double>(std::abs(*stride))));
}

void Advise(const Subject& subject, const AccessCounts& access, Finding& finding) {
  const Pattern& pattern = *access.pattern;
  const auto is_next = [&](std::optional<std::int64_t> stride) {
    return std::abs(stride.value_or(0)) == static_cast<std::int64_t>(access.site.bytes);
  };
  const bool is_field =
      access.site.text.find("].") != std::string::npos || access.site.text.find("->") != std::string::npos;
  if (is_field) {
    finding.family = "layout";
    finding.advice =
        "Keep each field in an array of its own, so that a fetch brings only the field that is wanted.";
    finding.example = "x[i] += speed[i];  // in place of particles[i].x += particles[i].speed";
  } else if (WalksAlone(subject, pattern)) {
    finding.advice =
        "Let the loop walk along memory: transpose the data, or give a work-item several neighbouring "
        "columns at once.";
    finding.example =
        "float16 sums = 0;\nfor (int row = 0; row < rows; ++row) sums += vload16(get_global_id(0), matrix + "
        "row * columns);";
  } else if (is_next(pattern.strides[1]) || is_next(pattern.strides[2])) {
    finding.family = finding.speedup ? "" : "transpose";
    finding.advice =
        "Let dimension 0 of the launch run along memory. If other accesses need the present order, turn a "
        "tile in local memory.";
    finding.example =
        "int column = get_global_id(0), row = get_global_id(1);\nout[row * width + column] = ...;";
  } else if (is_next(pattern.loop_stride)) {
    finding.advice =
        "Let work-items take elements in turns, in place of a run for each; or let a whole group share each "
        "run.";
    finding.example = "for (int i = get_global_id(0); i < n; i += get_global_size(0)) out[i] = f(in[i]);";
  } else {
    finding.advice =
        "Order the data or the work-items so that neighbouring work-items touch neighbouring addresses.";
  }
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  if (subject.counts == nullptr) {
    finding.seen = "Neighbouring work-items do not touch neighbouring addresses.";
    return;
  }
  const AccessCounts& worst = *Wasteful(subject).front();
  const double used = worst.executions * static_cast<double>(worst.site.bytes);
  finding.place = worst.site.line;
  finding.seen = fmt::format("At {}, {}, so only {} of the bytes fetched are used.", worst.site.text,
                             Spacing(subject, *worst.pattern),
                             FormatPercent(used / (used + WastedBytes(subject, worst, *worst.pattern))));
  Advise(subject, worst, finding);
}

}  // namespace

Cause Describe() {
  return {
      .id = "uncoalesced",
      .title = "Scattered accesses to global memory",
      .symptom = "its accesses to global memory are scattered",
      .cure = "Order the data or the work-items so that neighbouring accesses go to neighbouring addresses.",
      .family = "access",
      .cures = Cures,
      .proofs = Propose,
      .explain = Explain};
}

}  // namespace clgauge::analysis::causes::uncoalesced
