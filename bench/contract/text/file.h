#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "contract/contract.h"

// The contracts in a folder that `tune` has written. docs/contracts.md gives the format.
namespace clgauge::contract {

inline constexpr const char* kContractsFile = "contracts.json";
inline constexpr int kContractsFormat = 1;

// Of each one's source and header, as "blur_tuned". Kernels of several programs may share a name.
std::vector<std::string> FileStems(const std::vector<Contract>& contracts);

// The contracts' file and each one's source, by their names.
std::map<std::string, std::string> StoredFiles(const std::vector<Contract>& contracts);

// Both throw UsageError, which names the cause, if a file is missing, damaged or of a later format.
std::vector<Contract> ReadContracts(const std::filesystem::path& folder);
std::vector<Contract> ParseContracts(std::string_view json,
                                     const std::function<std::string(const std::string& name)>& read_source);

}  // namespace clgauge::contract
