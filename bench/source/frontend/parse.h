#pragma once

#include <functional>
#include <string>

#include "source/frontend/unit.h"

namespace clgauge::source {

// Parses a program with the device's extensions, and calls `use` while the tree lives. Declines with Clang's
// first error.
void Parse(const Program& program, const Device& device, const std::function<void(const Unit&)>& use);

// Build options, without their -D and -U.
std::string WithoutMacros(const std::string& options);

}  // namespace clgauge::source
