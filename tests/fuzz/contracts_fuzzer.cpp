// A libFuzzer target: any bytes are either refused, or are contracts that can be stored again and applied.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "contract/text/file.h"
#include "support/errors.h"

namespace clgauge::contract {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const auto no_source = [](const std::string& /*name*/) { return std::string(); };
  const std::vector<Contract> contracts = ParseContracts(std::string(data, data + size), no_source);
  if (ParseContracts(StoredFiles(contracts).at(kContractsFile), no_source) != contracts) std::abort();
  for (const Contract& contract : contracts) {
    const std::vector<CallArgument> arguments(contract.parameters.size());
    Choose(contract, {{1, {64}}, arguments});
  }
  return 0;
} catch (const UsageError&) {
  return 0;
}

}  // namespace clgauge::contract
