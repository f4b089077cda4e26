#pragma once

#include <cstdint>

#include <protocol_generated.h>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

flatbuffers::Offset<wire::Component> encode_description(flatbuffers::FlatBufferBuilder& builder,
                                                        const Component& component);

/// What becomes of the attributes of a later release. A client keeps them, to show and return them.
/// A server refuses them, since it cannot do what they ask.
enum class UnknownAttributes : std::uint8_t { refused, kept };

/// Takes a verified table, and gives a description that has passed `check_description`.
Result<Component> decode_description(const wire::Component& table,
                                     UnknownAttributes unknown = UnknownAttributes::refused);

}  // namespace ecsd
