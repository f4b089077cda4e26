#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "types/attribute_table.hpp"
#include "wire/features.hpp"

// What is done with a description's `attributes`. Nothing here knows what any one of them means.

namespace ecsd {

/// The value as `holder` keeps it, or why it cannot have the attribute. The rule must have `fits`.
Result<std::string> fit_attribute(const AttributeRule& rule, const AttributeHolder& holder,
                                  std::string_view value);

/// For a field whose enum or struct has been replaced, since a value may depend on the type.
void respell_attributes(Field& field);

/// Holds the attributes of a component, and of every field that it uses, to their rules. Those of a
/// later release pass if they are well formed, so that a client can show and return them.
Result<void> check_attributes(const Component& component);

/// Each as a schema writes it: `key`, `hash: "fnv1a_64"`.
std::vector<std::string> attribute_texts(const Attributes& attributes);

/// ` (a, b)`, or nothing.
std::string attribute_list(const std::vector<std::string>& texts);
std::string attribute_list(const Attributes& attributes);

/// Whether `after` differs from `before` by more than a plain define may add.
bool needs_migration(const Attributes& before, const Attributes& after);

Component without_attributes(Component component);

/// What a server must have, or it would define the component and drop its attributes in silence.
/// Those of FlatBuffers need nothing, because a world works without them.
Features features_to_keep(const Component& component);

}  // namespace ecsd
