#pragma once

#include "source/frontend/unit.h"
#include "source/probes.h"

namespace clgauge::source {

// Of this operator or built-in alone, without its operands.
Arithmetic ArithmeticOf(const Unit& unit, const clang::Expr& expression);

}  // namespace clgauge::source
