#pragma once

#include <string>

#include "source/frontend/unit.h"
#include "source/protocol.h"

namespace clgauge::source {

// See FrontEnd::Beside().
std::string Beside(const Unit& edited, const BesideRequest& request);

}  // namespace clgauge::source
