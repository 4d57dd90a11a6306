#pragma once

#include <string>

#include "source/frontend/editor.h"
#include "source/instrument/objects.h"
#include "source/instrument/sites.h"
#include "source/probes.h"

namespace clgauge::source {

// What the instrumenting of a kernel's functions shares.
struct Instrumenting {
  const Unit& unit;
  const clang::FunctionDecl& kernel;
  Editor& editor;
  Objects& objects;
  Sites& sites;
  Instrumented& result;
};

// Splits a function's body into blocks, makes each count itself, and hands its accesses to the sites. Returns
// the statement that must open the body.
std::string InstrumentBody(const Instrumenting& shared, const clang::FunctionDecl& function);

}  // namespace clgauge::source
