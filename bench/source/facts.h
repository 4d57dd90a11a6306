#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/element_type.h"
#include "model/step.h"
#include "support/serializable.h"

// What a program's source shows about its kernels. A kernel's facts cover the functions that it calls.
namespace clgauge::source {

// A line of the user's files. For code from a macro, it is the line that uses the macro.
struct Line {
  std::string file;  // as in Program::texts
  std::size_t number = 0;

  auto operator<=>(const Line&) const = default;
  CLGAUGE_SERIALIZABLE(file, number)
};

// Something that stands in the source, such as a literal or the name of a called function.
struct Mention {
  std::string text;
  Line line;

  auto operator<=>(const Mention&) const = default;
  CLGAUGE_SERIALIZABLE(text, line)
};

enum class Space { kGlobal, kConstant, kLocal, kPrivate, kImage };

struct NamedField {
  std::string name;  // "links[0].weight"; empty for a scalar or a vector
  Field field;
  CLGAUGE_SERIALIZABLE(name, field)
};

struct Parameter {
  enum class Kind { kValue, kPointer, kImage, kSampler };

  std::string name;
  Kind kind = Kind::kValue;
  Space space = Space::kPrivate;  // of what a pointer points to
  std::string declaration;        // "global const float* in"
  // Of a value, of what a pointer points to, or of a pixel as the kernel reads or writes it.
  std::string type;
  std::size_t element_bytes = 0;   // 0 for void
  std::vector<NamedField> fields;  // every number in an element, through nested structs and arrays
  bool is_read = false;            // these two hold wherever the source cannot rule it out
  bool is_written = false;
  bool is_written_first = false;         // each read follows a write of the same element
  bool is_indexed_by_global_id = false;  // every access is to the element get_global_id(0)
  CLGAUGE_SERIALIZABLE(name, kind, space, declaration, type, element_bytes, fields, is_read, is_written,
                       is_written_first, is_indexed_by_global_id)
};

struct KernelFacts {
  std::string name;
  Line line;
  std::vector<Parameter> parameters;
  std::vector<Mention> double_literals;
  Extent required_local;       // of three dimensions, or empty
  std::size_t dimensions = 1;  // of the launch, as far as it asks about them
  // The first sign that the result depends on the local size, such as "barrier" or "local memory".
  std::optional<Mention> group_dependence;
  // The parameter n of a guard such as `if (i < n)` or `if (i >= n) return`, where i is get_global_id(0).
  std::optional<std::string> bound;
  // The first variable of program scope that it uses and that is not constant. No argument shows that state.
  std::optional<Mention> global_variable;
  CLGAUGE_SERIALIZABLE(name, line, parameters, double_literals, required_local, dimensions, group_dependence,
                       bound, global_variable)
};

}  // namespace clgauge::source
