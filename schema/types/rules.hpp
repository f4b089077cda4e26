#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "types/field.hpp"

// What a component's attributes ask the server to keep true, and to index. docs/reference/rules.md
// says what each one means.

namespace ecsd {

/// What happens to an entity when the target of its relation is despawned.
enum class Policy : std::uint8_t { despawn, remove, clear, refuse };

std::string_view to_string(Policy policy);
Result<Policy> read_policy(std::string_view word);

/// What is asked of one field of a struct, of a text, or of the handles in a collection.
struct Rule {
    /// As an expression has it: `game.Inside.parent`, `game.Email`, `game.Friends`.
    std::string path;
    /// The component's: a value, a text or a collection.
    ComponentKind kind = ComponentKind::value;
    /// In a struct, its offset counts from the start of the component. Otherwise it is the element.
    Field field;

    std::optional<Policy> policy{};
    bool is_unique = false;
    /// It has `ecsd_index`.
    bool is_ordered = false;
    std::optional<Exact> min{};
    std::optional<Exact> max{};

    bool is_indexed() const { return policy || is_unique || is_ordered; }
    /// As statistics and explanations name its index.
    const char* index_kind() const {
        return policy ? "relation" : is_unique ? "unique" : "ordered";
    }
    /// Whether its index has every value but NaN, in the order of the query language.
    bool keeps_order() const {
        return is_ordered || (is_unique && kind == ComponentKind::value && is_integer(field.type));
    }
    /// A crash takes each sampled value back on its own, so none may depend on another entity.
    bool allows_sampling() const { return !policy && !is_unique; }
    bool is_bounded() const { return min || max; }

    /// NaN is within no bound.
    bool allows(Exact number) const { return (!min || number >= *min) && (!max || number <= *max); }
};

struct Rules {
    /// In the order of their offsets.
    std::vector<Rule> fields;
    /// Those that `ecsd_spatial` names, in the order of their offsets.
    std::vector<Field> axes;
    /// That of `ecsd_sampled`, or zero.
    std::chrono::microseconds sample_interval{};

    /// Whether there is nothing to check or to index.
    bool empty() const { return fields.empty() && axes.empty(); }

    /// Null if the field at this offset has none. A text's or a collection's is at offset 0.
    const Rule* at(std::uint32_t offset) const;
};

/// A rule follows its struct into the structs that hold it. One that could not be kept where it
/// stands, as in a document, is refused. The attributes must have passed `check_attributes`.
Result<Rules> rules_of(const Component& component);

/// The value of `ecsd_min` or `ecsd_max`, as the shortest text of a number of the field's type. So
/// `0` and `0.0` are one definition.
Result<std::string> bound_text(const Field& field, std::string_view text);

/// The fields that a value of `ecsd_spatial` names, in the order of their offsets.
Result<std::vector<Field>> read_axes(const Component& component, std::string_view text);

inline constexpr std::chrono::milliseconds shortest_sample_interval{10};
inline constexpr std::chrono::hours longest_sample_interval{1};

/// The value of `ecsd_sampled`.
Result<std::chrono::microseconds> read_sample_interval(std::string_view text);

}  // namespace ecsd
