#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/experiments/experiment.h"
#include "counts/counts.h"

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

// Whether it runs on a CPU and has a long loop, which keeps most drivers from putting work-items into
// vectors.
bool LoopsOnCpu(const Subject& subject);

// The writes to global memory that a loop makes to one element again and again, the most frequent first.
std::vector<const AccessCounts*> Accumulators(const Subject& subject);

// The line that makes most steps, if the kernel has counts.
std::optional<source::Line> BusiestLine(const Subject& subject);

// The parameters by which an ablation chooses these accesses, each with how often a work-item makes it.
std::map<std::string, std::string> Choosing(const Subject& subject,
                                            const std::vector<const AccessCounts*>& accesses);

// Adds "bytes of NAME" for each of the kernel's parameters: the least size of its buffer in any launch.
std::map<std::string, std::string> WithBufferSizes(const Subject& subject,
                                                   std::map<std::string, std::string> parameters);

double BarriersOn(const LineCounts& line);  // of all work-items
double BarriersOf(const Subject& subject);  // of one

// The schedules that change how a group works together.
Experiments CuresOfGroups(const Subject& subject);

}  // namespace clgauge::analysis
