#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/failure.hpp"
#include "json/json_tape.hpp"

namespace ecsd {

/// The way from a component to a value, on the stack, and turned into text only for an error.
struct JsonPath {
    const JsonPath* outer = nullptr;
    /// Empty for an array's element.
    std::string_view name;
    std::size_t index = 0;

    std::string text() const {
        if (outer == nullptr) {
            return std::string(name);
        }
        return name.empty() ? fmt::format("{}[{}]", outer->text(), index)
                            : fmt::format("{}.{}", outer->text(), name);
    }
};

inline Error expected_json(std::string_view wanted, JsonValue found) {
    return failure(ErrorCode::invalid_argument, "expected {}, not {}", wanted, found.summary());
}

}  // namespace ecsd
