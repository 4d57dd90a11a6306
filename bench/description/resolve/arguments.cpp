#include "description/resolve/arguments.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include "description/resolve/codes.h"
#include "description/wording.h"
#include "support/text.h"

namespace clgauge {
namespace {

using Kind = Parameter::Kind;

const Setting& Single(const Value& value, const Parameter& parameter) {
  if (const Setting* single = value.AsSingle()) return *single;
  throw DescriptionError(value.place, "'{}' takes one value, not a list or a table", parameter.Declaration());
}

std::uint32_t Choose(const Setting& word, const Codes& choices) {
  if (choices.contains(word.text)) return choices.at(word.text);
  std::vector<std::string> known;
  known.reserve(choices.size());
  for (const auto& [name, code] : choices) known.push_back(name);
  throw DescriptionError(word.place, "this is one of {}, not '{}'", Join(known, ", "), word.text);
}

ImageSampler SamplerFrom(const Value& value) {
  ImageSampler sampler{.addressing = CL_ADDRESS_CLAMP_TO_EDGE, .filter = CL_FILTER_NEAREST};
  for (const auto& [key, settings] : value.fields) {
    const Setting& word = settings.front();
    if (key == "normalized") {
      sampler.normalized = Choose(word, {{"0", 0}, {"1", 1}}) != 0;
    } else if (key == "filter") {
      sampler.filter = Choose(word, kFilters);
    } else if (key == "addressing") {
      sampler.addressing = Choose(word, kAddressingModes);
    } else {
      throw DescriptionError(word.place,
                             "a sampler is a table with the keys addressing, filter and normalized");
    }
  }
  return sampler;
}

LocalMemory LocalMemoryFrom(Setting size, const Parameter& parameter, const Inspector& inspector,
                            Evaluator& evaluator) {
  if (!size.text.starts_with(kBytesPrefix)) {
    return {evaluator.Whole(size) * inspector.TypeAt(size.place, parameter.type, {}).bytes};
  }
  size.text.erase(0, kBytesPrefix.size());
  return {evaluator.Whole(size)};
}

Scalar FromHexadecimal(const Setting& setting, const ElementType& type) try {
  const std::string bytes = boost::algorithm::unhex(setting.text.substr(kBytesPrefix.size()));
  if (bytes.size() != type.bytes) {
    throw DescriptionError(setting.place, "these are {} bytes, and {} has {}", bytes.size(), type.name,
                           type.bytes);
  }
  const auto view = std::as_bytes(std::span(bytes));
  return {{view.begin(), view.end()}};
} catch (const boost::algorithm::hex_decode_error&) {
  throw DescriptionError(setting.place, "give two hexadecimal digits for each byte, as in \"bytes:00ff\"");
}

Value ByName(const Parameter& parameter, const LaunchEntry& launch, const Pass& pass, const Names& names) {
  const std::string& name = parameter.name;
  if (launch.arguments.contains(name)) return launch.arguments.at(name);
  if (parameter.takes_buffer() ? pass.names.contains(name)
                               : parameter.kind == Kind::kValue && names.numbers.contains(name)) {
    const Place place{pass.run.place.file, pass.run.place.line, fmt::format("argument {}", name)};
    return {place, {{"", {{name, place}}}}};
  }
  std::string remedy = fmt::format("add {} to [{}]", name, parameter.takes_buffer() ? "buffers" : "params");
  if (parameter.kind == Kind::kLocal) remedy = fmt::format("give its elements: args = {{ {} = 256 }}", name);
  if (parameter.kind == Kind::kSampler) {
    remedy = fmt::format("describe it: args = {{ {} = {{ filter = \"nearest\" }} }}", name);
  }
  throw DescriptionError(pass.run.place, "nothing is bound to '{}' of {}; {}", parameter.Declaration(),
                         launch.kernel.text, remedy);
}

}  // namespace

std::vector<Value> ValuesFor(const Signature& kernel, const LaunchEntry& launch, const Pass& pass,
                             const Names& names) {
  if (const std::vector<Value>& listed = launch.listed_arguments; !listed.empty()) {
    if (listed.size() == kernel.parameters.size()) return listed;
    throw DescriptionError(listed.front().place, "these are {} arguments, and {} takes {}: {}", listed.size(),
                           kernel.name, kernel.parameters.size(), ListNames(kernel.parameters));
  }
  for (const auto& [argument, value] : launch.arguments) {
    if (std::ranges::count(kernel.parameters, argument, &Parameter::name) > 0) continue;
    throw DescriptionError(value.place, "{} has no such argument; it has {}", kernel.name,
                           ListNames(kernel.parameters));
  }
  std::vector<Value> values;
  values.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters)
    values.push_back(ByName(parameter, launch, pass, names));
  return values;
}

std::optional<std::string> BufferFor(const Parameter& parameter, const Value& value, const Pass& pass) {
  const Setting& name = Single(value, parameter);
  const bool wants_image = parameter.kind == Kind::kImage;
  if (name.text == kNullArgument && !wants_image && !pass.names.contains(name.text)) return std::nullopt;
  static const std::map<std::string, std::string> sizes{{"image2d_t", "a width and a height"},
                                                        {"image3d_t", "a width, a height and a depth"},
                                                        {"image2d_array_t", "a width, a height and layers"}};
  if (wants_image && !sizes.contains(parameter.type)) {
    throw DescriptionError(
        name.place, "of images, only image2d_t, image3d_t and image2d_array_t can be described, not {}",
        parameter.type);
  }
  const BufferEntry& entry = pass.description.BufferNamed(name);
  const char* image_type = entry.depth ? "image3d_t" : entry.layers ? "image2d_array_t" : "image2d_t";
  if (wants_image != entry.width.has_value() || (wants_image && parameter.type != image_type)) {
    throw DescriptionError(entry.place, "it is bound to '{}', so give it {}", parameter.Declaration(),
                           wants_image ? sizes.at(parameter.type) : "a count");
  }
  return pass.Buffer(name);
}

Argument ArgumentFor(const Parameter& parameter, const Value& value, const Pass& pass,
                     const Inspector& inspector, Evaluator& evaluator) {
  switch (parameter.kind) {
    case Kind::kValue:
      return Pack(value, inspector.TypeAt(value.place, parameter.type, value.FieldNames()), evaluator);
    case Kind::kSampler:
      return SamplerFrom(value);
    case Kind::kLocal:
      return LocalMemoryFrom(Single(value, parameter), parameter, inspector, evaluator);
    default:
      const std::optional<std::string> buffer = BufferFor(parameter, value, pass);
      return buffer ? Argument(*buffer) : NullBuffer();
  }
}

Scalar Pack(const Value& value, const ElementType& type, Evaluator& evaluator) {
  const Setting* single = value.AsSingle();
  if (single != nullptr && single->text.starts_with(kBytesPrefix)) return FromHexadecimal(*single, type);
  Scalar packed{std::vector<std::byte>(type.bytes)};
  // Borrowed, since a loop can have a million arguments and an array of its own costs a page.
  const HostArray element({std::shared_ptr<void>(), packed.bytes.data()}, type.bytes);
  for (const auto& [name, settings] : value.fields) {
    const Numbers lanes(element, type.bytes, FieldAt(value.place, type, name, settings.size()));
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      lanes.SetExact(lane, evaluator.EvaluateAs(settings[lane % settings.size()], lanes.type()));
    }
  }
  return packed;
}

}  // namespace clgauge
