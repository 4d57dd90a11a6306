#pragma once

#include <map>
#include <string>
#include <vector>

#include "description/description.h"
#include "description/evaluator.h"
#include "description/inspector.h"

namespace clgauge {

// How launches take a buffer.
struct BufferUse {
  Parameter parameter;  // the first one that it is bound to
  bool may_be_written = false;
};

// A list of [[run]] entries with its loops unrolled and its arguments bound.
struct Schedule {
  std::vector<Launch> launches;
  std::map<std::string, BufferUse> uses;
  std::map<std::string, std::string> final_names;  // the buffer that each name stands for after all swaps
};

// Throws DescriptionError.
Schedule MakeSchedule(const std::vector<RunEntry>& runs, const Description& description, const Names& names,
                      const Inspector& inspector);

// Inspector::TypeOf(), which throws DescriptionError at that place.
ElementType TypeAt(const Place& place, const Inspector& inspector, const std::string& name,
                   const std::vector<std::string>& fields);

// The type's field of that name, which is empty for a scalar or a vector. Throws DescriptionError, also
// unless `settings` is 1, which stands for all lanes, or the number of lanes.
Field FieldAt(const Place& place, const ElementType& type, const std::string& name, std::size_t settings = 1);

}  // namespace clgauge
