#include "results/json_text.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>

namespace clgauge::results {
namespace {

struct StringOutput {
  using Ch = char;
  void Put(char c) { text += c; }

  std::string text;
};

// Whether `rest`, which follows a backslash, completes one of JSON's escapes.
bool IsEscape(std::string_view rest) {
  if (rest.empty()) return false;
  if (rest[0] != 'u') return std::string_view(R"("\/bfnrt)").find(rest[0]) != std::string_view::npos;
  return rest.size() > 4 &&
         std::ranges::all_of(rest.substr(1, 4), [](unsigned char c) { return std::isxdigit(c) != 0; });
}

// Each of these moves the first token of `rest` to `mended`.
void MoveString(std::string_view& rest, std::string& mended) {
  mended += '"';
  std::size_t at = 1;
  for (; at < rest.size() && rest[at] != '"'; ++at) {
    if (const auto byte = static_cast<unsigned char>(rest[at]); byte < ' ') {
      mended += fmt::format("\\u{:04x}", byte);
    } else if (byte == '\\') {
      mended += '\\';
      mended += IsEscape(rest.substr(at + 1)) ? rest[++at] : '\\';
    } else {
      mended += rest[at];
    }
  }
  if (at < rest.size()) mended += rest[at++];
  rest.remove_prefix(at);
}

void MoveOther(std::string_view& rest, std::string& mended) {
  const bool is_nan = rest.starts_with("nan");
  if (is_nan || rest.starts_with("inf")) {
    mended += is_nan ? "NaN" : "Inf";
    rest.remove_prefix(3);
  } else {
    mended += rest[0];
    rest.remove_prefix(1);
  }
}

}  // namespace

std::string DecodeToUtf8(std::string bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(memory);
  if (input.GetType() == rapidjson::kUTF8) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (bytes.starts_with(kByteOrderMark)) bytes.erase(0, kByteOrderMark.size());
    return bytes;
  }
  constexpr unsigned kLastCharacter = 0x10FFFF;
  using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  StringOutput output;
  while (input.Peek() != 0 && input.Peek() <= kLastCharacter && Transcoder::Transcode(input, output)) {
  }
  return std::move(output.text);
}

std::string MendJson(std::string_view text) {
  std::string mended;
  mended.reserve(text.size());
  while (!text.empty()) text[0] == '"' ? MoveString(text, mended) : MoveOther(text, mended);
  return mended;
}

}  // namespace clgauge::results
