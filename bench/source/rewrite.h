#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "contract/terms.h"
#include "model/program.h"
#include "model/step.h"
#include "source/facts.h"
#include "support/channel.h"
#include "support/serializable.h"

namespace clgauge::source {

// Replaces a range of bytes in one of a program's texts.
struct Edit {
  std::string file;
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;
  CLGAUGE_SERIALIZABLE(file, offset, length, text)
};

// The edits are in the order of their offsets, and do not overlap.
Program Edited(Program program, const std::vector<Edit>& edits);

struct RewriteRequest {
  std::string name;  // of a struct in schedules.h or ablations.h
  std::string kernel;
  std::string parameters;  // that struct, encoded
  // The kernel's, as hints. Buffers that overlap have one name here, and no size.
  std::vector<Launch> launches;
  std::map<std::string, std::size_t> buffer_bytes;
  CLGAUGE_SERIALIZABLE(name, kernel, parameters, launches, buffer_bytes)
};

template <typename Parameters>
RewriteRequest RequestOf(const std::string& kernel, const Parameters& parameters) {
  RewriteRequest request{.name = Parameters::kName, .kernel = kernel};
  if constexpr (!std::is_empty_v<Parameters>) request.parameters = Encode(parameters);
  return request;
}

template <typename Parameters>
Parameters ParametersIn(const RewriteRequest& request) {
  if constexpr (std::is_empty_v<Parameters>) {
    return {};
  } else {
    return Decode<Parameters>(request.parameters);
  }
}

// What an ablation needs beyond the end of a buffer.
struct Room {
  std::size_t parameter = 0;
  std::size_t bytes = 0;
  CLGAUGE_SERIALIZABLE(parameter, bytes)
};

// What a rewrite has done to a kernel.
struct Change {
  std::string summary;       // as "swap dimensions 0 and 1"
  std::optional<Line> line;  // where the time was lost
  contract::Terms terms;     // under which any launch keeps its result
  CLGAUGE_SERIALIZABLE(summary, line, terms)
};

struct Rewritten {
  Change change;
  std::vector<Edit> edits;
  std::optional<Room> room;
  CLGAUGE_SERIALIZABLE(change, edits, room)
};

}  // namespace clgauge::source
