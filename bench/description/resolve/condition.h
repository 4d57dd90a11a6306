#pragma once

#include <string>

#include "description/description.h"
#include "model/step.h"

namespace clgauge {

// The parts of a `while`, such as "state.error(0) > 1e-3".
struct Condition {
  Setting buffer;
  std::string field;
  Setting index;
  RepeatWhile::Relation relation = RepeatWhile::Relation::kUnequal;
  Setting limit;
};

// Throws DescriptionError.
Condition ParseCondition(const Setting& text);

}  // namespace clgauge
