#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "description/data_file.h"
#include "description/inspector.h"
#include "description/resolve/codes.h"
#include "description/verify/comparison.h"
#include "description/write/folder.h"
#include "description/writer.h"
#include "opencl/session.h"
#include "support/text.h"

namespace clgauge {
namespace {

constexpr std::string_view kVariedMark = "# In the program, these varied: ";
constexpr std::string_view kCapturedMark = "# A launch that was captured from a program.\n";

namespace fs = std::filesystem;

std::optional<std::string> WordFor(std::uint32_t code, const Codes& codes) {
  const auto found = std::ranges::find(codes, code, &Codes::value_type::second);
  return found == codes.end() ? std::nullopt : std::optional(found->first);
}

TomlTree SamplerTable(const ImageSampler& sampler) {
  TomlTree table;
  table.Set("addressing", TomlTree::Text(WordFor(sampler.addressing, kAddressingModes).value_or("none")));
  table.Set("filter", TomlTree::Text(WordFor(sampler.filter, kFilters).value_or("nearest")));
  if (sampler.normalized) table.Set("normalized", TomlTree::True());
  return table;
}

// Returns the type of a pixel.
ElementType WriteImage(const ImageShape& image, TomlTree& table) {
  const std::optional<std::string> order = WordFor(image.channel_order, kChannelOrders);
  const std::optional<std::string> plain = WordFor(image.channel_type, kChannelTypes);
  const std::optional<std::string> number =
      plain ? plain : WordFor(image.channel_type, kNormalizedChannelTypes);
  if (!order || !number) {
    throw Unsupported("an image of channel order {:#x} and type {:#x} cannot be described",
                      image.channel_order, image.channel_type);
  }
  table.Set("width", TomlTree::Whole(image.width));
  table.Set("height", TomlTree::Whole(image.height));
  if (image.depth > 0) table.Set("depth", TomlTree::Whole(image.depth));
  if (image.layers > 0) table.Set("layers", TomlTree::Whole(image.layers));
  if (!plain) table.Set("normalized", TomlTree::True());
  if (!std::string("rgba").starts_with(*order)) table.Set("channels", TomlTree::Text(*order));
  return BuiltInType(*number + (order->size() > 1 ? std::to_string(order->size()) : "")).value();
}

// The shortest text that reads back as this number. Nothing unless a param can hold it.
std::optional<TomlTree> NumberText(const Numbers& numbers, std::size_t lane) {
  const double value = numbers.Get(lane);
  if (!numbers.type().is_floating()) {
    if (std::abs(value) >= static_cast<double>(kLargestExact)) return std::nullopt;
    return TomlTree::Whole(static_cast<std::int64_t>(value));
  }
  if (!std::isnormal(value) && (value != 0 || std::signbit(value))) return std::nullopt;
  if (numbers.type().bytes != sizeof(float)) return TomlTree::Real(value);
  const double shortest = std::stod(fmt::to_string(static_cast<float>(value)));
  return TomlTree::Real(static_cast<float>(shortest) == static_cast<float>(value) ? shortest : value);
}

TomlTree BytesText(const Scalar& scalar) {
  std::string text(kBytesPrefix);
  for (const std::byte byte : scalar.bytes) text += fmt::format("{:02x}", std::to_integer<int>(byte));
  return TomlTree::Text(text);
}

// One for each lane. None for a struct, or if a number has no text.
std::vector<TomlTree> LaneTexts(const Scalar& scalar, const ElementType& type) {
  if (type.is_struct() || type.bytes != scalar.bytes.size()) return {};
  const HostArray stored(type.bytes);
  std::ranges::copy(scalar.bytes, stored.bytes().begin());
  const Numbers lanes(stored, type.bytes, type.fields.at(""));
  std::vector<TomlTree> texts;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    const std::optional<TomlTree> text = NumberText(lanes, lane);
    if (!text) return {};
    texts.push_back(*text);
  }
  return texts;
}

// So that a sum near zero may round differently, as in any other order of its terms.
std::optional<double> AbsoluteTolerance(const fs::path& result, std::size_t padding,
                                        const ElementType& type) {
  if (type.is_struct() || padding > 0 || !type.fields.at("").number.is_floating()) return std::nullopt;
  const HostArray contents = DataFile({result}, type).Read();
  const Field field = type.fields.at("");
  const double tolerance =
      DefaultTolerance(field.number) * TypicalMagnitude(Numbers(contents, type.bytes, field));
  return std::isnormal(tolerance) ? std::optional(std::stod(fmt::format("{:.1e}", tolerance))) : std::nullopt;
}

class Describer {
 public:
  Describer(const std::string& name, const CapturedLaunch& captured, DeviceContext* context)
      : name_(name), captured_(captured), folder_{.is_private = true} {
    if (context != nullptr) Inspect(*context);
    AddProgram(captured.program, name, root_, folder_);
    root_.Set("params", {});
    root_.Set("buffers", {});
    NameBuffers();
    WriteLaunch();
    for (const CapturedBuffer& buffer : captured.buffers) WriteBuffer(buffer);
    if (!checks_.empty()) root_.Set("check", TomlTree::List(checks_));
    folder_.texts[name + ".toml"] = std::string(kCapturedMark) + CommentOnVaried() + root_.Document();
  }

  DescriptionFolder Take() && { return std::move(folder_); }

 private:
  void Inspect(DeviceContext& context) try {
    const std::vector<Signature>& kernels = inspector_.emplace(context, captured_.program).kernels();
    const auto kernel = std::ranges::find(kernels, captured_.launch.kernel, &Signature::name);
    if (kernel != kernels.end() && kernel->parameters.size() == captured_.launch.arguments.size()) {
      parameters_ = kernel->parameters;
    }
  } catch (const opencl::BuildFailure&) {
    parameters_.clear();
  }

  // Nothing for an argument that is known only by its position, and for a void pointer.
  std::optional<ElementType> TypeOf(std::size_t argument) const try {
    if (parameters_.empty() || !inspector_ || parameters_[argument].type == "void") return std::nullopt;
    return inspector_->TypeOf(parameters_[argument].type, {});
  } catch (const opencl::BuildFailure&) {
    return std::nullopt;
  }

  // After the first argument that takes each.
  void NameBuffers() {
    const std::vector<Argument>& arguments = captured_.launch.arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto* buffer = std::get_if<std::string>(&arguments[i]);
      if (buffer == nullptr) continue;
      first_arguments_.try_emplace(*buffer, i);
      names_.try_emplace(*buffer, parameters_.empty() ? fmt::format("argument{}", i) : parameters_[i].name);
    }
    for (const CapturedBuffer& buffer : captured_.buffers) {
      if (buffer.view && names_.contains(buffer.name))
        names_.try_emplace(buffer.view->parent, "whole_" + names_.at(buffer.name));
    }
  }

  void WriteLaunch() {
    const Launch& launch = captured_.launch;
    TomlTree run;
    run.Set("kernel", TomlTree::Verbatim(launch.kernel));
    run.Set("global", TomlTree::Sizes(launch.global));
    if (!launch.local.empty()) run.Set("local", TomlTree::Sizes(launch.local));
    if (std::ranges::any_of(launch.offset, [](std::size_t at) { return at > 0; })) {
      run.Set("offset", TomlTree::Sizes(launch.offset));
    }
    std::vector<TomlTree> listed;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const std::optional<TomlTree> value =
          std::visit([&](const auto& argument) { return ValueOf(argument, i); }, launch.arguments[i]);
      if (value && parameters_.empty()) listed.push_back(*value);
      if (value && !parameters_.empty()) run["args"].Set(parameters_[i].name, *value);
    }
    if (!listed.empty()) run.Set("args", TomlTree::List(listed));
    root_.Set("run", TomlTree::List({run}));
  }

  std::string CommentOnVaried() const {
    std::vector<std::string> names;
    names.reserve(captured_.varied_arguments.size());
    for (const std::size_t i : captured_.varied_arguments)
      names.push_back(i < parameters_.size() ? parameters_[i].name : fmt::format("argument {}", i));
    names.insert(names.end(), captured_.varied_otherwise.begin(), captured_.varied_otherwise.end());
    return names.empty() ? "" : fmt::format("{}{}.\n", kVariedMark, OneLine(Listed(names)));
  }

  // Each gives nothing for an argument that binds by its name.
  std::optional<TomlTree> ValueOf(const std::string& buffer, std::size_t i) const {
    if (!parameters_.empty() && parameters_[i].name == names_.at(buffer)) return std::nullopt;
    return TomlTree::Text(names_.at(buffer));
  }
  std::optional<TomlTree> ValueOf(const Scalar& scalar, std::size_t i) {
    const std::optional<ElementType> type = TypeOf(i);
    const std::vector<TomlTree> lanes = type ? LaneTexts(scalar, *type) : std::vector<TomlTree>();
    if (lanes.size() != 1) return lanes.empty() ? BytesText(scalar) : TomlTree::List(lanes);
    root_["params"].Set(parameters_[i].name, lanes.front());
    return std::nullopt;
  }
  std::optional<TomlTree> ValueOf(const LocalMemory& local, std::size_t i) const {
    const std::optional<ElementType> type = TypeOf(i);
    if (type && local.bytes % type->bytes == 0) return TomlTree::Whole(local.bytes / type->bytes);
    return TomlTree::Text(fmt::format("{}{}", kBytesPrefix, local.bytes));
  }
  static std::optional<TomlTree> ValueOf(const ImageSampler& sampler, std::size_t /*i*/) {
    return SamplerTable(sampler);
  }
  static std::optional<TomlTree> ValueOf(NullBuffer /*null*/, std::size_t /*i*/) {
    return TomlTree::Text(kNullArgument);
  }

  // The type of the first argument that takes the buffer, or else a part of it.
  std::optional<ElementType> PointedType(const CapturedBuffer& buffer) const {
    if (first_arguments_.contains(buffer.name)) return TypeOf(first_arguments_.at(buffer.name));
    for (const CapturedBuffer& part : captured_.buffers) {
      if (part.view && part.view->parent == buffer.name) return PointedType(part);
    }
    return std::nullopt;
  }

  void WriteBuffer(const CapturedBuffer& buffer) {
    if (!names_.contains(buffer.name)) return;
    const std::string& name = names_.at(buffer.name);
    TomlTree table;
    std::optional<ElementType> pointed = buffer.image ? std::nullopt : PointedType(buffer);
    if (pointed && buffer.view && buffer.bytes % pointed->bytes != 0) pointed.reset();  // it cannot be padded
    const ElementType type =
        buffer.image ? WriteImage(*buffer.image, table) : pointed.value_or(BuiltInType("uchar").value());
    if (!pointed || !first_arguments_.contains(buffer.name)) table.Set("type", TomlTree::Verbatim(type.name));

    const std::size_t padding = RoundUp(buffer.bytes, type.bytes) - buffer.bytes;
    const auto add_file = [&](const fs::path& from, std::string_view ending, TomlTree& to) {
      const fs::path file = fs::path(name_) / fmt::format("{}.{}", name, ending);
      folder_.copies[file] = {from, padding};
      to.Set("file", TomlTree::Verbatim(file));
    };
    if (buffer.view) {
      table.Set("within", TomlTree::Text(names_.at(buffer.view->parent)));
      table.Set("byte_offset", TomlTree::Whole(buffer.view->byte_offset));
      table.Set("count", TomlTree::Whole(buffer.bytes / type.bytes));
    } else {
      add_file(buffer.contents, "before.bin", table);
    }
    root_["buffers"].Set(name, table);

    if (!buffer.result) return;
    TomlTree& check = checks_.emplace_back();
    check.Set("buffer", TomlTree::Text(name));
    add_file(*buffer.result, "after.bin", check);
    if (const auto tolerance = AbsoluteTolerance(*buffer.result, padding, type))
      check.Set("atol", TomlTree::Real(*tolerance));
  }

  std::string name_;
  const CapturedLaunch& captured_;
  std::optional<Inspector> inspector_;
  std::vector<Parameter> parameters_;  // empty if they are not known
  std::map<std::string, std::string> names_;
  std::map<std::string, std::size_t> first_arguments_;
  TomlTree root_;
  std::vector<TomlTree> checks_;
  DescriptionFolder folder_;
};

}  // namespace

DescriptionFolder DescribeCaptured(const std::string& name, const CapturedLaunch& captured,
                                   DeviceContext* context) {
  return Describer(name, captured, context).Take();
}

std::vector<std::string> VariedIn(const Description& description) {
  const std::size_t mark = description.text.find(kVariedMark);
  if (mark == std::string::npos) return {};
  const std::size_t begin = mark + kVariedMark.size();
  std::string list = description.text.substr(begin, description.text.find('.', begin) - begin);
  constexpr std::string_view kAnd = " and ";
  if (const std::size_t last = list.rfind(kAnd); last != std::string::npos)
    list.replace(last, kAnd.size(), ",");
  std::vector<std::string> names = Split(list, ',');
  for (std::string& name : names) name = Trim(name);
  return names;
}

bool IsCaptured(const Description& description) {
  return description.text.find(kCapturedMark) != std::string::npos;
}

}  // namespace clgauge
