#pragma once

#include <map>
#include <string>
#include <vector>

#include "contract/contract.h"
#include "model/workload.h"
#include "profile/capture.h"
#include "source/client.h"

// From edited workloads to contracts, whose sources have the tuned kernels beside the originals.
namespace clgauge::analysis {

// What stacked experiments have made of a workload.
struct Version {
  const Workload* workload = nullptr;
  std::map<std::string, contract::Terms>
      terms;  // of each kernel's edits together; "" has those of the options
};

// Whether the terms hold for one value alone of an argument or of the global size.
bool FixesValue(const contract::Terms& terms);

// The same for what has varied in a program, which may also be the local size or the offset.
bool FixesWhatVaried(const contract::Terms& terms, const profile::Varied& varied);

// Throws Unsupported, with the reason, if no other kernel may stand in for this one.
void RequireReplaceable(source::FrontEnd& front_end, const Workload& workload, const std::string& kernel);

// One for each kernel that some version changes, with a tier for each such version, in their order. Throws
// Unsupported if one cannot stand beside its original.
std::vector<contract::Contract> ContractsOf(source::FrontEnd& front_end, const Device& device,
                                            const Workload& original, const std::vector<Version>& versions);

// Replaces a tier by one for each kind of launch that the workload has.
void ConfineToLaunches(const Workload& workload, std::size_t tier, contract::Contract& contract);

// Opens the source with its terms, once they are final.
void AddOpeningComment(contract::Contract& contract);

}  // namespace clgauge::analysis
