#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "json/value_writer.hpp"

namespace ecsd {

/// Builds one compact JSON object, member by member.
class JsonObject {
public:
    JsonObject& text(std::string_view key, std::string_view value) {
        write_json_string(member(key), value);
        return *this;
    }

    /// Leaves the member out if `value` is empty.
    JsonObject& text_if_any(std::string_view key, std::string_view value) {
        return value.empty() ? *this : text(key, value);
    }

    JsonObject& number(std::string_view key, std::uint64_t value) {
        return json(key, std::to_string(value));
    }

    JsonObject& boolean(std::string_view key, bool value) {
        return json(key, value ? "true" : "false");
    }

    /// `value` is JSON already.
    JsonObject& json(std::string_view key, std::string_view value) {
        member(key) += value;
        return *this;
    }

    /// `to_json` gives each item's JSON.
    template <class Item, class ToJson>
    JsonObject& array(std::string_view key, const std::vector<Item>& items, ToJson to_json) {
        member(key) += '[';
        for (const auto& item : items) {
            text_ += &item == items.data() ? "" : ",";
            text_ += to_json(item);
        }
        text_ += ']';
        return *this;
    }

    std::string finish() const { return text_ + '}'; }

private:
    std::string& member(std::string_view key) {
        text_ += text_.size() > 1 ? "," : "";
        write_json_string(text_, key);
        return text_ += ':';
    }

    std::string text_ = "{";
};

}  // namespace ecsd
