#pragma once

#include <bit>
#include <cstddef>
#include <span>
#include <string_view>

#include <protocol_generated.h>

#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

// Any field of a message may be absent. These views read an absent one as empty.

namespace ecsd {

static_assert(std::endian::native == std::endian::little, "columns are copied as they are");
static_assert(sizeof(wire::Handle) == sizeof(Entity) && alignof(wire::Handle) == alignof(Entity));
static_assert(sizeof(wire::Handle) == 8 && sizeof(wire::ComponentRef) == 8);
static_assert(sizeof(wire::Id) == 16 && sizeof(wire::Position) == 16 && sizeof(wire::Skip) == 16);

inline std::string_view view(const flatbuffers::String* text) {
    return text != nullptr ? std::string_view{text->c_str(), text->size()} : std::string_view{};
}

inline std::span<const std::byte> view(const flatbuffers::Vector<std::uint8_t>* bytes) {
    return bytes != nullptr ? std::as_bytes(std::span{bytes->Data(), bytes->size()})
                            : std::span<const std::byte>{};
}

inline std::span<const Entity> view(const flatbuffers::Vector<const wire::Handle*>* handles) {
    return handles != nullptr
               ? std::span{reinterpret_cast<const Entity*>(handles->Data()), handles->size()}
               : std::span<const Entity>{};
}

/// The vector itself, or an empty one.
template <class T>
const flatbuffers::Vector<T>& elements(const flatbuffers::Vector<T>* vector) {
    // In memory a vector is its length, then its elements.
    static constexpr flatbuffers::uoffset_t no_elements = 0;
    return vector != nullptr ? *vector
                             : *reinterpret_cast<const flatbuffers::Vector<T>*>(&no_elements);
}

/// A `wire::Strings` whose offsets have been checked. The text itself has not.
class StringsView {
public:
    static Result<StringsView> of(const wire::Strings* strings);

    std::size_t size() const { return offsets_.empty() ? 0 : offsets_.size() - 1; }
    std::size_t bytes() const { return text_.size() + offsets_.size_bytes(); }

    std::string_view operator[](std::size_t i) const {
        return text_.substr(offsets_[i], offsets_[i + 1] - offsets_[i]);
    }

private:
    std::string_view text_;
    std::span<const std::uint32_t> offsets_;
};

}  // namespace ecsd
