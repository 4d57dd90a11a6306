#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/point.h"
#include "model/workload.h"
#include "support/errors.h"
#include "support/serializable.h"

// A user's kernel description as it is written, with nothing evaluated. docs/own-kernels.md gives the keys.
namespace clgauge {

// What `init` writes where only the user knows the value.
inline constexpr std::string_view kBlank = "?";

// "sum.toml:7: buffers.in.count: MESSAGE"
class DescriptionError : public UsageError {
 public:
  template <typename... Args>
  DescriptionError(const Place& place, fmt::format_string<Args...> message, Args&&... args)
      : UsageError("{}:{}: {}{}{}", place.file, place.line, place.key, place.key.empty() ? "" : ": ",
                   fmt::format(message, std::forward<Args>(args)...)) {}
};

using Settings = std::vector<Setting>;

// An argument or a fill: a setting, a list of them for a vector, or a table of those for a struct.
struct Value {
  Place place;
  std::map<std::string, Settings> fields;  // all but a table have one, without a name

  std::vector<std::string> FieldNames() const;  // those of a table
  CLGAUGE_SERIALIZABLE(place, fields)
};

struct Param {
  std::string name;
  Place place;
  std::vector<AxisValue> values;
  std::optional<Setting> formula;  // in place of values
  bool is_axis = false;
  bool is_floating = false;  // written with a decimal point, which it keeps in build options
  CLGAUGE_SERIALIZABLE(name, place, values, formula, is_axis, is_floating)
};

struct BufferEntry {
  std::string name;
  Place place;
  std::optional<Setting> count;
  std::optional<Setting> width;  // with a height, for an image
  std::optional<Setting> height;
  bool normalized = false;  // an image whose integers read as fractions
  std::optional<Setting> type;
  std::optional<Value> fill;
  std::optional<Setting> file;
  CLGAUGE_SERIALIZABLE(name, place, count, width, height, normalized, type, fill, file)
};

// Runs its launch, or else the entries of its body, `repeat` times.
struct RunEntry {
  Place place;
  std::optional<Setting> kernel;
  Settings global;
  Settings local;
  std::map<std::string, Value> arguments;
  std::vector<RunEntry> body;
  bool timed = true;
  std::optional<Setting> repeat;
  std::optional<Setting> counter;
  std::vector<std::pair<Setting, Setting>> swaps;  // buffers that trade names after each pass
  CLGAUGE_SERIALIZABLE(place, kernel, global, local, arguments, body, timed, repeat, counter, swaps)
};

// Has one of `expect`, `file` and `reference`.
struct CheckEntry {
  Setting buffer;
  std::string field;  // of a struct
  std::optional<Setting> expect;
  std::optional<Setting> file;
  std::vector<RunEntry> reference;
  Reduction reduction = Reduction::kNone;
  std::optional<Setting> count;
  std::optional<Setting> relative_tolerance;
  std::optional<Setting> absolute_tolerance;
  CLGAUGE_SERIALIZABLE(buffer, field, expect, file, reference, reduction, count, relative_tolerance,
                       absolute_tolerance)
};

struct Description {
  std::string name;
  std::filesystem::path folder;  // which its paths are relative to
  Settings sources;
  Setting options;
  std::optional<Setting> bytes;
  std::optional<Setting> flops;
  std::vector<Param> params;  // in the order of the file, as are the rest
  std::vector<BufferEntry> buffers;
  std::vector<RunEntry> runs;
  std::vector<CheckEntry> checks;

  // Takes each "PARAM=V[,V...]", and makes that param an axis. Throws UsageError.
  void Set(const std::vector<std::string>& assignments);

  // Every combination of the axes' values. Throws UsageError if there are too many.
  Points AllPoints() const;
  CLGAUGE_SERIALIZABLE(name, folder, sources, options, bytes, flops, params, buffers, runs, checks)
};

// Both throw UsageError. ParseDescription() opens no file: `file` is for messages and relative paths.
Description ReadDescription(const std::filesystem::path& file);
Description ParseDescription(std::string_view text, const std::filesystem::path& file);

}  // namespace clgauge
