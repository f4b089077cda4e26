#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "json/value_reader.hpp"
#include "notation/omitted_fields.hpp"
#include "types/catalog.hpp"
#include "values/component_value.hpp"

namespace ecsd::cli {

/// A VALUE of the command line: `Position={"x":1}`, `Health.hp=5`, `Enemy` or `Inventory+=3`.
struct ValueOperand {
    enum class Effect : std::uint8_t { set, set_at, push, erase };

    /// The bytes are those of the field at `path`, or the elements of an edit.
    OwnedValue value;
    Effect effect = Effect::set;
    /// Empty for the whole component.
    std::string path{};
    std::int64_t index = 0;
    /// There was no `=`, so everything is omitted.
    bool bare = false;
    /// If it sets a struct, a part of one or an element: that part, which has no name if it is the
    /// whole, and what the text left out of it.
    Field field{};
    Omissions omissions{};
};

/// What the text omits comes from `defaults`, if they have the component, and is else zero.
Result<ValueOperand> parse_value_operand(std::string_view text, const Catalog& catalog,
                                         ValueReader& reader, std::span<const OwnedValue> defaults);

}  // namespace ecsd::cli
