#include "description/skeleton.h"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "description/description.h"
#include "description/source_outline.h"
#include "description/wording.h"
#include "support/text.h"

namespace clgauge {
namespace {

using Kind = Parameter::Kind;

std::string Quoted(std::string_view text) {
  return '"' + boost::replace_all_copy(boost::replace_all_copy(OneLine(text), "\\", "\\\\"), "\"", "\\\"") +
         '"';
}

// Quoted so that no brace is taken for an {expression}.
std::string Verbatim(const std::string& text) {
  return Quoted(boost::replace_all_copy(boost::replace_all_copy(text, "{", "{{"), "}", "}}"));
}

std::string Blank() { return Quoted(kBlank); }

std::string Line(std::string_view key, std::string_view value, std::string_view comment) {
  return fmt::format("{:<55} # {}\n", fmt::format("{} = {}", key, value), comment);
}

std::string List(const std::vector<std::string>& values) {
  return values.size() == 1 ? values.front() : fmt::format("[{}]", Join(values, ", "));
}

std::string InlineTable(const std::vector<std::string>& members) {
  return fmt::format("{{ {} }}", Join(members, ", "));
}

class Skeleton {
 public:
  explicit Skeleton(const Inspector& inspector)
      : inspector_(inspector),
        outline_(opencl::SourceOf(inspector.program()).text, inspector.program().options) {}

  void Add(const Signature& kernel) {
    const KernelText text = outline_.Kernel(kernel.name);
    std::optional<std::string> bound = text.Dimensions() == 1 ? text.Bound() : std::nullopt;
    if (bound && std::ranges::count(kernel.parameters, *bound, &Parameter::name) == 0) bound.reset();

    std::vector<std::string> arguments;
    for (const Parameter& parameter : kernel.parameters) {
      if (const std::optional<std::string> value = ArgumentFor(parameter)) {
        arguments.push_back(fmt::format("{} = {}", parameter.name, *value));
      } else if (!declared_.insert(parameter.name).second) {
        continue;
      } else if (parameter.takes_buffer()) {
        AddBuffer(parameter, text, bound);
      } else {
        params_ += Line(parameter.name, Blank(), parameter.type);
      }
    }
    runs_ += fmt::format("\n[[run]]\nkernel = {}\n{}", Quoted(kernel.name), Sizes(kernel, text, bound));
    if (!arguments.empty()) runs_ += fmt::format("args = {}\n", InlineTable(arguments));
  }

  std::string Tables() const {
    return fmt::format(R"(
[params]  # a list, as [1024, 4096], is swept
{}
[buffers]  # a buffer without a fill is an output
{}{}
# Without a check, rows say UNVERIFIED. Here name(k) is number k of that buffer as it was filled.
# [[check]]
# buffer = {}
# expect = "an expression of i"
)",
                       params_, buffers_, runs_, Quoted(result_));
  }

 private:
  // What belongs in `args`, since no param or buffer can stand for it.
  std::optional<std::string> ArgumentFor(const Parameter& parameter) const {
    if (parameter.kind == Kind::kLocal) return Blank();
    if (parameter.kind == Kind::kSampler) return R"({ addressing = "clamp_to_edge", filter = "nearest" })";
    if (parameter.kind != Kind::kValue) return std::nullopt;
    if (const auto fields = outline_.StructFields(parameter.type)) return BlankFields(*fields);
    const ElementType type = inspector_.TypeOf(parameter.type, {});
    if (type.is_struct()) return Blank();
    const std::size_t lanes = type.fields.at("").lanes;
    return lanes == 1 ? std::nullopt : std::optional(List(std::vector(lanes, Blank())));
  }

  static std::string BlankFields(std::vector<std::string> fields) {
    for (std::string& field : fields)
      field = fmt::format("{} = {}", IsWord(field) ? field : Quoted(field), Blank());
    return InlineTable(fields);
  }

  // Integers may be indices, which only the user knows the range of.
  std::string FillFor(const Parameter& parameter) const {
    if (parameter.kind == Kind::kImage) return Quoted("rand(0, 1)");
    if (const auto fields = outline_.StructFields(parameter.type)) return BlankFields(*fields);
    if (parameter.type == "void") return Blank();
    const ElementType type = inspector_.TypeOf(parameter.type, {});
    return !type.is_struct() && type.fields.at("").number.is_floating() ? Quoted("rand(0, 1)") : Blank();
  }

  void AddBuffer(const Parameter& parameter, const KernelText& text,
                 const std::optional<std::string>& bound) {
    const bool is_image = parameter.kind == Kind::kImage;
    std::vector<std::string> keys;
    if (is_image) {
      keys = {"width = " + Blank(), "height = " + Blank(), "type = " + Quoted("float4")};
    } else {
      keys = {"count = " + (bound && text.IndexesByGlobalId(parameter.name) ? Quoted(*bound) : Blank())};
    }
    if (parameter.type == "void") keys.push_back("type = " + Blank());
    if (parameter.is_read_only || !(is_image || text.OnlyAssigns(parameter.name))) {
      keys.push_back("fill = " + FillFor(parameter));
    }
    if (!parameter.is_read_only && (is_image || !text.OnlyReads(parameter.name))) result_ = parameter.name;
    buffers_ += Line(parameter.name, InlineTable(keys), parameter.Declaration());
  }

  static std::string Sizes(const Signature& kernel, const KernelText& text,
                           const std::optional<std::string>& bound) {
    Extent required = kernel.required_local;
    while (required.size() > text.Dimensions() && required.back() == 1) required.pop_back();
    const std::vector<std::string> blanks(std::max(required.size(), text.Dimensions()), Blank());
    if (!required.empty()) {
      const std::string comment = "a multiple of the required local size, " + ExtentText(required);
      const bool is_known = bound && required.size() == 1;
      return Line("global", is_known ? Quoted(fmt::format("up({}, {})", *bound, required[0])) : List(blanks),
                  comment);
    }
    if (const auto sign = text.GroupDependence()) {
      return Line("global", List(blanks), "work-items, a multiple of the local size") +
             Line("local", List(blanks), "the kernel uses " + *sign);
    }
    return Line("global", bound ? Quoted(*bound) : List(blanks),
                "work-items; add `local` to choose their groups");
  }

  const Inspector& inspector_;
  SourceOutline outline_;
  std::set<std::string> declared_;
  std::string params_;
  std::string buffers_;
  std::string runs_;
  std::string result_ = "out";
};

}  // namespace

std::string WriteSkeleton(const SkeletonRequest& request, const Inspector& inspector) {
  const std::vector<Signature>& kernels = inspector.kernels();
  Skeleton skeleton(inspector);
  if (request.kernels.empty())
    std::ranges::for_each(kernels, [&](const Signature& one) { skeleton.Add(one); });
  for (const std::string& name : request.kernels) {
    const auto kernel = std::ranges::find(kernels, name, &Signature::name);
    if (kernel == kernels.end()) {
      throw UsageError("{} has no kernel '{}'; it has {}", request.source, name, ListNames(kernels));
    }
    skeleton.Add(*kernel);
  }
  std::string text = fmt::format("source = {}\n", Verbatim(request.source));
  if (!request.options.empty()) text += fmt::format("options = {}\n", Verbatim(request.options));
  text +=
      "# bytes = \"8 * n\"  # read and written, for a rate and its share of the ceiling; `flops` likewise\n";
  return text + skeleton.Tables();
}

}  // namespace clgauge
