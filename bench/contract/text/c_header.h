#pragma once

#include <string>

#include "contract/contract.h"

namespace clgauge::contract {

// A header for C99 and C++ that needs only OpenCL. It builds the contract's source, and enqueues the right
// kernel for each launch. Its names start with `stem`.
std::string CHeader(const Contract& contract, const std::string& stem);

}  // namespace clgauge::contract
