#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "model/element_type.h"
#include "model/workload.h"

namespace clgauge {

// Relative: about a hundred roundings of a float. Integers must be exact.
double DefaultTolerance(NumberType type);

// For a changed kernel against its original. Another order of the same operations may round differently, and
// nobody has said by how much.
double ToleranceOfRewrites(NumberType type);

// The type of the elements in a check's file: the buffer's, or just the field that is checked.
ElementType WantedType(const WorkloadCheck& check, const ElementType& buffer);

// Holds a result against the wanted numbers. Members throw WrongResult.
struct Comparison {
  std::string label;  // for messages: "out" or "particles.x"
  Numbers wanted;
  // If steps computed `wanted`: the same, from a run in which the buffers without a fill had the other
  // poison.
  std::optional<Numbers> repeated;
  std::size_t count = 0;
  double relative_tolerance = 0;
  double absolute_tolerance = 0;
  bool admits_unwritten = false;  // numbers, if they are the same on both sides

  // Refuses wanted numbers that poison went into. Returns how many were written.
  std::size_t RequireSound(Reduction reduction) const;

  void Require(const Numbers& got, Reduction reduction) const;
};

// A magnitude that the numbers commonly have. Neither a few huge ones nor many equal ones raise it.
double TypicalMagnitude(const Numbers& numbers);

}  // namespace clgauge
