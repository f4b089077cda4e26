#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ecsd/result.hpp>

#include "migration/value_conversion.hpp"

namespace ecsd {

/// The work of planning one conversion, in fields visited. Only a description made to pair a great
/// many types with one another comes near it.
inline constexpr std::size_t max_plan_steps = 1'000'000;
/// As many bytes of a default or an initial value count as one step.
inline constexpr std::size_t bytes_per_plan_step = 16;

/// Plans each pair of types once, owns the plans, and keeps the list of changes. The descriptions
/// must outlive it.
class ValuePlanner {
public:
    /// Changes in any other type than `component` are said to be in it.
    explicit ValuePlanner(std::string component) : component_(std::move(component)) {}

    /// For one element of each field. `path` names the place in a refusal.
    Result<const ValueConversion*> plan(const Field& from, const Field& to,
                                        const std::string& path);

    void note(std::string_view owner, std::string_view change);

    /// Notes a new name, type or attribute, if the field has one. `how` is null unless it holds
    /// values.
    void note_field(std::string_view owner, const Field& from, std::string_view from_type,
                    const Field& to, std::string_view to_type, const ValueConversion* how);

    /// `holder` is the name of a field of `owner`, or `it` for the component.
    void note_attributes(std::string_view owner, std::string_view holder, const Attributes& from,
                         const Attributes& to);

    /// For a field that goes, and a new one that may be the same under another name.
    void suggest_rename(std::string_view owner, const Field& dropped, const Field& added);

    const std::vector<std::string>& changes() const { return changes_; }
    const std::vector<std::string>& suggestions() const { return suggestions_; }
    bool attributes_need_migration() const { return attributes_need_migration_; }

    Result<void> add_steps(std::size_t count);

private:
    Result<void> plan_enum(ValueConversion& conversion);
    void suggest_renames(const EnumType& type, std::span<const EnumValue* const> dropped,
                         std::span<const EnumValue* const> added);
    Result<void> plan_struct(ValueConversion& conversion, const std::string& path);
    Result<void> plan_fill(ValueConversion& conversion, const Field& field, std::size_t kept,
                           const std::string& path);

    std::string component_;
    /// By the names of the two types.
    std::map<std::pair<std::string, std::string>, ValueConversion> plans_;
    std::vector<std::string> changes_;
    std::vector<std::string> suggestions_;
    bool attributes_need_migration_ = false;
    std::size_t steps_ = 0;
};

/// The refusal of a field whose new type has nothing in common with its old one.
Error unrelated_types(std::string_view path, std::string_view from, std::string_view to);

}  // namespace ecsd
