#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "description/data_file.h"
#include "description/description.h"
#include "description/evaluator.h"
#include "description/inspector.h"
#include "description/schedule.h"

namespace clgauge {

// A [[check]] with its sizes and tolerances evaluated.
struct PlannedCheck {
  CheckEntry entry;
  std::string buffer;  // which the entry's name stands for at the end
  Field field;
  std::size_t count = 0;  // of the expected numbers
  double relative_tolerance = 0;
  double absolute_tolerance = 0;
  std::optional<DataFile> file;
  Schedule reference;
};

// A description at one point, with all evaluated that can be without filling a buffer.
struct Plan {
  Names names;
  Inspector inspector;
  Schedule schedule;
  std::vector<Buffer> buffers;
  std::map<std::string, ElementType> types;  // of the buffers
  std::vector<PlannedCheck> checks;
  Work work;

  const Buffer& BufferNamed(const std::string& name) const;

  // The params, and the filled buffers that `inputs` holds. Without `inputs` they are empty.
  Names NamesWithBuffers(const Arrays* inputs) const;

  // The text of each kernel that has a timed launch.
  std::map<std::string, KernelText> TimedKernels() const;

  // The launches as they are described.
  Method AsWritten() const;
};

// Builds the program. Throws UsageError.
Plan MakePlan(const Description& description, const Point& at, DeviceContext& context);

}  // namespace clgauge
