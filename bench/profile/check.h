#pragma once

#include <string>

#include "layer/format/use.h"

namespace clgauge::profile {

// Each is empty, or says where the first number lies that is off: "in launch 3, out[17] is 2, wanted 1 ±
// 0.0001".
struct Verdict {
  std::string difference;  // between the tuned kernel and the original
  std::string variation;   // between two runs of the original; no difference is then claimed in that argument
};

Verdict Judge(const layer::CheckRecord& record, const contract::Contract& contract);

}  // namespace clgauge::profile
