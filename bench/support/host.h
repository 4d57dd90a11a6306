#pragma once

#include <string>

namespace clgauge {

// "AMD EPYC 7R13 Processor". Empty where the system does not say.
std::string HostCpuModel();

}  // namespace clgauge
