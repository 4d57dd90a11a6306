#pragma once

#include <string>
#include <vector>

#include "profile/loading.h"
#include "profile/substitution.h"

namespace clgauge {

// Why launches went to the original, the most frequent first: "for 3 launches, its options differ". Empty if
// none did.
std::string RefusalsInWords(const profile::KernelUsage& usage);

// One line, for a run in which no launch could use a tuned kernel.
std::string WhyNoneWasTuned(const std::vector<profile::KernelUsage>& kernels,
                            const profile::Loading& loading);

// For --check: how many launches could run tuned, why the others could not, and any difference.
std::string CheckReport(const std::vector<profile::KernelUsage>& kernels);

}  // namespace clgauge
