#pragma once

#include <optional>
#include <string>
#include <vector>

#include "description/inspector.h"
#include "description/resolve/unroll.h"
#include "model/step.h"

// What a launch passes to its kernel. Each function throws DescriptionError.
namespace clgauge {

// For each of the kernel's parameters, what `args` gives, or else the buffer, param or counter of its name.
std::vector<Value> ValuesFor(const Signature& kernel, const LaunchEntry& launch, const Pass& pass,
                             const Names& names);

// The buffer that a parameter takes. Nothing for a null pointer.
std::optional<std::string> BufferFor(const Parameter& parameter, const Value& value, const Pass& pass);

Argument ArgumentFor(const Parameter& parameter, const Value& value, const Pass& pass,
                     const Inspector& inspector, Evaluator& evaluator);

// One element of that type.
Scalar Pack(const Value& value, const ElementType& type, Evaluator& evaluator);

}  // namespace clgauge
