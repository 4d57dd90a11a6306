#pragma once

#include "source/frontend/registry.h"

namespace clgauge::source {

// Lifts the kernel into a loop nest, applies the request's schedule, and prints the nest in the kernel's
// place. Declines what the nest cannot hold, such as goto, assembly and printf.
void ApplySchedule(Rewriting& rewriting);

}  // namespace clgauge::source
