#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <ecsd/chunk.hpp>
#include <ecsd/detail/type_info.hpp>

// What can stand among the types of a `query` or `get` besides structs and tags. <ecsd/rows.hpp>
// lists what each gives. `T` is a generated table, or an empty struct with the component's name.

namespace ecsd {

/// Entity names.
struct Name;

/// Times left to live.
struct Ttl;

template <class T>
struct Text {};

/// A collection of any kind, from its oldest element.
template <class T, class Element>
struct Elements {};

/// A verified FlatBuffer: the table if flatc generated `T`, and otherwise the bytes.
template <class T>
struct Document {};

namespace detail {

/// How a selector reads a value's bytes: as a `view` of them, or as a `copy`.
template <class Selector>
struct Reading {};

}  // namespace detail

/// A copy of one entity's document, used like a pointer to its table.
template <class T>
class OwnedDocument {
public:
    const T* get() const { return detail::root_of<T>(bytes()); }
    const T* operator->() const { return get(); }
    const T& operator*() const { return *get(); }

    /// The FlatBuffer, as `Column::document` takes it.
    std::span<const std::byte> bytes() const {
        return std::as_bytes(std::span(blocks_)).first(size_);
    }

private:
    friend detail::Reading<Document<T>>;

    /// The most that a document can ask for.
    static constexpr std::size_t alignment = 32;
    struct alignas(alignment) Block {
        std::array<std::byte, alignment> bytes;
    };

    explicit OwnedDocument(std::span<const std::byte> bytes)
        : blocks_(bytes.size() / alignment + 1), size_(bytes.size()) {
        std::ranges::copy(bytes, std::as_writable_bytes(std::span(blocks_)).begin());
    }

    std::vector<Block> blocks_;
    std::size_t size_;
};

}  // namespace ecsd

namespace ecsd::detail {

template <class T>
struct Reading<Text<T>> {
    static constexpr ComponentKind kind = ComponentKind::text;

    static std::string_view view(std::span<const std::byte> bytes) {
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }

    static std::string copy(std::span<const std::byte> bytes) { return std::string(view(bytes)); }
};

template <class T, class Element>
struct Reading<Elements<T, Element>> {
    static constexpr ComponentKind kind = ComponentKind::collection;

    static std::span<const Element> view(std::span<const std::byte> bytes) {
        return {reinterpret_cast<const Element*>(bytes.data()), bytes.size() / sizeof(Element)};
    }

    static std::vector<Element> copy(std::span<const std::byte> bytes) {
        return {view(bytes).begin(), view(bytes).end()};
    }
};

template <class T>
struct Reading<Document<T>> {
    static constexpr ComponentKind kind = ComponentKind::document;

    static auto view(std::span<const std::byte> bytes) {
        if constexpr (GeneratedTable<T>) {
            return root_of<T>(bytes);
        } else {
            return bytes;
        }
    }

    static auto copy(std::span<const std::byte> bytes) {
        if constexpr (GeneratedTable<T>) {
            return OwnedDocument<T>(bytes);
        } else {
            return std::vector(bytes.begin(), bytes.end());
        }
    }
};

template <class T>
concept Selector = requires { Reading<T>::kind; };

}  // namespace ecsd::detail

namespace ecsd {

/// A chunk's values for `Text`, `Elements` or `Document`.
template <class Selector>
class VariableSpan {
public:
    /// Not public: only the library makes one.
    explicit VariableSpan(const RawColumn& column) : column_(column) {}

    auto operator[](std::size_t row) const { return detail::Reading<Selector>::view(column_[row]); }

    /// For the lengths of array rings, and the whole sizes of collections that a range cut.
    const RawColumn& raw() const { return column_; }

private:
    RawColumn column_;
};

/// A chunk's values of a component that some entities may lack.
template <class T>
class OptionalSpan {
public:
    /// Not public: only the library makes one.
    explicit OptionalSpan(const RawColumn& column) : column_(column) {}

    /// For a struct or a generated document, a pointer or null. For a tag, whether the entity has
    /// it. Otherwise a `std::optional`.
    auto operator[](std::size_t row) const {
        if constexpr (detail::Selector<T>) {
            using View = decltype(detail::Reading<T>::view({}));
            using Maybe = std::conditional_t<std::is_pointer_v<View>, View, std::optional<View>>;
            return column_.has(row) ? Maybe(detail::Reading<T>::view(column_[row])) : Maybe();
        } else if constexpr (detail::Marker<T>) {
            return column_.has(row);
        } else {
            return column_.has(row) ? reinterpret_cast<T*>(column_.data.data()) + row : nullptr;
        }
    }

    const RawColumn& raw() const { return column_; }

private:
    RawColumn column_;
};

}  // namespace ecsd
