#include "analysis/causes/signs.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "analysis/experiments/rewrites.h"
#include "source/ablations.h"
#include "support/joined.h"

namespace clgauge::analysis {

const KernelCounts& CountsOf(const Subject& subject) {
  static const KernelCounts none;
  const KernelCounts* counts = subject.counts == nullptr ? nullptr : subject.counts->Find(subject.kernel);
  return counts == nullptr ? none : *counts;
}

std::vector<const AccessCounts*> Heaviest(
    const Subject& subject, const std::function<double(const AccessCounts&, const Pattern&)>& weigh) {
  const auto weight = [&](const AccessCounts* access) {
    return access->pattern ? weigh(*access, *access->pattern) : 0;
  };
  std::vector<const AccessCounts*> accesses;
  for (const LineCounts& line : CountsOf(subject).lines) {
    for (const AccessCounts& access : line.accesses) {
      if (weight(&access) > 0) accesses.push_back(&access);
    }
  }
  std::ranges::stable_sort(accesses, std::greater(), weight);
  return accesses;
}

const LineCounts* HeaviestLine(const Subject& subject,
                               const std::function<double(const LineCounts&)>& weigh) {
  const std::vector<LineCounts>& lines = CountsOf(subject).lines;
  const auto heaviest = std::ranges::max_element(lines, {}, weigh);
  return heaviest != lines.end() && weigh(*heaviest) > 0 ? &*heaviest : nullptr;
}

double StepsOf(const LineCounts& line) {
  double steps = line.executions + line.arithmetic.flops() + line.arithmetic.integer;
  for (const AccessCounts& access : line.accesses) steps += access.executions;
  return steps;
}

LineTraffic TrafficOf(const LineCounts& line) {
  LineTraffic traffic;
  for (const auto& [site, executions, pattern] : line.accesses) {
    if (!pattern) continue;
    if (site.space == source::Space::kGlobal || site.space == source::Space::kConstant) {
      traffic.used_bytes += executions / pattern->lanes * pattern->used_bytes;
      traffic.fetched_bytes += executions / pattern->lanes * pattern->fetched_bytes;
    }
    if (site.space == source::Space::kLocal)
      traffic.bank_passes = std::max(traffic.bank_passes.value_or(1), pattern->bank_passes);
    if (site.use == source::Use::kAtomic)
      traffic.collisions = std::max(traffic.collisions.value_or(1), pattern->collisions);
  }
  return traffic;
}

double PassesOf(const Subject& subject) {
  const LineCounts* busiest = HeaviestLine(subject, &LineCounts::executions);
  return busiest == nullptr ? 0 : busiest->executions / CountsOf(subject).work_items;
}

std::vector<const AccessCounts*> Accumulators(const Subject& subject) {
  return Heaviest(subject, [](const AccessCounts& access, const Pattern& pattern) {
    const bool writes = access.site.use == source::Use::kWrite || access.site.use == source::Use::kUpdate;
    return writes && access.site.space == source::Space::kGlobal && pattern.loop_stride == 0
               ? access.executions
               : 0;
  });
}

std::optional<source::Line> BusiestLine(const Subject& subject) {
  const LineCounts* busiest = HeaviestLine(subject, StepsOf);
  return busiest == nullptr ? std::nullopt : std::optional(busiest->line);
}

source::ChosenSites SitesOf(const Subject& subject, const std::vector<const AccessCounts*>& accesses) {
  source::ChosenSites sites;
  for (const AccessCounts* access : accesses) {
    sites[{access->site.text, access->site.line}] =
        static_cast<std::size_t>(std::ceil(access->executions / CountsOf(subject).work_items));
  }
  return sites;
}

source::BufferBytes BufferBytesOf(const Subject& subject) {
  const source::KernelFacts facts = FactsOf(subject.source, subject.workload, subject.kernel);
  source::BufferBytes bytes;
  for (std::size_t index = 0; index < facts.parameters.size(); ++index) {
    std::size_t least = std::numeric_limits<std::size_t>::max();
    for (const Launch* launch : LaunchesOf(subject.workload, subject.kernel))
      least = std::min(least, BytesOf(subject.workload, launch->arguments.at(index)));
    bytes[facts.parameters[index].name] = least;
  }
  return bytes;
}

double BarriersOn(const LineCounts& line) {
  double barriers = 0;
  for (const auto& [name, calls] : line.built_ins) barriers += name.ends_with("barrier") ? calls : 0;
  return barriers;
}

double BarriersOf(const Subject& subject) {
  double barriers = 0;
  for (const LineCounts& line : CountsOf(subject).lines)
    barriers += BarriersOn(line) / CountsOf(subject).work_items;
  return barriers;
}

Experiments CuresOfGroups(const Subject& subject) {
  return Joined({ReduceInGroups(subject), RunWholeGroups(subject), WorkInTiles(subject)});
}

}  // namespace clgauge::analysis
