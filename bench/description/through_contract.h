#pragma once

#include <vector>

#include "contract/contract.h"
#include "model/device.h"
#include "model/workload.h"

// A workload's launches as a contract sees them, and as it changes them.
namespace clgauge {

// The launch must outlive it.
class DescribedCall {
 public:
  DescribedCall(const Launch& launch, const std::vector<WorkloadBuffer>& buffers);

  contract::Call get() const { return {range_, arguments_}; }

 private:
  contract::NdRange range_;
  std::vector<contract::CallArgument> arguments_;
};

// Gives a launch the range and the arguments that the rule has computed for it.
void Redirect(const contract::LaunchRule& rule, const contract::Dispatch& dispatch, Launch& launch);

contract::Identity IdentityOf(const Program& program, const Device& device);

// A contract's source, as a program.
Program TunedProgram(const contract::Contract& contract);

// Sends each launch whose contract holds to its tuned kernel. Returns how many those are.
std::size_t ApplyContracts(const std::vector<contract::Contract>& contracts, const Device& device,
                           Workload& workload);

}  // namespace clgauge
