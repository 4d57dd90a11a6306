#include "contract/text/file.h"

#include <algorithm>
#include <array>
#include <span>
#include <type_traits>

#include <fmt/ranges.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include "support/errors.h"
#include "support/files.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace clgauge::contract {
namespace {

using Json = rapidjson::Value;
using Names = std::span<const std::string_view>;

// Stored files hold these words. Each list is in the order of its enum or variant.
constexpr auto kExpressions =
    std::to_array<std::string_view>({"constant", "signed", "unsigned", "bytes", "address", "global", "local",
                                     "offset", "dimensions", "+", "-", "*", "floor/", "ceil/", "min", "max"});
constexpr auto kConditions = std::to_array<std::string_view>({"equals", "at_most", "divides", "disjoint"});
constexpr auto kArgumentTypes = std::to_array<std::string_view>({"int", "uint", "long", "local_memory"});
constexpr auto kPermissions = std::to_array<std::string_view>({"none", "rounding", "precision"});
constexpr auto kParameterKinds =
    std::to_array<std::string_view>({"value", "buffer", "local_memory", "image", "sampler"});
constexpr auto kNumberKinds = std::to_array<std::string_view>({"signed", "unsigned", "floating"});

constexpr std::size_t kMostFileBytes = 32'000'000;
constexpr int kDeepestExpression = 100;

// --- Writing. Lists of numbers and words stay on one line.

template <typename Enum>
std::string WordFor(Enum value, Names names) {
  return fmt::format("\"{}\"", names[static_cast<std::size_t>(value)]);
}

std::string Stored(const std::string& text) {
  JsonWriter json(JsonWriter::Layout::kOneLine);
  json.Value(text);
  return Trim(json.Text());
}

std::string Stored(std::size_t index) { return std::to_string(index); }

std::string Stored(const Expression& expression) {
  if (expression.is_constant()) return std::to_string(expression.value);
  const std::string kind = WordFor(expression.kind, kExpressions);
  if (!expression.is_operation()) return fmt::format("[{}, {}]", kind, expression.value);
  return fmt::format("[{}, {}, {}]", kind, Stored(expression.operands[0]), Stored(expression.operands[1]));
}

std::string Stored(const Condition& condition) {
  return std::visit(
      [&](const auto& held) {
        const auto& [left, right] = held;
        return fmt::format("[{}, {}, {}]", WordFor(condition.index(), kConditions), Stored(left),
                           Stored(right));
      },
      condition);
}

std::string Stored(const ArgumentRule& argument) {
  return fmt::format(R"({{"index": {}, "name": {}, "type": {}, "value": {}}})", argument.index,
                     Stored(argument.name), WordFor(argument.type, kArgumentTypes), Stored(argument.value));
}

std::string Stored(const Field& field) {
  return fmt::format("[{}, {}, {}, {}]", WordFor(field.number.kind, kNumberKinds), field.number.bytes,
                     field.lanes, field.offset);
}

std::string Stored(const Parameter& parameter);
std::string Stored(const Tier& tier);

// With an indentation, each element gets a line.
template <typename Element>
std::string StoredList(const std::vector<Element>& elements, std::size_t indentation = 0) {
  const std::string line_break = indentation == 0 ? "" : '\n' + std::string(indentation, ' ');
  std::vector<std::string> texts;
  texts.reserve(elements.size());
  for (const Element& element : elements) texts.push_back(line_break + Stored(element));
  return fmt::format("[{}]", fmt::join(texts, indentation == 0 ? ", " : ","));
}

std::string Stored(const Parameter& parameter) {
  return fmt::format(R"({{"name": {}, "kind": {}, "element_bytes": {}, "fields": {}, "written": {}}})",
                     Stored(parameter.name), WordFor(parameter.kind, kParameterKinds),
                     parameter.element_bytes, StoredList(parameter.fields), parameter.is_written);
}

std::string Stored(const Tier& tier) {
  const auto& [conditions, rule, permission] = tier.terms;
  return fmt::format(R"({{"kernel": {},
     "permission": {},
     "conditions": {},
     "global": {},
     "local": {},
     "offset": {},
     "arguments": {}}})",
                     Stored(tier.kernel), WordFor(permission, kPermissions), StoredList(conditions, 6),
                     StoredList(rule.global), StoredList(rule.local), StoredList(rule.offset),
                     StoredList(rule.arguments, 6));
}

std::string StoredMembers(const Contract& contract) {
  const Identity& identity = contract.identity;
  return fmt::format(
      R"("kernel": {},
   "identity": {{"source": {}, "includes": {}, "options": {}, "device": {}}},
   "binaries": {},{}
   "added_options": {},
   "parameters": {},
   "tiers": {})",
      Stored(contract.kernel), Stored(identity.source), StoredList(identity.includes),
      Stored(identity.options), Stored(identity.device), StoredList(contract.binaries),
      contract.proven_group == 0 ? "" : fmt::format("\n   \"proven_group\": {},", contract.proven_group),
      Stored(contract.added_options), StoredList(contract.parameters, 4), StoredList(contract.tiers, 4));
}

// Of the values and not of the file's layout, so that a formatter does no harm.
std::string ChecksumOf(const Contract& contract) { return HashOfText(StoredMembers(contract)); }

// --- Reading

void Expect(bool holds, std::string_view what) {
  if (!holds) throw UsageError("{} is damaged: {} is missing or wrong", kContractsFile, what);
}

const Json& Member(const Json& object, const char* key) {
  Expect(object.IsObject() && object.HasMember(key), key);
  return object[key];
}

const Json& Element(const Json& list, rapidjson::SizeType index) {
  Expect(list.IsArray() && index < list.Size(), "an element of a list");
  return list[index];
}

std::string TextFrom(const Json& json) {
  Expect(json.IsString(), "a text");
  return {json.GetString(), json.GetStringLength()};
}

std::size_t SizeFrom(const Json& json) {
  Expect(json.IsUint(), "a size");
  return json.GetUint();
}

template <typename Enum>
Enum WordFrom(const Json& json, Names names) {
  const auto found = std::ranges::find(names, TextFrom(json));
  Expect(found != names.end(), "a kind");
  return static_cast<Enum>(found - names.begin());
}

template <typename Read>
auto ListFrom(const Json& json, Read read) {
  Expect(json.IsArray(), "a list");
  std::vector<std::invoke_result_t<Read, const Json&>> list;
  for (const Json& element : json.GetArray()) list.push_back(read(element));
  return list;
}

Expression NestedFrom(const Json& json, int depth) {
  if (json.IsInt64()) return json.GetInt64();
  Expect(depth < kDeepestExpression, "an expression");
  Expression expression(WordFrom<Expression::Kind>(Element(json, 0), kExpressions), 0);
  if (expression.is_operation()) {
    expression.operands = {NestedFrom(Element(json, 1), depth + 1), NestedFrom(Element(json, 2), depth + 1)};
  } else {
    expression.value = static_cast<std::int64_t>(SizeFrom(Element(json, 1)));
  }
  return expression;
}

Expression ExpressionFrom(const Json& json) { return NestedFrom(json, 0); }

Condition ConditionFrom(const Json& json) {
  const std::string_view kind = kConditions.at(WordFrom<std::size_t>(Element(json, 0), kConditions));
  const Json& left = Element(json, 1);
  const Json& right = Element(json, 2);
  if (kind == "equals") return Equals{ExpressionFrom(left), ExpressionFrom(right)};
  if (kind == "at_most") return AtMost{ExpressionFrom(left), ExpressionFrom(right)};
  if (kind == "divides") return Divides{ExpressionFrom(left), ExpressionFrom(right)};
  return Disjoint{SizeFrom(left), SizeFrom(right)};
}

ArgumentRule ArgumentFrom(const Json& json) {
  ArgumentRule argument{.index = SizeFrom(Member(json, "index")), .name = TextFrom(Member(json, "name"))};
  argument.type = WordFrom<ArgumentRule::Type>(Member(json, "type"), kArgumentTypes);
  argument.value = ExpressionFrom(Member(json, "value"));
  return argument;
}

Field FieldFrom(const Json& json) {
  return {{WordFrom<NumberType::Kind>(Element(json, 0), kNumberKinds), SizeFrom(Element(json, 1))},
          SizeFrom(Element(json, 2)),
          SizeFrom(Element(json, 3))};
}

Parameter ParameterFrom(const Json& json) {
  Parameter parameter{.name = TextFrom(Member(json, "name"))};
  parameter.kind = WordFrom<Parameter::Kind>(Member(json, "kind"), kParameterKinds);
  parameter.element_bytes = SizeFrom(Member(json, "element_bytes"));
  parameter.fields = ListFrom(Member(json, "fields"), FieldFrom);
  parameter.is_written = Member(json, "written").IsTrue();
  return parameter;
}

Tier TierFrom(const Json& json) {
  Tier tier{.kernel = TextFrom(Member(json, "kernel"))};
  auto& [conditions, rule, permission] = tier.terms;
  conditions = ListFrom(Member(json, "conditions"), ConditionFrom);
  rule.global = ListFrom(Member(json, "global"), ExpressionFrom);
  rule.local = ListFrom(Member(json, "local"), ExpressionFrom);
  rule.offset = ListFrom(Member(json, "offset"), ExpressionFrom);
  rule.arguments = ListFrom(Member(json, "arguments"), ArgumentFrom);
  permission = WordFrom<Permission>(Member(json, "permission"), kPermissions);
  return tier;
}

Contract ContractFrom(const Json& json) {
  Contract contract{.kernel = TextFrom(Member(json, "kernel"))};
  const Json& identity = Member(json, "identity");
  contract.identity.source = TextFrom(Member(identity, "source"));
  contract.identity.includes = ListFrom(Member(identity, "includes"), TextFrom);
  contract.identity.options = TextFrom(Member(identity, "options"));
  contract.identity.device = TextFrom(Member(identity, "device"));
  contract.binaries = ListFrom(Member(json, "binaries"), TextFrom);
  if (json.HasMember("proven_group")) contract.proven_group = SizeFrom(Member(json, "proven_group"));
  contract.added_options = TextFrom(Member(json, "added_options"));
  contract.parameters = ListFrom(Member(json, "parameters"), ParameterFrom);
  contract.tiers = ListFrom(Member(json, "tiers"), TierFrom);
  Expect(contract.kernel.find('/') == std::string::npos, "a kernel's name");  // it becomes a file's
  Expect(TextFrom(Member(json, "checksum")) == ChecksumOf(contract), "the contract of " + contract.kernel);
  return contract;
}

}  // namespace

std::vector<std::string> FileStems(const std::vector<Contract>& contracts) {
  std::vector<std::string> stems;
  std::map<std::string, int> namesakes;
  for (const Contract& contract : contracts) {
    const int number = ++namesakes[contract.kernel];
    stems.push_back(fmt::format("{}_tuned{}", contract.kernel, number == 1 ? "" : std::to_string(number)));
  }
  return stems;
}

std::map<std::string, std::string> StoredFiles(const std::vector<Contract>& contracts) {
  std::map<std::string, std::string> files;
  std::vector<std::string> entries;
  const std::vector<std::string> stems = FileStems(contracts);
  for (const Contract& contract : contracts) {
    files[stems[entries.size()] + ".cl"] = contract.source;
    entries.push_back(fmt::format("\n  {{{},\n   \"source_hash\": \"{}\",\n   \"checksum\": \"{}\"}}",
                                  StoredMembers(contract), HashOfText(contract.source),
                                  ChecksumOf(contract)));
  }
  files[kContractsFile] =
      fmt::format("{{\"format\": {},\n \"contracts\": [{}]}}\n", kContractsFormat, fmt::join(entries, ","));
  return files;
}

std::vector<Contract> ParseContracts(std::string_view json,
                                     const std::function<std::string(const std::string& name)>& read_source) {
  if (json.starts_with("\xef\xbb\xbf")) json.remove_prefix(3);
  rapidjson::Document document;
  if (document.Parse<rapidjson::kParseIterativeFlag>(json.data(), json.size()).HasParseError()) {
    throw UsageError("{} is damaged at byte {}: {}", kContractsFile, document.GetErrorOffset(),
                     rapidjson::GetParseError_En(document.GetParseError()));
  }
  if (const std::size_t format = SizeFrom(Member(document, "format")); format != kContractsFormat) {
    throw UsageError("{} has format {}, and this clgauge reads format {}; tune again, or upgrade it",
                     kContractsFile, format, kContractsFormat);
  }
  const Json& entries = Member(document, "contracts");
  std::vector<Contract> contracts = ListFrom(entries, ContractFrom);
  const std::vector<std::string> stems = FileStems(contracts);
  for (rapidjson::SizeType index = 0; index < entries.Size(); ++index) {
    const std::string name = stems[index] + ".cl";
    contracts[index].source = read_source(name);
    if (HashOfText(contracts[index].source) != TextFrom(Member(entries[index], "source_hash")))
      throw UsageError("{} has changed since it was verified; tune again", name);
  }
  return contracts;
}

std::vector<Contract> ReadContracts(const std::filesystem::path& folder) {
  return ParseContracts(ReadFile(folder / kContractsFile, kMostFileBytes),
                        [&](const std::string& name) { return ReadFile(folder / name, kMostFileBytes); });
}

}  // namespace clgauge::contract
