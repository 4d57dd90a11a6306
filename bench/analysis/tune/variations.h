#pragma once

#include <set>
#include <string>
#include <vector>

#include "contract/contract.h"
#include "description/description.h"
#include "model/workload.h"

// Launches that the search has not seen, to try a winner on. Each is a guess, and may be one that the
// original cannot take either.
namespace clgauge::analysis {

enum class Varied { kSizes, kArguments, kOffsets, kGroups, kOverlaps, kData };

struct Variation {
  Workload workload;  // it has no checks, and its last step is the launch
  std::set<Varied> varied;
};

// Descriptions with other values for the params that look like sizes: odd ones, multiples, and tiny ones.
// Each list has alternatives, of which the first that resolves will do.
std::vector<std::vector<Description>> Resized(const Description& description, const Point& at);

// Up to the kernel's first launch.
Workload UpToLaunch(Workload workload, const std::string& kernel);

// The most telling first. `resized` are workloads of the same description with other params.
std::vector<Variation> VariationsOf(const Workload& tuned, const std::vector<Workload>& resized,
                                    const contract::Contract& contract);

}  // namespace clgauge::analysis
