#pragma once

#include <vector>

#include "model/family.h"

namespace clgauge {

// The worker's life: answers its parent's requests (protocol.h) until the parent goes, or until an error may
// have damaged this process.
void Serve(const std::vector<Family>& families);

}  // namespace clgauge
