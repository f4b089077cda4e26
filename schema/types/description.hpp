#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

// All but `check_description` take descriptions that have passed it.

namespace ecsd {

/// The structs and enums that a component uses, each once. A struct follows those that it holds,
/// so a value component's own is last.
struct UsedTypes {
    std::vector<const StructType*> structs;
    std::vector<const EnumType*> enums;
};

UsedTypes used_types(const Component& component);

/// The first way in which `changed` differs from `original`, as a phrase. Types that they hold
/// are compared by name only.
std::optional<std::string> difference(const StructType& original, const StructType& changed);
std::optional<std::string> difference(const EnumType& original, const EnumType& changed);

/// The same, through every type that they use. Hints, and what the server sets, do not count.
std::optional<std::string> difference(const Component& original, const Component& changed);

/// Checks names, limits, and that the layout is the one FlatBuffers would choose.
Result<void> check_description(const Component& component);

/// Takes a field and the name of its type, and returns whether it changed the field.
using FieldEdit = std::function<bool(std::string_view owner, Field& field)>;

/// Passes each field, of every type that the component uses, through `edit`. That must leave the
/// layouts as they are.
Component with_edited_fields(Component component, const FieldEdit& edit);

/// Clears every `was` and `init`, and `known_attributes`.
Component without_hints(Component component);

/// An upper bound on what a description takes in a frame.
std::size_t description_bytes(const Component& component);

/// The alignment at which one value, as it is on the wire, can be read in place.
std::size_t alignment_of(const Component& component);

/// Appends the definition as the state hash encodes it: see docs/reference/protocol.md.
void append_identity(std::string& out, const Component& component);

}  // namespace ecsd
