#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "description/case_of.h"
#include "description/resolve.h"
#include "execute/prepared_case.h"
#include "support/files.h"

namespace clgauge::test {

inline DeviceContext& Context() {
  static DeviceContext context("");
  return context;
}

template <typename T>
std::string BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Runs and verifies a workload under each poison, as a row does. Throws WrongResult.
inline Verdict Verify(const Workload& workload) {
  const Case described = CaseOf(workload, Context());
  Instance instance(described.problem);
  PreparedCase prepared(Context(), described, instance);
  Verdict verdict;
  for (const std::uint32_t poison : kPoisons) {
    prepared.Poison(poison);
    prepared.Run();
    verdict = prepared.Verify();
  }
  return verdict;
}

inline Workload ResolveFirst(const Description& description, const std::string& variant = "opencl") {
  return Resolve(description, description.AllPoints().front(), variant, Context());
}

// A user's folder, with a space in its name, and its description k.toml of the source k.cl.
class Project {
 public:
  explicit Project(std::string_view source) { Write("k.cl", source); }

  std::filesystem::path folder() const { return scratch_.path() / "my project"; }

  void Write(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories((folder() / name).parent_path());
    ReplaceFile(folder() / name, content);
  }

  Description Describe(const std::string& rest) const {
    Write("k.toml", "source = 'k.cl'\n" + rest);
    return ReadDescription(folder() / "k.toml");
  }

  Workload Resolve(const std::string& rest, const std::string& variant = "opencl") const {
    return ResolveFirst(Describe(rest), variant);
  }

  // Whether there was a check to pass. Throws WrongResult.
  bool Verifies(const std::string& rest, const std::string& variant = "opencl") const {
    return Verify(Resolve(rest, variant)).is_checked;
  }

 private:
  ScratchDirectory scratch_;
};

}  // namespace clgauge::test
