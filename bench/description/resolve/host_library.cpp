#include "description/resolve/host_library.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <variant>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "opencl/session.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDefaultFlags = "-std=c++20 -O3 -march=native -ltbb";

// Follows the user's file. A vector or a struct goes to any class of its size, and an array of vectors also
// to a pointer to their numbers.
constexpr std::string_view kConversions = R"(#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
namespace clgauge_host {
template <typename T, typename Number>
constexpr bool kIsNumber = std::is_arithmetic<T>::value && sizeof(T) == sizeof(Number) &&
                           std::is_floating_point<T>::value == std::is_floating_point<Number>::value;
template <typename T, std::size_t kBytes>
constexpr bool kIsAggregate = !std::is_scalar<T>::value && sizeof(T) == kBytes;
struct NoNumber { char none[3]; };
template <typename Number, std::size_t kBytes, bool kIsConst>
struct Array {
  void* address;
  template <typename T, typename = std::enable_if_t<!kIsConst || std::is_const<T>::value>,
            typename Sized = std::conditional_t<std::is_void<T>::value, Number, T>,
            typename = std::enable_if_t<std::is_void<T>::value || kIsNumber<Sized, Number> ||
                                        kIsAggregate<Sized, kBytes>>>
  operator T*() const { return static_cast<T*>(address); }
};
template <std::size_t kBytes>
struct Aggregate {
  void* address;
  template <typename T, typename = std::enable_if_t<kIsAggregate<T, kBytes>>>
  operator T() const { T value; std::memcpy(static_cast<void*>(&value), address, kBytes); return value; }
};
template <typename Call, typename Fallback, typename... Arguments>
auto Prefer(int, Call call, Fallback, Arguments... arguments) -> decltype(void(call(arguments...))) {
  call(arguments...);
}
template <typename Call, typename Fallback, typename... Arguments>
void Prefer(long, Call, Fallback fallback, Arguments... arguments) { fallback(arguments...); }
}
)";

std::string NumberName(const ElementType& type) {
  if (type.is_struct()) return "clgauge_host::NoNumber";
  const NumberType number = type.fields.at("").number;
  if (number.is_floating() && number.bytes > sizeof(std::uint16_t)) return number.Name();
  return fmt::format("std::{}int{}_t", number.kind == NumberType::Kind::kSigned ? "" : "u", 8 * number.bytes);
}

std::string Expression(const HostArgument& argument, std::size_t index) {
  const ElementType& type = argument.type;
  if (std::holds_alternative<NullBuffer>(argument.value)) return "nullptr";
  if (std::holds_alternative<std::string>(argument.value)) {
    return fmt::format("clgauge_host::Array<{}, {}, {}>{{at[{}]}}", NumberName(type), type.bytes,
                       argument.is_read_only, index);
  }
  if (!type.is_struct() && type.fields.at("").lanes == 1) {
    return fmt::format("*static_cast<{}*>(at[{}])", NumberName(type), index);
  }
  return fmt::format("clgauge_host::Aggregate<{}>{{at[{}]}}", type.bytes, index);
}

// From the rules that -MMD writes for make.
std::vector<fs::path> Prerequisites(std::string rules, const fs::path& folder) {
  constexpr std::string_view kOwnSpace = "\x01";
  for (const auto& [from, to] : std::vector<std::pair<std::string, std::string_view>>{
           {"\\\n", " "}, {"\n", " "}, {"\\ ", kOwnSpace}, {"\\#", "#"}, {"$$", "$"}}) {
    boost::replace_all(rules, from, to);
  }
  std::vector<fs::path> files;
  for (const std::string& word : Split(rules, ' ')) {
    if (word.empty() || word.ends_with(':')) continue;
    files.push_back((folder / boost::replace_all_copy(word, kOwnSpace, " ")).lexically_normal());
  }
  return files;
}

HostLibrary RunCompiler(const std::string& compiler, const std::string& source, const std::string& flags,
                        const std::string& wrappers, const fs::path& folder) {
  const ScratchDirectory scratch;
  const fs::path calls = scratch.path() / "clgauge-calls.cpp";
  const fs::path binary = scratch.path() / "host.so";
  ReplaceFile(calls, fmt::format("#include \"{}\"\n{}", source, wrappers));
  // The flags come last, as libraries must. A shell splits them, as it would in a makefile.
  const std::string line = fmt::format(
      "{} -shared -fPIC -fno-semantic-interposition -Wl,--no-undefined -MMD -MF - -iquote . -o {} {} {}",
      compiler, ShellQuote(binary.string()), ShellQuote(calls.string()), flags);
  const Completed compiled = RunCommand({.words = {"sh", "-c", line}, .directory = folder});
  if (!compiled.exit.ok()) {
    const std::string message =
        boost::replace_all_copy(ValidUtf8(compiled.err), scratch.path().string() + "/", "");
    throw opencl::BuildFailure("{}: {} {}\n{}", source, compiler, compiled.exit.Describe(), Trim(message));
  }
  HostLibrary library{ReadFile(binary), Prerequisites(compiled.out, folder)};
  std::erase(library.sources, calls.lexically_normal());
  return library;
}

}  // namespace

HostCall HostFunctions::Call(const std::string& function, const std::vector<HostArgument>& arguments,
                             const Extent& global, bool timed) {
  HostCall call{.timed = timed};
  std::string expressions;
  for (const HostArgument& argument : arguments) {
    expressions += ", " + Expression(argument, call.arguments.size());
    call.arguments.push_back(argument.value);
  }
  std::string sizes;
  for (const std::size_t size : global) {
    sizes += fmt::format(", *static_cast<std::size_t*>(at[{}])", call.arguments.size());
    call.arguments.emplace_back(ScalarOf(size));
  }
  const std::string body = fmt::format(
      "clgauge_host::Prefer(0, [=](auto... all) -> decltype(void({0}(all...{1}))) {{ {0}(all...{1}); }},\n"
      "[](auto... all) {{ {0}(all...); }}{2});",
      function, sizes, expressions);
  call.function = wrappers_.try_emplace(body, fmt::format("clgauge_call_{}", wrappers_.size())).first->second;
  return call;
}

HostLibrary HostFunctions::Compile(const HostEntry& host, const Description& description,
                                   Evaluator& evaluator) && {
  const std::string source = evaluator.SourceName(description, host.source);
  const std::string compiler = host.compiler ? evaluator.Substitute(*host.compiler) : "c++";
  const std::string flags =
      fmt::format("{} {}", kDefaultFlags, host.flags ? evaluator.Substitute(*host.flags) : "");
  std::string wrappers(kConversions);
  for (const auto& [body, name] : wrappers_) {
    wrappers += fmt::format(
        "extern \"C\" __attribute__((visibility(\"default\"))) void {}(void** at) {{\n{}\n}}\n", name, body);
  }

  static std::map<std::vector<std::string>, std::variant<HostLibrary, std::string>> compiled;
  const std::vector<std::string> key{
      description.folder, compiler, ReadFile(description.folder / source), source, flags, wrappers};
  if (!compiled.contains(key)) {
    try {
      compiled.emplace(key, RunCompiler(compiler, source, flags, wrappers, description.folder));
    } catch (const opencl::BuildFailure& failure) {
      compiled.emplace(key, failure.what());
    }
  }
  if (const auto* failure = std::get_if<std::string>(&compiled.at(key)))
    throw opencl::BuildFailure("{}", *failure);
  return std::get<HostLibrary>(compiled.at(key));
}

}  // namespace clgauge
