#include "json/json_tape.hpp"

#include <utility>

#include <ecsd/invariant.hpp>

#include "base/text.hpp"

namespace ecsd {

JsonValue JsonTape::root() const {
    invariant(!nodes_.empty() && open_.empty(), "a tape is read only when its value is whole");
    return {*this, 0};
}

void JsonTape::clear() {
    nodes_.clear();
    text_.clear();
    open_.clear();
    key_ = {};
}

void JsonTape::add(JsonKind kind, std::string_view text, std::uint64_t line) {
    const auto index = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back({kind, index + 1, std::exchange(key_, {}), keep(text), line});
    if (kind == JsonKind::array || kind == JsonKind::object) {
        open_.push_back(index);
    }
}

void JsonTape::close() {
    nodes_[open_.back()].end = static_cast<std::uint32_t>(nodes_.size());
    open_.pop_back();
}

JsonTape::Slice JsonTape::keep(std::string_view text) {
    const Slice slice{static_cast<std::uint32_t>(text_.size()),
                      static_cast<std::uint32_t>(text.size())};
    text_ += text;
    return slice;
}

std::size_t JsonValue::size() const {
    std::size_t count = 0;
    for (auto item = begin(); item != end(); ++item) {
        ++count;
    }
    return count;
}

std::string JsonValue::summary() const {
    if (kind() == JsonKind::array) {
        return "an array";
    }
    if (kind() == JsonKind::object) {
        return "an object";
    }
    const auto quoted = in_quotes(text());
    return kind() == JsonKind::string ? quoted : quoted.substr(1, quoted.size() - 2);
}

JsonTape literal_string(std::string_view text) {
    JsonTape word;
    word.add(JsonKind::string, text, 1);
    return word;
}

}  // namespace ecsd
