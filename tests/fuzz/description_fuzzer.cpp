// A libFuzzer target: any bytes are either refused, or are a .npy header, or a kernel description whose
// expressions can be evaluated and that can be written again. They are joined as a kernel's source too.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "description/description.h"
#include "description/evaluator.h"
#include "description/read/npy_header.h"
#include "description/wording.h"
#include "description/write/toml_tree.h"
#include "opencl/source.h"

namespace clgauge {
namespace {

// All that is done with a description before a device is asked.
void DigestDescription(std::string_view text) {
  const Description description = ParseDescription(text, "fuzz.toml");
  TomlTree::Parse(TomlTree::Parse(text).Document());
  if (HasWord(text, "sum")) return;  // which may rightly take minutes
  Evaluator evaluator(NamesAt(description, description.AllPoints().front()));
  evaluator.Substitute(description.variants.front().program.options);
  for (const BufferEntry& buffer : description.buffers) {
    if (buffer.count) evaluator.Whole(*buffer.count);
    if (!buffer.fill) continue;
    for (const auto& [field, settings] : buffer.fill->fields) {
      Evaluator::Fill(Numbers(4, {NumberType::Kind::kSigned, 4}), settings.front(), evaluator.names(), field);
    }
  }
}

void Digest(std::string_view text) try {
  if (ParseNpyHeader(text, text.size())) return;
  opencl::JoinSources({"k.cl"}, [&](const std::string& name) {
    return name == "k.cl" ? std::optional<std::string>(text) : std::nullopt;
  });
  DigestDescription(text);
} catch (const Error&) {
  // A refusal is the right end for most inputs.
}

}  // namespace
}  // namespace clgauge

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clgauge::Digest({reinterpret_cast<const char*>(data), size});
  return 0;
}
