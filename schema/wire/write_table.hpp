#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <flatbuffers/flatbuffers.h>

#include "base/raw_bytes.hpp"

namespace ecsd {
namespace table_writing {

using flatbuffers::uoffset_t;
using flatbuffers::voffset_t;

/// What a table stores for a parameter of a `Create` function: a scalar, an offset or a struct.
template <class Parameter>
using Stored = std::remove_const_t<std::remove_pointer_t<Parameter>>;

constexpr std::size_t aligned(std::size_t bytes, std::size_t to) {
    return (bytes + to - 1) / to * to;
}

/// A vtable, and then the table that it describes, with the fields in their order.
template <class... Fields>
struct Layout {
    static constexpr std::size_t alignment = std::max({alignof(uoffset_t), alignof(Fields)...});

    /// Where each field starts in the table, and then where the last one ends.
    static constexpr auto places = [] {
        std::array<std::size_t, sizeof...(Fields) + 1> starts{};
        std::size_t end = sizeof(flatbuffers::soffset_t);
        auto start = starts.begin();
        ((*start = aligned(end, alignof(Fields)), end = *start++ + sizeof(Fields)), ...);
        *start = end;
        return starts;
    }();

    static constexpr std::size_t vtable_bytes = (2 + sizeof...(Fields)) * sizeof(voffset_t);
    static constexpr std::size_t table_start = aligned(vtable_bytes, alignment);
    static constexpr std::size_t table_bytes = aligned(places.back(), alignment);
};

// Each returns whether the field is present. `from_end` is its place, as the builder counts.

template <class Scalar>
bool put(std::uint8_t* field, std::size_t /*from_end*/, Scalar value) {
    store(field, value);
    return true;
}

template <class Struct>
bool put(std::uint8_t* field, std::size_t /*from_end*/, const Struct* value) {
    if (value != nullptr) {
        store(field, *value);
    }
    return value != nullptr;
}

template <class Target>
bool put(std::uint8_t* field, std::size_t from_end, flatbuffers::Offset<Target> value) {
    store(field, static_cast<uoffset_t>(value.IsNull() ? 0 : from_end - value.o));
    return !value.IsNull();
}

template <class... Parameters>
uoffset_t write(flatbuffers::FlatBufferBuilder& builder, Parameters... values) {
    using Shape = Layout<Stored<Parameters>...>;
    const std::size_t padding = (0 - std::size_t{builder.GetSize()}) % Shape::alignment;
    const std::size_t from_end = builder.GetSize() + padding + Shape::table_bytes;

    std::array<std::uint8_t, Shape::table_start + Shape::table_bytes + Shape::alignment> bytes{};
    std::uint8_t* const table = &bytes[Shape::table_start];
    store(table, static_cast<flatbuffers::soffset_t>(Shape::table_start));
    [&]<std::size_t... index>(std::index_sequence<index...>) {
        constexpr const auto& places = Shape::places;
        const std::array vtable{
            static_cast<voffset_t>(Shape::vtable_bytes), static_cast<voffset_t>(places.back()),
            static_cast<voffset_t>(put(table + places[index], from_end - places[index], values)
                                       ? places[index]
                                       : 0)...};
        store(bytes.data(), vtable);
    }(std::index_sequence_for<Parameters...>{});

    builder.TrackMinAlign(Shape::alignment);
    builder.PushBytes(bytes.data(), Shape::table_start + Shape::table_bytes + padding);
    return static_cast<uoffset_t>(from_end);
}

template <class Create>
struct Signature;

template <class Table, class... Parameters>
struct Signature<flatbuffers::Offset<Table> (*)(flatbuffers::FlatBufferBuilder&, Parameters...)> {
    template <std::size_t index>
    using Parameter = std::tuple_element_t<index, std::tuple<Parameters...>>;

    template <std::size_t... index>
    static flatbuffers::Offset<Table> write(std::index_sequence<index...> /*given*/,
                                            flatbuffers::FlatBufferBuilder& builder,
                                            Parameter<index>... values) {
        return table_writing::write(builder, values...);
    }
};

}  // namespace table_writing

/// `write_table<wire::CreateGet>(builder, ...)` makes a table that reads as that of
/// `wire::CreateGet(builder, ...)` does. It is for the tables of small requests and their replies.
///
/// The builder lays a table out field by field, and then searches for an equal vtable. Here the
/// compiler has laid it out, which is several times quicker. In return each table has a vtable of
/// its own, and stores every scalar that it is given, even a default.
///
/// The arguments stand for the fields in the order of their ids, so none may be deprecated.
template <auto create, class... Arguments>
auto write_table(flatbuffers::FlatBufferBuilder& builder, Arguments... arguments) {
    return table_writing::Signature<decltype(create)>::write(
        std::index_sequence_for<Arguments...>{}, builder, arguments...);
}

}  // namespace ecsd
