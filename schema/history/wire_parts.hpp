#pragma once

#include <optional>
#include <string>
#include <vector>

#include <protocol_generated.h>

#include <ecsd/parameter.hpp>
#include <ecsd/position.hpp>

#include "types/parameters.hpp"
#include "wire/wire_view.hpp"

// Pieces that both searches and events have. An empty list is left out of a message.

namespace ecsd::events {

using Builder = flatbuffers::FlatBufferBuilder;

template <class T>
using WireList = flatbuffers::Vector<flatbuffers::Offset<T>>;

/// `encode` gives the offset of one item.
template <class Table, class Item, class Encode>
flatbuffers::Offset<WireList<Table>> encode_list(Builder& builder, const std::vector<Item>& items,
                                                 Encode encode) {
    std::vector<flatbuffers::Offset<Table>> offsets;
    offsets.reserve(items.size());
    for (const Item& item : items) {
        offsets.push_back(encode(item));
    }
    return items.empty() ? 0 : builder.CreateVector(offsets);
}

inline auto encode_list(Builder& builder, const std::vector<std::string>& texts) {
    return encode_list<flatbuffers::String>(
        builder, texts, [&](const std::string& text) { return builder.CreateString(text); });
}

inline auto encode_list(Builder& builder, const Parameters& parameters) {
    return encode_list<wire::Parameter>(
        builder, parameters, [&](const Parameter& one) { return encode_parameter(builder, one); });
}

inline std::vector<std::string> decode_list(const WireList<flatbuffers::String>* list) {
    std::vector<std::string> texts;
    for (const auto* text : elements(list)) {
        texts.emplace_back(view(text));
    }
    return texts;
}

/// They are not yet checked.
inline Parameters decode_list(const WireList<wire::Parameter>* list) {
    Parameters parameters;
    for (const auto* table : elements(list)) {
        parameters.push_back(decode_parameter(*table));
    }
    return parameters;
}

/// A position that may be absent, as a table's field takes it.
class WirePosition {
public:
    explicit WirePosition(const std::optional<WorldPosition>& position) {
        if (position) {
            struct_.emplace(position->epoch, number(position->sequence));
        }
    }

    const wire::Position* get() const { return struct_ ? &*struct_ : nullptr; }

private:
    std::optional<wire::Position> struct_;
};

inline std::optional<WorldPosition> decode_position(const wire::Position* position) {
    if (position == nullptr) {
        return std::nullopt;
    }
    return WorldPosition{position->epoch(), Sequence{position->sequence()}};
}

}  // namespace ecsd::events
