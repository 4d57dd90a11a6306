#include <algorithm>
#include <set>

#include "description/description.h"
#include "description/toml_node.h"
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
  for (const Node& element : node.Elements()) {
    const AxisValue value = element->is_string() ? AxisValue(element.AsSetting().text) : element.AsNumber();
    param.values.push_back(value);
    param.is_floating |= element->is_floating_point();
    if (value.is_word() != param.values.front().is_word() || !IsWord(value.Text())) {
      throw DescriptionError(param.place, "a list holds numbers, or else single words such as \"float\"");
    }
    if (!seen.insert(value.Text()).second)
      throw DescriptionError(param.place, "a value stands twice; remove one");
  }
  return param;
}

BufferEntry ReadBuffer(const std::string& name, const Node& node) {
  RequireName(name, node.place());
  node.AllowKeys({"count", "fill", "file", "type", "width", "height", "normalized"});
  BufferEntry buffer{.name = name, .place = node.place(), .normalized = node.Flag("normalized", false)};
  buffer.count = node.FindSetting("count");
  buffer.type = node.FindSetting("type");
  buffer.file = node.FindSetting("file");
  if (const auto fill = node.Find("fill")) buffer.fill = ReadValue(*fill);
  if (buffer.fill && buffer.file) throw DescriptionError(buffer.place, "give 'fill' or 'file', not both");
  if (node.Find("width") || node.Find("height") || buffer.normalized) {
    buffer.width = node.Require("width", "width = 1920").AsSetting();
    buffer.height = node.Require("height", "height = 1080").AsSetting();
    if (buffer.count)
      throw DescriptionError(buffer.count->place, "an image has a width and a height, and no count");
  } else if (!buffer.file) {
    node.Require("count", "count = \"n\"");
  }
  return buffer;
}

void ReadLaunch(const Node& node, RunEntry& run) {
  run.kernel = node.Require("kernel", "kernel = \"name\"").AsSetting();
  const Node global = node.Require("global", "global = \"n\"");
  run.global = global.AsSettings();
  if (run.global.size() > 3) throw DescriptionError(global.place(), "a launch has at most 3 dimensions");
  if (const auto local = node.Find("local")) {
    run.local = local->AsSettings();
    if (run.local.size() != run.global.size()) {
      throw DescriptionError(local->place(), "give as many sizes as 'global' has: {}", run.global.size());
    }
  }
  if (const auto arguments = node.Find("args")) {
    for (const auto& [name, value] : arguments->Members()) run.arguments[name] = ReadValue(value);
  }
}

void ReadSwaps(const Node& node, RunEntry& run) {
  const std::vector<Node> elements = node.Elements();
  for (const Node& pair : elements.front()->is_array() ? elements : std::vector{node}) {
    const Settings names = pair.AsSettings();
    if (names.size() != 2) throw DescriptionError(pair.place(), R"(name two buffers, as in ["old", "new"])");
    run.swaps.emplace_back(names[0], names[1]);
  }
}

std::vector<RunEntry> ReadRuns(const Node& list) {
  std::vector<RunEntry> runs;
  for (const Node& node : list.Elements()) {
    node.AllowKeys({"kernel", "global", "local", "args", "timed", "repeat", "counter", "swap", "run"});
    RunEntry run{.place = node.place(), .timed = node.Flag("timed", true)};
    run.repeat = node.FindSetting("repeat");
    run.counter = node.FindSetting("counter");
    if (run.counter) RequireName(run.counter->text, run.counter->place);
    if (const auto swaps = node.Find("swap")) ReadSwaps(*swaps, run);
    if (const auto body = node.Find("run")) {
      node.AllowKeys({"timed", "repeat", "counter", "swap", "run"});
      run.body = ReadRuns(*body);
    } else {
      ReadLaunch(node, run);
    }
    runs.push_back(std::move(run));
  }
  return runs;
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
  if ((check.expect ? 1 : 0) + (check.file ? 1 : 0) + (check.reference.empty() ? 0 : 1) != 1) {
    throw DescriptionError(node.place(), "give exactly one of 'expect', 'file' and [check.run]");
  }
  for (const Setting& target : node.Require("buffer", "buffer = \"out\"").AsSettings()) {
    const std::size_t dot = target.text.find('.');
    check.buffer = {target.text.substr(0, dot), target.place};
    check.field = dot == std::string::npos ? "" : target.text.substr(dot + 1);
    if (std::ranges::count(description.buffers, check.buffer.text, &BufferEntry::name) == 0) {
      throw DescriptionError(target.place, "there is no buffer '{}'; [buffers] has {}", check.buffer.text,
                             ListNames(description.buffers));
    }
    description.checks.push_back(check);
  }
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
  root.AllowKeys({"name", "source", "options", "bytes", "flops", "params", "buffers", "run", "check"});

  Description description{.folder = std::filesystem::absolute(file).parent_path()};
  description.name = FamilyName(root.FindSetting("name").value_or(Setting{file.stem()}).text);
  description.sources = root.Require("source", "source = \"kernel.cl\"").AsSettings();
  description.options = root.FindSetting("options").value_or(Setting{"", root.place()});
  description.bytes = root.FindSetting("bytes");
  description.flops = root.FindSetting("flops");
  if (const auto params = root.Find("params")) {
    for (const auto& [name, node] : params->Members()) description.params.push_back(ReadParam(name, node));
  }
  for (const auto& [name, node] : root.Require("buffers", "a [buffers] table").Members()) {
    if (std::ranges::count(description.params, name, &Param::name) > 0) {
      throw DescriptionError(node.place(), "a param has this name too; rename one of them");
    }
    description.buffers.push_back(ReadBuffer(name, node));
  }
  description.runs = ReadRuns(root.Require("run", "a [[run]] table"));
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
