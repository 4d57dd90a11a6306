#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/point.h"
#include "support/errors.h"

// A user's kernel description as it is written, with nothing evaluated. docs/own-kernels.md gives the keys.
namespace clgauge::custom {

// What `init` writes where only the user knows the value.
inline constexpr std::string_view kBlank = "?";

struct Place {
  std::string file;
  std::size_t line = 1;
  std::string key;  // as "buffers.in.count"; empty for the file as a whole
};

// "sum.toml:7: buffers.in.count: MESSAGE"
class Mistake : public UsageError {
 public:
  template <typename... Args>
  Mistake(const Place& place, fmt::format_string<Args...> message, Args&&... args)
      : UsageError("{}:{}: {}{}{}", place.file, place.line, place.key, place.key.empty() ? "" : ": ",
                   fmt::format(message, std::forward<Args>(args)...)) {}
};

// An expression, a name or a path. A number is held as its text, and a boolean as 0 or 1.
struct Setting {
  std::string text;
  Place place;
};
using Settings = std::vector<Setting>;

// An argument or a fill: a setting, a list of them for a vector, or a table of those for a struct.
struct Value {
  Place place;
  std::map<std::string, Settings> fields;  // all but a table have one, without a name

  std::vector<std::string> FieldNames() const;  // those of a table
};

struct Param {
  std::string name;
  Place place;
  std::vector<AxisValue> values;
  std::optional<Setting> formula;  // in place of values
  bool is_axis = false;
  bool is_floating = false;  // written with a decimal point, which it keeps in build options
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
};

enum class Reduction { kNone, kSum, kMin, kMax };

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
};

// Both throw UsageError. ParseDescription() opens no file: `file` is for messages and relative paths.
Description ReadDescription(const std::filesystem::path& file);
Description ParseDescription(std::string_view text, const std::filesystem::path& file);

}  // namespace clgauge::custom
