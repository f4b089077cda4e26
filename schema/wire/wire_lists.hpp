#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <protocol_generated.h>

#include <ecsd/entity.hpp>

#include "wire/wire_view.hpp"

// Lists and handles, copied into a message and out of one. An empty list is left out.

namespace ecsd {

template <class Table>
using WireList = flatbuffers::Vector<flatbuffers::Offset<Table>>;

/// `encode` gives the offset of one item.
template <class Item, class Encode>
auto encode_list(flatbuffers::FlatBufferBuilder& builder, const std::vector<Item>& items,
                 Encode encode) {
    std::vector<std::invoke_result_t<Encode, const Item&>> offsets;
    offsets.reserve(items.size());
    for (const Item& item : items) {
        offsets.push_back(encode(item));
    }
    return items.empty() ? 0 : builder.CreateVector(offsets);
}

inline auto encode_list(flatbuffers::FlatBufferBuilder& builder,
                        const std::vector<std::string>& texts) {
    return encode_list(builder, texts,
                       [&](const std::string& text) { return builder.CreateString(text); });
}

template <class Table, class Decode>
auto decode_list(const WireList<Table>* list, Decode decode) {
    std::vector<std::invoke_result_t<Decode, const Table&>> items;
    for (const Table* table : elements(list)) {
        items.push_back(decode(*table));
    }
    return items;
}

inline std::vector<std::string> decode_list(const WireList<flatbuffers::String>* list) {
    return decode_list(list, [](const flatbuffers::String& text) { return text.str(); });
}

inline wire::Handle encode_handle(Entity entity) {
    return {entity.slot, entity.generation};
}

/// One that is absent is null.
inline Entity decode_handle(const wire::Handle* handle) {
    return handle != nullptr ? Entity{handle->slot(), handle->generation()} : Entity{};
}

}  // namespace ecsd
