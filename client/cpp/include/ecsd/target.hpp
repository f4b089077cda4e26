#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <ecsd/entity.hpp>
#include <ecsd/filter.hpp>

namespace ecsd {

/// Entity names: one, several in braces, or a contiguous range of `std::string` or
/// `std::string_view`. It views the text, so pass it straight to a command.
class Names {
public:
    Names() = default;
    Names(std::initializer_list<std::string_view> names) : listed_(names) {}

    template <std::convertible_to<std::string_view> Text>
    Names(const Text& name) : listed_{std::string_view(name)} {}

    template <std::convertible_to<std::span<const std::string_view>> Range>
    Names(const Range& names) : views_(names) {}

    template <std::convertible_to<std::span<const std::string>> Range>
    Names(const Range& names) : strings_(names) {}

    std::size_t size() const { return listed_.size() + views_.size() + strings_.size(); }

    std::string_view operator[](std::size_t i) const {
        if (!strings_.empty()) {
            return strings_[i];
        }
        return views_.empty() ? listed_[i] : views_[i];
    }

private:
    std::vector<std::string_view> listed_;
    std::span<const std::string_view> views_;
    std::span<const std::string> strings_;
};

/// `count` of the entities that the same batch has spawned so far, from number `first`.
struct SpawnRange {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

/// The entities that a command works on: handles, names, a batch's own spawns, or a filter's
/// matches. It views ranges and text, so pass it straight to a command.
class Target {
public:
    Target(Entity entity) : entities_(entity) {}
    Target(std::initializer_list<Entity> entities) : entities_(std::vector(entities)) {}

    template <std::convertible_to<std::span<const Entity>> Range>
    Target(const Range& entities) : entities_(std::span<const Entity>(entities)) {}

    template <std::convertible_to<Names> Text>
    Target(const Text& names) : entities_(Names(names)) {}

    Target(SpawnRange spawned) : entities_(spawned) {}
    Target(Filter filter) : entities_(std::move(filter)) {}

private:
    friend struct detail::Access;

    std::variant<Entity, std::vector<Entity>, std::span<const Entity>, Names, SpawnRange, Filter>
        entities_;
};

/// What to do about a target that is not alive, lacks a component that the command needs, has no
/// room in a `fixed_list`, or has no such element.
enum class IfUnable : std::uint8_t {
    /// Refuse the whole request.
    refuse,
    /// Go on with the rest, and list it in the result.
    skip,
};

struct PushOptions {
    /// Drop the oldest elements, so that at most this many are left.
    std::optional<std::uint64_t> keep{};
    IfUnable if_unable = IfUnable::refuse;
};

struct PopOptions {
    /// A target that has fewer is unable.
    std::uint32_t count = 1;
    /// Take from the newest end. The result is still from its oldest.
    bool newest = false;
    IfUnable if_unable = IfUnable::refuse;
};

}  // namespace ecsd
