#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/case.h"
#include "model/element_type.h"
#include "model/place.h"

// A user's programs, buffers, launches and checks at one point, as a plain value: a description resolves to
// one, an experiment turns one into another, and the worker measures whichever it is sent.
namespace clgauge {

// An expression of the index `i` for one field, or for one of its lanes.
struct FieldFill {
  Field field;
  Setting expression;
  CLGAUGE_SERIALIZABLE(field, expression)
};

// A .npy file, or raw bytes.
struct FileContents {
  std::filesystem::path path;
  Place place;
  CLGAUGE_SERIALIZABLE(path, place)
};

using Poisoned = std::monostate;

struct WorkloadBuffer {
  std::string name;
  Role role = Role::kInput;
  ElementType type;
  std::size_t count = 0;
  std::optional<ImageShape> image;
  std::optional<BufferView> view;
  std::variant<Poisoned, std::vector<FieldFill>, FileContents> contents;  // an empty list gives zeros

  std::size_t bytes() const { return type.bytes * count; }
  bool is_filled() const { return role == Role::kInput || role == Role::kInOut; }
  const std::string& whole() const { return view ? view->parent : name; }  // the buffer that owns its memory
  CLGAUGE_SERIALIZABLE(name, role, type, count, image, view, contents)
};

// Null if there is none.
inline const WorkloadBuffer* FindBuffer(const std::vector<WorkloadBuffer>& buffers, const std::string& name) {
  const auto found = std::ranges::find(buffers, name, &WorkloadBuffer::name);
  return found == buffers.end() ? nullptr : &*found;
}

// A shared library, compiled from the user's C++.
struct HostLibrary {
  std::string binary;
  std::vector<std::filesystem::path> sources;
  CLGAUGE_SERIALIZABLE(binary, sources)
};

// Calls a function of the procedure's library, with an array of its arguments' addresses.
struct HostCall {
  std::string function;
  std::vector<Argument> arguments;
  bool timed = true;
  CLGAUGE_SERIALIZABLE(function, arguments, timed)
};

using WorkloadStep = std::variant<Launch, FillBuffer, CopyBuffer, Upload, Download, RepeatWhile, HostCall>;

// One way to the result. Loops of a fixed length are unrolled.
struct Procedure {
  Program program;
  std::map<std::string, Program> other_programs;
  std::vector<WorkloadStep> steps;
  std::map<std::string, std::string> final_names;  // the buffer that each name stands for after all swaps
  std::set<std::string> written;  // the buffers that it may write, even where their role is kInput
  // Of the kernels as they are described, by program and kernel.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> parameter_names;
  HostLibrary host_library;

  std::string FinalName(const std::string& name) const {
    return final_names.contains(name) ? final_names.at(name) : name;
  }
  CLGAUGE_SERIALIZABLE(program, other_programs, steps, final_names, written, parameter_names, host_library)
};

enum class Reduction { kNone, kSum, kMin, kMax };

struct WorkloadCheck {
  Setting buffer;
  std::string field_name;  // of a struct; without one, all of its members are checked
  Field field;
  std::variant<Setting, FileContents, Procedure> wanted;  // an expression, a file or a reference
  Reduction reduction = Reduction::kNone;
  std::size_t count = 0;  // of the wanted numbers; of whole structs, if all members are checked
  double relative_tolerance = 0;
  double absolute_tolerance = 0;
  CLGAUGE_SERIALIZABLE(buffer, field_name, field, wanted, reduction, count, relative_tolerance,
                       absolute_tolerance)
};

// The inputs and the wanted result. The worker keeps them for as long as it is sent equal problems.
struct WorkloadProblem {
  std::map<std::string, double> params;  // for the expressions
  std::uint64_t seed = 0;                // of rand()
  std::vector<WorkloadBuffer> buffers;
  std::vector<WorkloadCheck> checks;
  // Without checks, the result must be the one that this gives. It never counts as verified itself.
  std::optional<Procedure> original;
  Work work;
  CLGAUGE_SERIALIZABLE(params, seed, buffers, checks, original, work)
};

struct Workload {
  WorkloadProblem problem;
  Procedure procedure;
  std::vector<WorkloadBuffer> own_buffers;  // beside the problem's, such as counters
  bool keeps_result = true;                 // false: nothing is checked but that it stays within its buffers
  Scope scope = Scope::kSteps;
  Origin origin = Origin::kSource;
  std::size_t batch = 1;  // as in Method

  std::vector<WorkloadBuffer> AllBuffers() const {
    std::vector<WorkloadBuffer> buffers = problem.buffers;
    buffers.insert(buffers.end(), own_buffers.begin(), own_buffers.end());
    return buffers;
  }
  CLGAUGE_SERIALIZABLE(problem, procedure, own_buffers, keeps_result, scope, origin, batch)
};

}  // namespace clgauge
