#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "catalog.hpp"
#include "value_reader.hpp"

namespace ecsd::cli {

/// A VALUE of the command line: `Position={"x":1}`, `Health.hp=5` or `Enemy`.
struct ValueOperand {
    const Component* component = nullptr;
    /// Empty for the whole component.
    std::string path;
    std::vector<std::byte> bytes;
    /// There was no `=`, so any bytes are zero.
    bool bare = false;
};

/// A struct or an array is written in JSON. Anything else needs no quotes.
Result<ValueOperand> parse_value_operand(std::string_view text, const Catalog& catalog,
                                         ValueReader& reader);

}  // namespace ecsd::cli
