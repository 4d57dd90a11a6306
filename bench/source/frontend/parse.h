#pragma once

#include <functional>

#include "source/frontend/unit.h"

namespace clgauge::source {

// Parses a program with the device's extensions, and calls `use` while the tree lives. Declines with Clang's
// first error.
void Parse(const Program& program, const Device& device, const std::function<void(const Unit&)>& use);

}  // namespace clgauge::source
