// A libFuzzer target: any bytes are either refused, or are a kernel description whose expressions can be
// evaluated. After a build, from the project's root:
/*
  clang++ -std=c++20 -O1 -fsanitize=fuzzer,address,undefined -DTOML_HEADER_ONLY=0 -Ibench -I. \
    tests/fuzz/description_fuzzer.cpp bench/custom/{description*,evaluator,number_type}.cpp \
    build/bench/harness/libclgauge_harness.a build/bench/support/libclgauge_support.a \
    build/reference/libclgauge_reference.a -lfmt -lmuparser -ltbb -ltomlplusplus -lxxhash -o build/fuzzer
  mkdir -p build/corpus && build/fuzzer build/corpus docs/examples -max_total_time=120
*/
#include <cstddef>
#include <cstdint>

#include "description/description.h"
#include "description/evaluator.h"

namespace clgauge {
namespace {

// All that is done with a description before a device is asked.
void Digest(std::string_view text) try {
  const Description description = ParseDescription(text, "fuzz.toml");
  Evaluator evaluator(NamesAt(description, description.AllPoints().front()));
  for (const BufferEntry& buffer : description.buffers) {
    if (buffer.count) evaluator.Whole(*buffer.count);
    if (!buffer.fill) continue;
    for (const auto& [field, settings] : buffer.fill->fields) {
      Evaluator::Fill(Numbers(4, {NumberType::Kind::kSigned, 4}), settings.front(), evaluator.names(), field);
    }
  }
} catch (const UsageError&) {
  // A refusal is the right end for most inputs.
}

}  // namespace
}  // namespace clgauge

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clgauge::Digest({reinterpret_cast<const char*>(data), size});
  return 0;
}
