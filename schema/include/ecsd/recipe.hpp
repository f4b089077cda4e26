#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace ecsd {

/// A component's whole value or, with a path such as `min.x`, one field of a struct.
struct InitialValue {
    std::string field{};
    std::vector<std::byte> data{};
    /// The length of an array ring, or 0 for its default.
    std::uint32_t capacity = 0;

    friend bool operator==(const InitialValue&, const InitialValue&) = default;
};

struct TemplateMember {
    /// The name of the template's field.
    std::string name;
    /// A full name.
    std::string component;
    /// Written in order, over what the bases give. What nothing writes is zero, or empty.
    std::vector<InitialValue> values{};

    friend bool operator==(const TemplateMember&, const TemplateMember&) = default;
};

/// What a template gives a new entity.
struct Recipe {
    /// The full names of other templates.
    std::vector<std::string> bases{};
    std::vector<TemplateMember> members{};

    friend bool operator==(const Recipe&, const Recipe&) = default;
};

}  // namespace ecsd
