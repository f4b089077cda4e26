#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "values/component_value.hpp"

namespace ecsd {

/// Turns values of one definition into values of another. Replay runs it again, so its rules are
/// part of the file format: see docs/reference/migration-rules.md. It keeps its own copy of both
/// definitions, and is cheap to copy.
class Conversion {
public:
    /// Both have passed `check_description`, and `to` carries the hints. Refuses, by path, what
    /// cannot be converted.
    static Result<Conversion> plan(const Component& from, const Component& to);

    /// Phrases such as `add the field max: int`; empty if nothing differs.
    const std::vector<std::string>& changes() const;

    /// False if stored bytes and every client's layout stay right: nothing differs but attributes,
    /// enums have only gained values, or it is a template.
    bool converts() const;

    /// Whether attributes differ by more than a plain define may add.
    bool attributes_need_migration() const;

    /// Sentences on how to say that what is dropped has only been renamed, where it may have been.
    const std::vector<std::string>& suggestions() const;

    /// False if no value can lose data. `convert` may refuse a document all the same.
    bool may_lose() const;

    /// For value components in bulk. `loses` has an entry for each value, which is set to 1 if it
    /// loses data and is otherwise left alone.
    void convert_structs(std::span<const std::byte> from, std::span<std::byte> to,
                         std::span<std::uint8_t> loses) const;

    /// One stored value of any kind. Replaces `out.bytes` and `out.capacity`, and leaves
    /// `out.component` alone. Returns the first thing lost, as in `hp: 70000 does not fit a short`,
    /// or nothing. Refuses a document that would lack a required field or pass a limit.
    Result<std::string> convert(ComponentValue from, OwnedValue& out) const;

    /// For templates: the paths in `to` that the value at a path in `from` ends up in. There are
    /// none if it is dropped. An empty path is the whole value.
    std::vector<std::string> paths_after(std::string_view from_path) const;

    /// For templates: what the value at a path in a struct loses, as `convert` says it.
    std::string loss_at(std::string_view from_path, std::span<const std::byte> value) const;

private:
    struct Plan;

    explicit Conversion(std::shared_ptr<const Plan> plan) : plan_(std::move(plan)) {}

    std::shared_ptr<const Plan> plan_;
};

/// The dependent with every struct, enum, table and union that `changed` defines put in place,
/// hints and all, and its layouts worked out again. The result may pass a limit, so check it.
///
/// A `Component::was` comes before a name, so clear those that no longer apply: `match_renamed`
/// tells which. A template is returned as it is.
Component with_types_of(const Component& dependent, std::span<const Component> changed);

}  // namespace ecsd
