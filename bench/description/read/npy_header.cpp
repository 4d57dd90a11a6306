#include "description/read/npy_header.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <string>

#include "description/wording.h"
#include "model/step.h"
#include "support/errors.h"

namespace clgauge {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMostItemBytes = 1 << 16;

[[noreturn]] void RefuseDamaged() { throw Error("its .npy header is damaged; save it again"); }

[[noreturn]] void RefuseType() {
  throw Error(
      "a .npy file must hold little-endian integers, floats or records of them; convert it with astype()");
}

// Of the Python literals that a header is written in.
struct Literal {
  std::string text;            // of a string, a number or a name
  std::vector<Literal> items;  // of a tuple or a list; a dictionary's keys and values in turn
  bool is_sequence = false;
};

bool Skip(std::string_view& rest, char c) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  if (!rest.starts_with(c)) return false;
  rest.remove_prefix(1);
  return true;
}

Literal TakeLiteral(std::string_view& rest, int depth = 0) {
  constexpr int kDeepest = 32;
  if (depth > kDeepest) RefuseDamaged();
  for (const std::string_view brackets : {"()", "[]", "{}"}) {
    if (!Skip(rest, brackets[0])) continue;
    Literal sequence{.is_sequence = true};
    while (!Skip(rest, brackets[1])) {
      sequence.items.push_back(TakeLiteral(rest, depth + 1));
      if (!Skip(rest, ',') && !Skip(rest, ':') && !rest.starts_with(brackets[1])) RefuseDamaged();
    }
    return sequence;
  }
  const bool is_string = rest.starts_with('\'') || rest.starts_with('"');
  std::size_t end = is_string ? 1 : 0;
  while (end < rest.size() && (is_string ? rest[end] != rest[0] : IsWordCharacter(rest[end]))) {
    end += rest[end] == '\\' ? 2 : 1;
  }
  if (end == 0 || end >= rest.size()) RefuseDamaged();
  Literal literal{.text = std::string(is_string ? rest.substr(1, end - 1) : rest.substr(0, end))};
  rest.remove_prefix(end + (is_string ? 1 : 0));
  return literal;
}

std::size_t SizeFrom(std::string_view digits) {
  if (digits.ends_with('L')) digits.remove_suffix(1);  // as Python 2 wrote them
  std::size_t size = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), size);
  if (error != std::errc() || end != digits.data() + digits.size()) RefuseDamaged();
  return size;
}

std::vector<std::size_t> ShapeFrom(const Literal& literal) {
  if (!literal.is_sequence) return {SizeFrom(literal.text)};
  std::vector<std::size_t> shape;
  double product = 1;
  for (const Literal& size : literal.items) {
    product *= static_cast<double>(shape.emplace_back(SizeFrom(size.text)));
    if (product > static_cast<double>(kLargestExact) / kMostItemBytes) RefuseDamaged();
  }
  return shape;
}

// From a code such as "<f4".
void AddNumber(std::string_view code, NpyHeader& header) {
  using enum NumberType::Kind;
  const std::map<char, NumberType::Kind> kinds{
      {'f', kFloating}, {'c', kFloating}, {'i', kSigned}, {'u', kUnsigned}, {'b', kUnsigned}};
  const bool is_big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.size() < 2 || !kinds.contains(code[0])) RefuseType();
  const std::size_t parts = code[0] == 'c' ? 2 : 1;
  const NumberType type{kinds.at(code[0]), SizeFrom(code.substr(1)) / parts};
  const bool is_known = type.bytes == 2 || type.bytes == 4 || type.bytes == 8;
  if (type.bytes == 1 ? type.is_floating() : !is_known || is_big_endian) RefuseType();
  for (std::size_t part = 0; part < parts; ++part) {
    header.numbers.push_back({type, 1, header.item_bytes});
    header.item_bytes += type.bytes;
  }
}

// A record is a list of (name, type) or (name, type, shape), with its padding as fields of the type V.
void AddType(const Literal& type, NpyHeader& header) {
  if (!type.is_sequence) return AddNumber(type.text, header);
  if (type.items.empty()) RefuseType();
  for (const Literal& field : type.items) {
    if (field.items.size() != 2 && field.items.size() != 3) RefuseType();
    const std::string& code = field.items[1].text;
    const std::size_t copies = field.items.size() == 3 ? Volume(ShapeFrom(field.items[2])) : 1;
    if (copies == 0) RefuseType();
    for (std::size_t copy = 0; copy < copies; ++copy) {
      if (field.items[0].text.empty() && code.starts_with("|V")) {
        header.item_bytes += std::clamp<std::size_t>(SizeFrom(code.substr(2)), 1, kMostItemBytes);
      } else {
        AddType(field.items[1], header);
      }
      if (header.item_bytes > kMostItemBytes) throw Error("its records have over {} bytes", kMostItemBytes);
    }
  }
}

std::map<std::string, Literal> DictionaryFrom(std::string_view text) {
  const Literal dictionary = TakeLiteral(text);
  std::map<std::string, Literal> values;
  for (std::size_t i = 0; i + 1 < dictionary.items.size(); i += 2) {
    values[dictionary.items[i].text] = dictionary.items[i + 1];
  }
  const bool is_complete =
      values.contains("descr") && values.contains("fortran_order") && values.contains("shape");
  if (!is_complete || dictionary.items.size() != 2 * values.size()) RefuseDamaged();
  return values;
}

}  // namespace

std::size_t NpyHeader::items() const { return Volume(shape); }

std::optional<NpyHeader> ParseNpyHeader(std::string_view start, std::size_t file_bytes) {
  if (!start.starts_with(kMagic)) return std::nullopt;
  // Two bytes of version follow, and then the header's length.
  const std::size_t length_at = kMagic.size() + 2;
  if (start.size() < length_at + sizeof(std::uint32_t)) RefuseDamaged();
  const int version = static_cast<unsigned char>(start[kMagic.size()]);
  if (version < 1 || version > 3) throw Error("version {} of the .npy format is not known", version);
  const std::size_t text_at = length_at + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t at = text_at; at-- > length_at;)
    length = length << 8 | static_cast<unsigned char>(start[at]);
  if (text_at + length > start.size()) RefuseDamaged();

  const std::map<std::string, Literal> values = DictionaryFrom(start.substr(text_at, length));
  NpyHeader header{.shape = ShapeFrom(values.at("shape")), .data_offset = text_at + length};
  AddType(values.at("descr"), header);
  if (header.numbers.empty()) RefuseType();
  const std::string& is_fortran = values.at("fortran_order").text;
  if (is_fortran != "True" && is_fortran != "False") RefuseDamaged();
  if (is_fortran == "True" &&
      std::ranges::count_if(header.shape, [](std::size_t size) { return size > 1; }) > 1) {
    throw Error("it is in Fortran order; save numpy.ascontiguousarray() of it");
  }
  const std::size_t promised = header.items() * header.item_bytes;
  if (promised != file_bytes - header.data_offset) {
    throw Error("it has {} bytes of data where its header says {}; save it again",
                file_bytes - header.data_offset, promised);
  }
  return header;
}

}  // namespace clgauge
