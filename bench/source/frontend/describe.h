#pragma once

#include "source/facts.h"
#include "source/frontend/unit.h"

namespace clgauge::source {

KernelFacts Describe(const Unit& unit, const clang::FunctionDecl& kernel);

}  // namespace clgauge::source
