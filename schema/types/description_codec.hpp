#pragma once

#include <protocol_generated.h>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

flatbuffers::Offset<wire::Component> encode_description(flatbuffers::FlatBufferBuilder& builder,
                                                        const Component& component);

/// Takes a verified table, and gives a description that has passed `check_description`.
Result<Component> decode_description(const wire::Component& table);

}  // namespace ecsd
