#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/experiments/experiment.h"
#include "counts/counts.h"
#include "source/ablations.h"

// What the causes ask of a kernel's counts, to find the signs that make an experiment worth its time.
namespace clgauge::analysis {

// Empty where the kernel could not be instrumented.
const KernelCounts& CountsOf(const Subject& subject);

// The accesses to which `weigh` gives more than 0, the heaviest first. All have a pattern.
std::vector<const AccessCounts*> Heaviest(
    const Subject& subject, const std::function<double(const AccessCounts&, const Pattern&)>& weigh);

// The line to which `weigh` gives most. Null if it gives none more than 0.
const LineCounts* HeaviestLine(const Subject& subject, const std::function<double(const LineCounts&)>& weigh);

// Executions, operations and accesses, each counted as one: a rough guide to where the time goes.
double StepsOf(const LineCounts& line);

// A line's accesses, taken together.
struct LineTraffic {
  double used_bytes = 0;  // of global and constant memory
  double fetched_bytes = 0;
  std::optional<double> bank_passes;  // of its worst access to local memory
  std::optional<double> collisions;   // of its worst atomic
};
LineTraffic TrafficOf(const LineCounts& line);

// How often a work-item runs the line that runs most.
double PassesOf(const Subject& subject);

// The writes to global memory that a loop makes to one element again and again, the most frequent first.
std::vector<const AccessCounts*> Accumulators(const Subject& subject);

// The line that makes most steps, if the kernel has counts.
std::optional<source::Line> BusiestLine(const Subject& subject);

source::ChosenSites SitesOf(const Subject& subject, const std::vector<const AccessCounts*>& accesses);
source::BufferBytes BufferBytesOf(const Subject& subject);

double BarriersOn(const LineCounts& line);  // of all work-items
double BarriersOf(const Subject& subject);  // of one

// The schedules that change how a group works together.
Experiments CuresOfGroups(const Subject& subject);

}  // namespace clgauge::analysis
