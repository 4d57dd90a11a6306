#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "contract/terms.h"
#include "model/program.h"
#include "model/step.h"
#include "source/facts.h"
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
  std::string name;  // as one of the files in schedules/, edits/ and ablations/ registers it
  std::string kernel;
  std::map<std::string, std::string> parameters;  // of an ablation
  std::string schedule;                           // those of a schedule: its struct in schedules.h, encoded
  // The kernel's, as hints. Buffers that overlap have one name here, and no size.
  std::vector<Launch> launches;
  std::map<std::string, std::size_t> buffer_bytes;
  CLGAUGE_SERIALIZABLE(name, kernel, parameters, schedule, launches, buffer_bytes)
};

struct Rewritten {
  std::vector<Edit> edits;
  std::optional<Line> line;                   // where the time was lost
  contract::Terms terms;                      // under which any launch keeps its result
  std::map<std::string, std::string> values;  // whatever else the caller needs to know
  std::string summary;                        // as "swap dimensions 0 and 1"
  CLGAUGE_SERIALIZABLE(edits, line, terms, values, summary)
};

}  // namespace clgauge::source
