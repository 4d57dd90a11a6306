#include <algorithm>
#include <set>

#include "description/description.h"
#include "description/read/toml_node.h"
#include "description/wording.h"
#include "support/files.h"
#include "support/text.h"

namespace clgauge {
namespace {

// toml++ recurses once for each part of a dotted key, so this also bounds its stack.
constexpr std::size_t kMostBytes = 32 << 10;

void RequireName(const std::string& name, const Place& place) {
  if (!IsIdentifier(name))
    throw DescriptionError(place, "a name is letters, digits and _, and starts with no digit");
}

void AddFields(const Node& node, const std::string& path, Value& value) {
  if (!node->is_table()) {
    value.fields[path] = node.AsSettings();
    return;
  }
  for (const auto& [key, member] : node.Members()) {
    const auto fits = [](char c) { return IsWordCharacter(c) || c == '.' || c == '[' || c == ']'; };
    if (key.empty() || !std::ranges::all_of(key, fits))
      throw DescriptionError(member.place(), "no field has this name");
    AddFields(member, path.empty() ? key : fmt::format("{}.{}", path, key), value);
  }
}

Value ReadValue(const Node& node) {
  Value value{.place = node.place()};
  AddFields(node, "", value);
  return value;
}

Param ReadParam(const std::string& name, const Node& node) {
  RequireName(name, node.place());
  Param param{.name = name, .place = node.place(), .is_axis = node->is_array()};
  if (node->is_string()) {
    param.formula = node.AsSetting();
    return param;
  }
  std::set<std::string> seen;
  std::vector<std::string> texts;
  for (const Node& element : node.Elements()) {
    const AxisValue value = element->is_string() ? AxisValue(element.AsSetting().text) : element.AsNumber();
    param.values.push_back(value);
    if (element->is_string()) texts.push_back(element.AsSetting().text);
    param.is_floating |= element->is_floating_point();
    if (value.is_word() != param.values.front().is_word()) {
      throw DescriptionError(param.place, "a list holds numbers, or else texts such as \"float\"");
    }
    if (!seen.insert(element.AsSetting().text).second) {
      throw DescriptionError(param.place, "a value stands twice; remove one");
    }
  }
  if (!texts.empty()) param.SetTexts(texts);
  return param;
}

void ReadKnobs(const Node& table, Description& description) {
  for (const auto& [name, node] : table.Members()) {
    if (name == "require") {
      description.requirements = node.AsSettings();
      continue;
    }
    if (std::ranges::count(description.params, name, &Param::name) > 0) {
      throw DescriptionError(node.place(), "[params] has this name too; keep one of them");
    }
    if (node->is_string()) throw DescriptionError(node.place(), "a knob is a list of values, as [8, 16]");
    Param& knob = description.params.emplace_back(ReadParam(name, node));
    knob.is_axis = false;
    knob.is_knob = true;
  }
}

BufferEntry ReadBuffer(const std::string& name, const Node& node) {
  RequireName(name, node.place());
  node.AllowKeys({"count", "fill", "file", "type", "width", "height", "depth", "layers", "normalized",
                  "channels", "within", "byte_offset"});
  BufferEntry buffer{.name = name, .place = node.place(), .normalized = node.Flag("normalized", false)};
  buffer.count = node.FindSetting("count");
  buffer.channels = node.FindSetting("channels");
  buffer.type = node.FindSetting("type");
  buffer.file = node.FindSetting("file");
  buffer.byte_offset = node.FindSetting("byte_offset");
  if (node.Find("within") || buffer.byte_offset) {
    node.AllowKeys({"count", "type", "within", "byte_offset"});
    buffer.within = node.Require("within", "within = \"whole\"").AsSetting();
  }
  if (const auto fill = node.Find("fill")) buffer.fill = ReadValue(*fill);
  if (buffer.fill && buffer.file) throw DescriptionError(buffer.place, "give 'fill' or 'file', not both");
  buffer.depth = node.FindSetting("depth");
  buffer.layers = node.FindSetting("layers");
  if (buffer.depth && buffer.layers)
    throw DescriptionError(buffer.place, "give 'depth' or 'layers', not both");
  if (node.Find("width") || node.Find("height") || buffer.depth || buffer.layers || buffer.normalized ||
      buffer.channels) {
    buffer.width = node.Require("width", "width = 1920").AsSetting();
    buffer.height = node.Require("height", "height = 1080").AsSetting();
    if (buffer.count)
      throw DescriptionError(buffer.count->place, "an image has a width and a height, and no count");
  } else if (!buffer.file) {
    node.Require("count", "count = \"n\"");
  }
  return buffer;
}

void RequireParent(const Setting& name, const std::vector<BufferEntry>& earlier) {
  const auto parent = std::ranges::find(earlier, name.text, &BufferEntry::name);
  if (parent != earlier.end() && !parent->within && !parent->width) return;
  throw DescriptionError(name.place, "name a buffer above this one that is no image, and no part of another");
}

Settings ReadSizesLike(const Settings& global, const std::optional<Node>& node) {
  if (!node) return {};
  Settings sizes = node->AsSettings();
  if (sizes.size() == global.size()) return sizes;
  throw DescriptionError(node->place(), "give as many sizes as 'global' has: {}", global.size());
}

LaunchEntry ReadLaunch(const Node& node) {
  LaunchEntry launch{.kernel = node.Require("kernel", "kernel = \"name\"").AsSetting(),
                     .program = node.FindSetting("program")};
  const Node global = node.Require("global", "global = \"n\"");
  launch.global = global.AsSettings();
  if (launch.global.size() > 3) throw DescriptionError(global.place(), "a launch has at most 3 dimensions");
  launch.local = ReadSizesLike(launch.global, node.Find("local"));
  launch.offset = ReadSizesLike(launch.global, node.Find("offset"));
  const std::optional<Node> arguments = node.Find("args");
  if (arguments && (*arguments)->is_array()) {
    for (const Node& value : arguments->Elements()) launch.listed_arguments.push_back(ReadValue(value));
  } else if (arguments) {
    for (const auto& [name, value] : arguments->Members()) launch.arguments[name] = ReadValue(value);
  }
  return launch;
}

CallEntry ReadCall(const Node& node) {
  return {.function = node.Require("function", "function = \"name\"").AsSetting(),
          .arguments = node.Require("args", R"(args = ["x", "y", "n"])").AsSettings()};
}

void ReadSwaps(const Node& node, RunEntry& run) {
  const std::vector<Node> elements = node.Elements();
  for (const Node& pair : elements.front()->is_array() ? elements : std::vector{node}) {
    const Settings names = pair.AsSettings();
    if (names.size() != 2) throw DescriptionError(pair.place(), R"(name two buffers, as in ["old", "new"])");
    run.swaps.emplace_back(names[0], names[1]);
  }
}

std::vector<RunEntry> ReadRuns(const Node& list, bool on_host = false);

// The key that names an entry's action decides which other keys it may have.
void ReadAction(const Node& node, bool on_host, RunEntry& run) {
  const auto allow = [&](std::vector<std::string_view> keys) {
    keys.insert(keys.end(), {"timed", "repeat", "while", "counter", "swap"});
    node.AllowKeys(keys);
  };
  if (const auto body = node.Find("run")) {
    allow({"run"});
    run.body = ReadRuns(*body, on_host);
  } else if (const auto filled = node.FindSetting("fill")) {
    allow({"fill", "value"});
    run.action = FillEntry{*filled, ReadValue(node.Require("value", "value = 0"))};
  } else if (const auto copied = node.FindSetting("copy")) {
    allow({"copy", "to"});
    run.action = CopyEntry{*copied, node.Require("to", "to = \"other\"").AsSetting()};
  } else if (const auto uploaded = node.FindSetting("upload")) {
    allow({"upload"});
    run.action = TransferEntry{.buffer = *uploaded, .uploads = true};
  } else if (const auto downloaded = node.FindSetting("download")) {
    allow({"download"});
    run.action = TransferEntry{.buffer = *downloaded, .uploads = false};
  } else if (on_host) {
    allow({"function", "args", "fill", "copy", "run"});
    run.action = ReadCall(node);
  } else {
    allow({"kernel", "global", "local", "offset", "args", "program", "fill", "copy", "upload", "download",
           "run"});
    run.action = ReadLaunch(node);
  }
}

std::vector<RunEntry> ReadRuns(const Node& list, bool on_host) {
  std::vector<RunEntry> runs;
  for (const Node& node : list.Elements()) {
    RunEntry run{.place = node.place(), .timed = node.Flag("timed", true)};
    ReadAction(node, on_host, run);
    run.repeat = node.FindSetting("repeat");
    run.condition = node.FindSetting("while");
    run.counter = node.FindSetting("counter");
    if (run.counter) RequireName(run.counter->text, run.counter->place);
    if (run.counter && run.condition) {
      throw DescriptionError(run.counter->place, "a loop with 'while' has no counter; count in a buffer");
    }
    if (const auto swaps = node.Find("swap")) ReadSwaps(*swaps, run);
    runs.push_back(std::move(run));
  }
  return runs;
}

ProgramEntry ReadProgramEntry(const Node& node) {
  return {.sources = node.Require("source", "source = \"kernel.cl\"").AsSettings(),
          .options = node.FindSetting("options").value_or(Setting{"", node.place()})};
}

VariantEntry ReadVariant(const Node& node, const Description& description) {
  VariantEntry variant = description.variants.front();
  const Setting name = node.Require("name", "name = \"tiled\"").AsSetting();
  RequireName(name.text, name.place);
  if (std::ranges::count(description.variants, name.text, &VariantEntry::name) > 0) {
    throw DescriptionError(name.place, "there is a variant '{}' already; choose another name", name.text);
  }
  variant.name = name.text;
  if (const auto host = node.FindSetting("host")) {
    node.AllowKeys({"name", "host", "function", "args", "compiler", "flags", "run"});
    variant.host = {*host, node.FindSetting("function"), node.FindSetting("compiler"),
                    node.FindSetting("flags")};
    if (node.Find("args")) variant.runs = {{.place = node.place(), .action = ReadCall(node)}};
    if (node.Find("run")) node.AllowKeys({"name", "host", "compiler", "flags", "run"});
  } else {
    node.AllowKeys({"name", "source", "options", "run", "host"});
    if (const auto sources = node.Find("source")) variant.program.sources = sources->AsSettings();
    if (const auto options = node.FindSetting("options")) variant.program.options = *options;
  }
  if (const auto runs = node.Find("run")) variant.runs = ReadRuns(*runs, variant.host.has_value());
  return variant;
}

Reduction ReadReduction(const std::optional<Setting>& name) {
  if (!name) return Reduction::kNone;
  if (name->text == "sum") return Reduction::kSum;
  if (name->text == "min") return Reduction::kMin;
  if (name->text == "max") return Reduction::kMax;
  throw DescriptionError(name->place, "this is sum, min or max, not '{}'", name->text);
}

// Adds one check for each buffer that the entry lists.
void ReadCheck(const Node& node, Description& description) {
  node.AllowKeys({"buffer", "expect", "file", "run", "reduce", "count", "rtol", "atol"});
  CheckEntry check{.reduction = ReadReduction(node.FindSetting("reduce"))};
  check.expect = node.FindSetting("expect");
  check.file = node.FindSetting("file");
  check.count = node.FindSetting("count");
  check.relative_tolerance = node.FindSetting("rtol");
  check.absolute_tolerance = node.FindSetting("atol");
  if (const auto reference = node.Find("run")) check.reference = ReadRuns(*reference);
  const int sources = (check.expect ? 1 : 0) + (check.file ? 1 : 0) + (check.reference.empty() ? 0 : 1);
  const bool has_rivals = description.variants.size() > 1 || description.tuned ||
                          std::ranges::any_of(description.params, &Param::is_knob);
  if (sources > 1 || (sources == 0 && !has_rivals)) {
    throw DescriptionError(node.place(), "give exactly one of 'expect', 'file' and [check.run]");
  }
  for (const Setting& target : node.Require("buffer", "buffer = \"out\"").AsSettings()) {
    const std::size_t dot = target.text.find('.');
    check.buffer = {target.text.substr(0, dot), target.place};
    check.field = dot == std::string::npos ? "" : target.text.substr(dot + 1);
    description.BufferNamed(check.buffer);
    description.checks.push_back(check);
  }
}

TunedEntry ReadTuned(const Node& node, const std::filesystem::path& folder) {
  node.AllowKeys({"contracts", "params", "knobs"});
  const auto texts = [&](std::string_view key) {
    std::map<std::string, std::string> by_name;
    if (const std::optional<Node> table = node.Find(key)) {
      for (const auto& [name, value] : table->Members()) by_name[name] = value.AsSetting().text;
    }
    return by_name;
  };
  return {folder / node.Require("contracts", "contracts = \".\"").AsSetting().text, texts("params"),
          texts("knobs")};
}

// As it can stand in a row's name.
std::string FamilyName(std::string_view given) {
  std::string name = Lowercase(given);
  std::ranges::replace_if(name, std::not_fn(IsWordCharacter), '_');
  return name.empty() ? "kernel" : name;
}

toml::table ParseToml(std::string_view text, const std::string& file) try {
  return toml::parse(text);
} catch (const toml::parse_error& error) {
  throw DescriptionError({file, error.source().begin.line}, "this is not valid TOML: {}",
                         OneLine(error.description()));
}

}  // namespace

Description ParseDescription(std::string_view text, const std::filesystem::path& file) {
  const toml::table table = ParseToml(text, file);
  const Node root(table, {.file = file});
  root.AllowKeys({"name", "source", "options", "bytes", "flops", "params", "tune", "programs", "buffers",
                  "run", "variant", "check", "tuned"});

  Description description{.file = std::filesystem::absolute(file), .text = std::string(text)};
  description.folder = description.file.parent_path();
  description.name = FamilyName(root.FindSetting("name").value_or(Setting{file.stem()}).text);
  description.variants = {{.name = std::string(kFirstVariant), .program = ReadProgramEntry(root)}};
  description.bytes = root.FindSetting("bytes");
  description.flops = root.FindSetting("flops");
  if (const auto params = root.Find("params")) {
    for (const auto& [name, node] : params->Members()) description.params.push_back(ReadParam(name, node));
  }
  if (const auto knobs = root.Find("tune")) ReadKnobs(*knobs, description);
  if (const auto programs = root.Find("programs")) {
    for (const auto& [name, node] : programs->Members()) {
      RequireName(name, node.place());
      node.AllowKeys({"source", "options"});
      description.programs[name] = ReadProgramEntry(node);
    }
  }
  for (const auto& [name, node] : root.Require("buffers", "a [buffers] table").Members()) {
    if (std::ranges::count(description.params, name, &Param::name) > 0) {
      throw DescriptionError(node.place(), "a param has this name too; rename one of them");
    }
    BufferEntry buffer = ReadBuffer(name, node);
    if (buffer.within) RequireParent(*buffer.within, description.buffers);
    description.buffers.push_back(std::move(buffer));
  }
  description.variants.front().runs = ReadRuns(root.Require("run", "a [[run]] table"));
  if (const auto variants = root.Find("variant")) {
    for (const Node& node : variants->Elements())
      description.variants.push_back(ReadVariant(node, description));
  }
  if (const auto tuned = root.Find("tuned")) description.tuned = ReadTuned(*tuned, description.folder);
  if (const auto checks = root.Find("check")) {
    for (const Node& node : checks->Elements()) ReadCheck(node, description);
  }
  return description;
}

Description ReadDescription(const std::filesystem::path& file) {
  if (file.extension() == ".cl") {
    throw UsageError("{} is a kernel's source; 'clgauge init {}' writes its description", file.string(),
                     ShellQuote(file.string()));
  }
  return ParseDescription(ReadFile(file, kMostBytes), file);
}

}  // namespace clgauge
