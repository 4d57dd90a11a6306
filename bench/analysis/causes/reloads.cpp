#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include <fmt/format.h>

#include "analysis/causes/all.h"
#include "analysis/causes/signs.h"
#include "analysis/experiments/ablate.h"
#include "analysis/experiments/rewrites.h"
#include "support/joined.h"
#include "support/units.h"

namespace clgauge::analysis::causes::reloads {
namespace {

constexpr double kManyLoads = 4;  // of each byte, and by each work-item

bool IsLoad(const AccessCounts& access) {
  return access.site.use == source::Use::kRead && access.site.space == source::Space::kGlobal;
}

// How often the kernel loads each byte that it reads, on average.
double LoadsOfEachByte(const Subject& subject) {
  double loaded = 0;
  double distinct = 0;
  for (const LineCounts& line : CountsOf(subject).lines) {
    for (const AccessCounts& access : line.accesses)
      loaded += IsLoad(access) ? access.executions * static_cast<double>(access.site.bytes) : 0;
  }
  for (const auto& [name, traffic] : CountsOf(subject).buffers) distinct += traffic.read_bytes;
  return distinct > 0 ? loaded / distinct : 0;
}

// The loads from buffers that a work-item goes to often, where a neighbour has the same address or the next.
std::vector<const AccessCounts*> Shared(const Subject& subject) {
  std::vector<const AccessCounts*> loads =
      Heaviest(subject, [](const AccessCounts& access, const Pattern& pattern) {
        const auto is_near = [&](std::optional<std::int64_t> stride) {
          return stride && std::abs(*stride) <= static_cast<std::int64_t>(access.site.bytes);
        };
        return IsLoad(access) && std::ranges::any_of(pattern.strides, is_near) ? access.executions : 0;
      });
  std::map<std::string, double> of_buffers;
  for (const AccessCounts* load : loads) of_buffers[load->site.name] += load->executions;
  std::erase_if(loads, [&](const AccessCounts* load) {
    return of_buffers[load->site.name] < kManyLoads * CountsOf(subject).work_items;
  });
  return loads;
}

Experiments Propose(const Subject& subject) {
  const std::vector<const AccessCounts*> shared = Shared(subject);
  if (shared.empty() || LoadsOfEachByte(subject) < kManyLoads) return {};
  const Experiment ablation =
      Ablation(subject, source::LoadOnce{SitesOf(subject, shared), BufferBytesOf(subject)},
               "one load from each buffer for each work-item");
  // On a CPU the same cures gain by their vectors, and prove not_vectorised.
  return Joined({WorkInTiles(subject),
                 subject.device.is_cpu() ? Experiments() : CoarsenWorkItems(subject),
                 {ablation}});
}

void Explain(const Subject& subject, const Trial& /*proof*/, Finding& finding) {
  finding.seen = "Neighbouring work-items load the same data, each for itself.";
  finding.advice =
      "Let each work-item compute a small block of results from values that it loads once; or let the group "
      "load a "
      "tile into local memory.";
  finding.example =
      "tile[ly][lx] = in[y * width + x];\nbarrier(CLK_LOCAL_MEM_FENCE);\nfor (int k = 0; k < TILE; ++k) sum "
      "+= "
      "tile[ly][k] * ...;";
  const std::vector<const AccessCounts*> shared = Shared(subject);
  if (shared.empty()) return;
  finding.place = shared.front()->site.line;
  finding.seen += fmt::format(" Each byte is loaded {} times, most often at {}.",
                              FormatNumber(LoadsOfEachByte(subject)), shared.front()->site.text);
}

}  // namespace

Cause Describe() {
  return {.id = "reloads",
          .title = "The same data, loaded again and again",
          .symptom = "neighbouring work-items load the same data again",
          .cure =
              "Compute a block of results in each work-item, or load a tile into local memory once for the "
              "group.",
          .family = "matmul",
          .proofs = Propose,
          .explain = Explain};
}

}  // namespace clgauge::analysis::causes::reloads
