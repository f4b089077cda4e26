#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <flatbuffers/reflection.h>

#include "fuzz/target.hpp"
#include "wire/frame.hpp"

// The protocol's messages in a form that can be edited. It follows protocol.fbs as the program
// finds it, so a new field needs no code here.

namespace ecsd::fuzz {

struct Slot;

struct Tree {
    const reflection::Object* type = nullptr;
    std::vector<Slot> slots;

    /// Every field is absent.
    static Tree empty(const reflection::Object* type);

    /// Nothing unless the verifier accepts the bytes.
    static std::optional<Tree> of_frame(std::string_view bytes);
    static std::optional<Tree> of_description(std::string_view bytes);

    /// A message is framed, and any other table is not.
    std::string encode() const;
};

/// One field of a table.
struct Slot {
    const reflection::Field* field = nullptr;
    bool is_present = false;
    /// A number, a struct, a vector of those, a string, or a union's tag.
    std::string bytes{};
    std::vector<Tree> tables{};
    Inputs strings{};

    reflection::BaseType type() const { return field->type()->base_type(); }
    bool is_vector() const { return type() == reflection::Vector; }
    bool holds_strings() const { return field->type()->element() == reflection::String; }
    /// Of the table or tables that it holds, or null. For a union it depends on the tag.
    const reflection::Object* table_type() const;
    /// Of a number or a struct, alone or in a vector.
    std::size_t element_bytes() const;
};

/// Cuts a stream at its size prefixes. The last piece may be less than a frame.
Inputs split_frames(std::string_view stream);

/// An aligned copy, if the verifier accepts the bytes.
std::optional<Frame> verified_frame(std::string_view bytes);

/// From the JSON of a message's body, such as `("Taken", "{id: 1}")`.
std::string frame_of(std::string_view body_type, std::string_view json);

std::string stream_of(std::span<const Frame> frames);

}  // namespace ecsd::fuzz
