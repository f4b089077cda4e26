#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <ecsd/component.hpp>
#include <ecsd/detail/type_info.hpp>

namespace ecsd {

template <class T>
struct Type {};

/// A C++ type as an argument: a component in a filter, or a tag among columns.
template <class T>
inline constexpr Type<T> type{};

/// Names a component: by its full or short name, by a description, or by `type<T>`. The last two
/// are refused with `layout_mismatch` unless the server has the same layout.
class ComponentKey {
public:
    using Source =
        std::variant<std::string, std::shared_ptr<const Component>, const detail::TypeInfo*>;

    template <std::convertible_to<std::string_view> Text>
    ComponentKey(const Text& name) : source_(std::string(std::string_view(name))) {}

    ComponentKey(Component description)
        : source_(std::make_shared<const Component>(std::move(description))) {}

    template <class T>
    ComponentKey(Type<T> /*type*/) : source_(&detail::type_info<T>) {}

private:
    friend struct detail::Access;

    Source source_;
};

}  // namespace ecsd
