// A libFuzzer target: any bytes are either refused, or are a result that can be written, read again and
// compared. To run it on a folder of sample results:
//   clang++ -std=c++20 -O1 -fsanitize=fuzzer,address,undefined -Ibench tests/fuzz/result_fuzzer.cpp
//     bench/results/*.cpp bench/stats/*.cpp bench/tracking/{compare/comparison,settings/rules}.cpp
//     bench/tracking/runs/{anonymise,context,machine,measurements}.cpp
//     build/bench/support/libclgauge_support.a -lfmt -o build/result_fuzzer
//   build/result_fuzzer FOLDER -max_total_time=120
#include <cstdint>
#include <cstdlib>

#include "results/read.h"
#include "results/write.h"
#include "support/errors.h"
#include "tracking/compare/comparison.h"

namespace clgauge {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  results::Document document;
  try {
    document = results::ParseDocument({reinterpret_cast<const char*>(data), size}, "input");
  } catch (const UsageError&) {
    return 0;
  }
  const results::Document again = results::ParseDocument(results::ToJson(document), "output");
  if (again.rows.size() != document.rows.size()) std::abort();
  tracking::Compare(tracking::Reduce(document), tracking::Reduce(again), {});
  return 0;
}

}  // namespace clgauge
