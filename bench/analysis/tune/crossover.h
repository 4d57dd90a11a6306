#pragma once

#include <functional>

#include "contract/contract.h"
#include "runner/client.h"

namespace clgauge::analysis {

// Large tiles leave a device idle in a small launch. This times ever smaller parts of the kernel's launch,
// and adds the condition that leaves those where the tuned kernel loses to the original. Without time to go
// on, it leaves the original those that are far smaller than any that was timed.
void LeaveSmallLaunches(Worker& worker, const Workload& original, const std::function<bool()>& has_time,
                        contract::Contract& contract);

}  // namespace clgauge::analysis
