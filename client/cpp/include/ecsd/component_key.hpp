#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <ecsd/component.hpp>
#include <ecsd/detail/type_info.hpp>

namespace ecsd {

class ComponentKey;

namespace detail {

using KeySource = std::variant<std::string, std::shared_ptr<const Component>, const TypeInfo*>;

/// What a typed read or write takes a component to be.
struct Usage {
    ComponentKind kind;
    /// For a collection, if it is known.
    const TypeInfo* element = nullptr;
};

/// The same key, but refused unless the component can be used so.
inline ComponentKey used_as(ComponentKey key, Usage usage);

}  // namespace detail

template <class T>
struct Type {};

/// A C++ type as an argument: a component or a template, or a tag among columns.
template <class T>
inline constexpr Type<T> type{};

/// Names a component: by its full or short name, by a description, or by `type<T>`. The last two
/// are refused with `layout_mismatch` unless the server has the same layout.
class ComponentKey {
public:
    template <std::convertible_to<std::string_view> Text>
    ComponentKey(const Text& name) : source_(std::string(std::string_view(name))) {}

    ComponentKey(Component description)
        : source_(std::make_shared<const Component>(std::move(description))) {}

    template <class T>
    ComponentKey(Type<T> /*type*/) : source_(&detail::type_info<T>) {}

private:
    friend struct detail::Access;
    friend ComponentKey detail::used_as(ComponentKey key, detail::Usage usage);

    detail::KeySource source_;
    std::optional<detail::Usage> usage_;
};

inline ComponentKey detail::used_as(ComponentKey key, Usage usage) {
    key.usage_ = usage;
    return key;
}

}  // namespace ecsd
