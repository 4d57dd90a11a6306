#include "init/skeleton.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "description/description.h"
#include "description/wording.h"
#include "description/write/toml_tree.h"
#include "support/errors.h"
#include "support/text.h"

namespace clgauge {
namespace {

using source::KernelFacts;
using source::Parameter;
using source::Space;
using Kind = Parameter::Kind;

constexpr std::size_t kMostListedFields = 32;

std::string Quoted(std::string_view text) { return TomlTree::Text(text).Inline(); }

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

std::string Blanks(std::size_t count) { return List(std::vector(count, Blank())); }

bool IsStruct(const Parameter& parameter) {
  return !parameter.fields.empty() && !parameter.fields[0].name.empty();
}

// A value for each field. A large struct lists only the first element of each array; the others are zero.
std::string FieldTable(const Parameter& parameter, std::string (*value_of)(const Field&)) {
  std::vector<std::string> members;
  for (const auto& [name, field] : parameter.fields) {
    const bool is_first = boost::replace_all_copy(name, "[0]", "").find('[') == std::string::npos;
    if (!is_first && parameter.fields.size() > kMostListedFields) continue;
    members.push_back(fmt::format("{} = {}", IsWord(name) ? name : Quoted(name), value_of(field)));
  }
  return InlineTable(members);
}

// Integers may be indices, which only the user knows the range of.
std::string FillOf(const Field& field) { return field.number.is_floating() ? Quoted("rand(0, 1)") : Blank(); }

std::string FillOf(const Parameter& buffer) {
  if (buffer.fields.empty()) return Blank();
  if (IsStruct(buffer)) return FieldTable(buffer, FillOf);
  const Field& field = buffer.fields[0].field;
  return buffer.kind == Kind::kImage && !field.number.is_floating() ? Quoted("rand(0, 256)") : FillOf(field);
}

// What belongs in `args`, since no param or buffer can stand for it.
std::optional<std::string> ArgumentFor(const Parameter& parameter) {
  if (parameter.space == Space::kLocal) return Blank();
  if (parameter.kind == Kind::kSampler) return R"({ addressing = "clamp_to_edge", filter = "nearest" })";
  if (parameter.kind != Kind::kValue || parameter.fields.empty()) return std::nullopt;
  if (IsStruct(parameter))
    return FieldTable(parameter, [](const Field& field) { return Blanks(field.lanes); });
  const std::size_t lanes = parameter.fields[0].field.lanes;
  return lanes == 1 ? std::nullopt : std::optional(Blanks(lanes));
}

std::optional<std::string> BoundOf(const KernelFacts& kernel) {
  return kernel.dimensions == 1 ? kernel.bound : std::nullopt;
}

std::string Sizes(const KernelFacts& kernel) {
  const std::optional<std::string> bound = BoundOf(kernel);
  Extent required = kernel.required_local;
  while (required.size() > kernel.dimensions && required.back() == 1) required.pop_back();
  const std::string blanks = Blanks(std::max(required.size(), kernel.dimensions));
  if (!required.empty()) {
    const bool is_known = bound && required.size() == 1;
    return Line("global", is_known ? Quoted(fmt::format("up({}, {})", *bound, required[0])) : blanks,
                "a multiple of the required local size, " + ExtentText(required));
  }
  if (kernel.group_dependence) {
    return Line("global", blanks, "work-items, a multiple of the local size") +
           Line("local", blanks, "the kernel uses " + kernel.group_dependence->text);
  }
  return Line("global", bound ? Quoted(*bound) : blanks, "work-items; add `local` to choose their groups");
}

// What the kernels do with the buffer of one name, in the order that they run.
class BufferUse {
 public:
  void Add(const Parameter& parameter, const KernelFacts& kernel) {
    if (!is_used_) {
      parameter_ = parameter;
      is_used_ = parameter.is_read || parameter.is_written;
      count_ = parameter.is_indexed_by_global_id ? BoundOf(kernel) : std::nullopt;
    } else if ((parameter.is_read || parameter.is_written) &&
               (!parameter.is_indexed_by_global_id || BoundOf(kernel) != count_)) {
      count_.reset();
    }
    is_input_ = is_input_ || (parameter.is_read && !parameter.is_written_first && !is_written_);
    is_written_ = is_written_ || parameter.is_written;
  }

  std::string Entry() const {
    std::vector<std::string> keys{"count = " + (count_ ? Quoted(*count_) : Blank())};
    if (parameter_.kind == Kind::kImage) {
      keys = {"width = " + Blank(), "height = " + Blank(), "type = " + Quoted(parameter_.type)};
    }
    if (parameter_.element_bytes == 0) keys.push_back("type = " + Blank());
    if (is_input_ || !is_written_) keys.push_back("fill = " + (is_used_ ? FillOf(parameter_) : "0"));
    return Line(parameter_.name, InlineTable(keys), parameter_.declaration);
  }

 private:
  Parameter parameter_;
  std::optional<std::string> count_;
  bool is_used_ = false;
  bool is_input_ = false;  // it is read before anything writes it
  bool is_written_ = false;
};

class Skeleton {
 public:
  void Add(const KernelFacts& kernel) {
    std::vector<std::string> arguments;
    for (const Parameter& parameter : kernel.parameters) {
      if (const std::optional<std::string> value = ArgumentFor(parameter)) {
        arguments.push_back(fmt::format("{} = {}", parameter.name, *value));
      } else if (parameter.kind != Kind::kValue) {
        if (!buffers_.contains(parameter.name)) buffer_order_.push_back(parameter.name);
        buffers_[parameter.name].Add(parameter, kernel);
        if (parameter.is_written) result_ = parameter.name;
      } else if (param_names_.insert(parameter.name).second) {
        params_ += Line(parameter.name, Blank(), parameter.declaration);
      }
    }
    runs_ += fmt::format("\n[[run]]\nkernel = {}\n{}", Quoted(kernel.name), Sizes(kernel));
    if (!arguments.empty()) runs_ += fmt::format("args = {}\n", InlineTable(arguments));
  }

  std::string Tables() const {
    std::string buffers;
    for (const std::string& name : buffer_order_) buffers += buffers_.at(name).Entry();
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
                       params_, buffers, runs_, Quoted(result_));
  }

 private:
  std::set<std::string> param_names_;
  std::string params_;
  std::map<std::string, BufferUse> buffers_;
  std::vector<std::string> buffer_order_;
  std::string runs_;
  std::string result_ = "out";
};

}  // namespace

std::string WriteSkeleton(const SkeletonRequest& request, const std::vector<KernelFacts>& kernels) {
  const std::string source = Join(request.files, ", ");
  if (kernels.empty()) throw UsageError("there is no kernel in {}", source);
  Skeleton skeleton;
  if (request.kernels.empty())
    std::ranges::for_each(kernels, [&](const KernelFacts& one) { skeleton.Add(one); });
  for (const std::string& name : request.kernels) {
    const auto kernel = std::ranges::find(kernels, name, &KernelFacts::name);
    if (kernel == kernels.end()) {
      throw UsageError("there is no kernel '{}' in {}, only {}", name, source, ListNames(kernels));
    }
    skeleton.Add(*kernel);
  }
  std::vector<TomlTree> files(request.files.size());
  std::ranges::transform(request.files, files.begin(), TomlTree::Verbatim);
  std::string text = fmt::format("source = {}\n", TomlTree::OneOrList(std::move(files)).Inline());
  if (!request.options.empty())
    text += fmt::format("options = {}\n", TomlTree::Verbatim(request.options).Inline());
  text +=
      "# bytes = \"8 * n\"  # read and written, for a row's rate; `flops` likewise. diagnose counts both "
      "itself.\n";
  return text + skeleton.Tables();
}

}  // namespace clgauge
