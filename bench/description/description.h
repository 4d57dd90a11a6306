#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "model/point.h"
#include "model/workload.h"
#include "support/errors.h"
#include "support/serializable.h"

// A user's kernel description as it is written, with nothing evaluated. docs/own-kernels.md gives the keys.
namespace clgauge {

// What `init` writes where only the user knows the value.
inline constexpr std::string_view kBlank = "?";

// As an argument: a null pointer; and the start of a value of any type, as its bytes in hexadecimal.
inline constexpr std::string_view kNullArgument = "NULL";
inline constexpr std::string_view kBytesPrefix = "bytes:";

// The name of the variant that a description's top level is.
inline constexpr std::string_view kFirstVariant = "opencl";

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
  const Setting* AsSingle() const;              // null for a list or a table
  bool IsZero() const;                          // a plain 0, which stands for any type, a struct too
  CLGAUGE_SERIALIZABLE(place, fields)
};

struct Param {
  std::string name;
  Place place;
  std::vector<AxisValue> values;
  std::map<std::string, std::string> texts;  // what each word among the values stands for
  std::optional<Setting> formula;            // in place of values
  bool is_axis = false;
  bool is_knob = false;      // of [tune]: it has its first value, unless a point gives another
  bool is_floating = false;  // written with a decimal point, which it keeps in build options

  // Makes these its values, each under a word that can stand in a row's name.
  void SetTexts(const std::vector<std::string>& any_texts);

  // A value of this param as it was written.
  std::string TextOf(const AxisValue& value) const;
  CLGAUGE_SERIALIZABLE(name, place, values, texts, formula, is_axis, is_knob, is_floating)
};

struct BufferEntry {
  std::string name;
  Place place;
  std::optional<Setting> count;
  std::optional<Setting> width;  // with a height, for an image
  std::optional<Setting> height;
  std::optional<Setting> depth;     // of a 3-D image
  std::optional<Setting> layers;    // of an array of images
  bool normalized = false;          // an image whose integers read as fractions
  std::optional<Setting> channels;  // their order in a pixel
  std::optional<Setting> type;
  std::optional<Value> fill;
  std::optional<Setting> file;
  std::optional<Setting> within;  // the buffer that this one is a part of
  std::optional<Setting> byte_offset;
  CLGAUGE_SERIALIZABLE(name, place, count, width, height, depth, layers, normalized, channels, type, fill,
                       file, within, byte_offset)
};

struct ProgramEntry {
  Settings sources;
  Setting options;
  CLGAUGE_SERIALIZABLE(sources, options)
};

struct LaunchEntry {
  Setting kernel;
  std::optional<Setting> program;
  Settings global;
  Settings local;
  Settings offset;
  std::map<std::string, Value> arguments;
  std::vector<Value> listed_arguments;  // all of them in order, in place of those by name
  CLGAUGE_SERIALIZABLE(kernel, program, global, local, offset, arguments, listed_arguments)
};

// Of a function of a host variant.
struct CallEntry {
  Setting function;
  Settings arguments;
  CLGAUGE_SERIALIZABLE(function, arguments)
};

struct FillEntry {
  Setting buffer;
  Value value;
  CLGAUGE_SERIALIZABLE(buffer, value)
};

struct CopyEntry {
  Setting from;
  Setting to;
  CLGAUGE_SERIALIZABLE(from, to)
};

struct TransferEntry {
  Setting buffer;
  bool uploads = true;
  CLGAUGE_SERIALIZABLE(buffer, uploads)
};

// Does its action, or else the entries of its body, `repeat` times or while its condition holds.
struct RunEntry {
  Place place;
  std::variant<std::monostate, LaunchEntry, CallEntry, FillEntry, CopyEntry, TransferEntry> action;
  std::vector<RunEntry> body;
  bool timed = true;
  std::optional<Setting> repeat;
  std::optional<Setting> condition;
  std::optional<Setting> counter;
  std::vector<std::pair<Setting, Setting>> swaps;  // buffers that trade names after each pass
  CLGAUGE_SERIALIZABLE(place, action, body, timed, repeat, condition, counter, swaps)
};

// The user's C++, whose functions take the place of the kernels.
struct HostEntry {
  Setting source;
  std::optional<Setting> function;  // for all of them, in place of their own names
  std::optional<Setting> compiler;
  std::optional<Setting> flags;
  CLGAUGE_SERIALIZABLE(source, function, compiler, flags)
};

// Complete: it has the top level's source, options and runs where it gives none of its own.
struct VariantEntry {
  std::string name;
  ProgramEntry program;
  std::vector<RunEntry> runs;
  std::optional<HostEntry> host;
  CLGAUGE_SERIALIZABLE(name, program, runs, host)
};

// Has at most one of `expect`, `file` and `reference`. With none, it wants what the first variant gives.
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

  bool wants_first_variant() const { return !expect && !file && reference.empty(); }
  CLGAUGE_SERIALIZABLE(buffer, field, expect, file, reference, reduction, count, relative_tolerance,
                       absolute_tolerance)
};

// What `tune` has added. Params and knobs have their values as they were written.
struct TunedEntry {
  std::filesystem::path contracts;  // the folder that has them
  std::map<std::string, std::string> params;
  std::map<std::string, std::string> knobs;  // the best, for those params alone
  CLGAUGE_SERIALIZABLE(contracts, params, knobs)
};

struct Description {
  std::string name;
  std::filesystem::path file;    // absolute
  std::filesystem::path folder;  // which its paths are relative to
  std::string text;
  std::optional<Setting> bytes;
  std::optional<Setting> flops;
  std::vector<Param> params;  // and knobs, in the order of the file, as are the rest
  Settings requirements;      // of [tune]
  std::vector<BufferEntry> buffers;
  std::map<std::string, ProgramEntry> programs;  // beside each variant's own
  std::vector<VariantEntry> variants;            // the first is the top level
  std::vector<CheckEntry> checks;
  std::optional<TunedEntry> tuned;  // it concerns the first variant

  // Takes each "PARAM=V[,V...]", and makes that param or knob an axis. Throws UsageError.
  void Set(const std::vector<std::string>& assignments);

  // Every combination of the axes' values. Throws UsageError if there are too many.
  Points AllPoints() const;

  // The knobs that --set has left free, each with its values.
  std::vector<Sweep> Knobs() const;

  // The value of each param at a point, as it is written, but for knobs and formulas.
  std::map<std::string, std::string> ParamsAt(const Point& at) const;

  // With the knobs that `tune` has found, if the params are those that it has tuned and no knob is set.
  Point WithTunedKnobs(Point at) const;

  // The first requirement that does not hold at a point, which may give any knob a value.
  std::optional<std::string> BrokenRequirement(const Point& at) const;

  std::vector<std::string> VariantNames() const;  // the first is "opencl"
  std::optional<std::string> Baseline() const;    // the first host variant

  // Throws DescriptionError, at the name's place, if there is none.
  const BufferEntry& BufferNamed(const Setting& buffer) const;
  CLGAUGE_SERIALIZABLE(name, file, folder, text, bytes, flops, params, requirements, buffers, programs,
                       variants, checks, tuned)
};

// Both throw UsageError. ParseDescription() opens no file: `file` is for messages and relative paths.
Description ReadDescription(const std::filesystem::path& file);
Description ParseDescription(std::string_view text, const std::filesystem::path& file);

}  // namespace clgauge
