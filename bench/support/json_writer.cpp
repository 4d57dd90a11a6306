#include "support/json_writer.h"

#include <cmath>
#include <cstdint>

#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include "support/text.h"

namespace clgauge {

struct JsonWriter::Output {
  template <typename Action>
  void Write(Action action) {
    layout == Layout::kIndented ? action(indented) : action(one_line);
  }

  Layout layout = Layout::kIndented;
  rapidjson::StringBuffer buffer;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> indented{buffer};
  rapidjson::Writer<rapidjson::StringBuffer> one_line{buffer};
};

JsonWriter::JsonWriter(Layout layout) : output_(std::make_unique<Output>()) {
  output_->layout = layout;
  output_->indented.SetIndent(' ', 2);
}

JsonWriter::~JsonWriter() = default;

void JsonWriter::Object(const std::function<void()>& members) {
  output_->Write([](auto& writer) { writer.StartObject(); });
  members();
  output_->Write([](auto& writer) { writer.EndObject(); });
}

void JsonWriter::Array(const std::function<void()>& elements) {
  output_->Write([](auto& writer) { writer.StartArray(); });
  elements();
  output_->Write([](auto& writer) { writer.EndArray(); });
}

JsonWriter& JsonWriter::Key(std::string_view key) {
  Value(key);
  return *this;
}

void JsonWriter::Null() {
  output_->Write([](auto& writer) { writer.Null(); });
}

void JsonWriter::Value(std::string_view text) {
  const std::string valid = ValidUtf8(text);
  output_->Write(
      [&](auto& writer) { writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size())); });
}

void JsonWriter::Value(double number) {
  constexpr double kExactIntegers = 0x1p53;
  if (!std::isfinite(number)) return Null();
  const bool whole = std::trunc(number) == number && std::abs(number) <= kExactIntegers;
  output_->Write(
      [&](auto& writer) { whole ? writer.Int64(static_cast<std::int64_t>(number)) : writer.Double(number); });
}

void JsonWriter::Boolean(bool value) {
  output_->Write([&](auto& writer) { writer.Bool(value); });
}

std::string JsonWriter::Text() const {
  return std::string(output_->buffer.GetString(), output_->buffer.GetSize()) + '\n';
}

}  // namespace clgauge
