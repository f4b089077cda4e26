#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

#include "cli/sheet/csv_parser.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// The first four are in the order of `own_columns`.
enum class ColumnRole : std::uint8_t {
    handle,
    name,
    entity_template,
    ttl,
    /// It has no heading, so it must stay empty.
    unheaded,
    /// Its heading starts with `#`.
    remarks,
    tag,
    text,
    /// A whole component, or a struct or an array inside one.
    json,
    /// A number, a bool, an enum or a handle.
    scalar,
};

/// What a column's cells give.
struct ColumnPlan {
    ColumnRole role = ColumnRole::unheaded;
    const Component* component = nullptr;
    /// In a struct: the part, as `follow_path` gives it.
    Field field{};
    /// As the sheet spells it, without spaces around it.
    std::string heading{};
};

/// Finds what headings mean in a catalog.
class Headings {
public:
    explicit Headings(const Catalog& catalog);

    /// Whether a cell names a column, or at least starts with a component. It is quick.
    bool knows(std::string_view cell);
    /// Whether it is a slip away from that. It is slow.
    bool nearly_knows(std::string_view cell) const;

    /// Fills `columns`, up to the column at fault if there is one.
    SheetOutcome plan(const Row& header, std::vector<ColumnPlan>& columns);

private:
    Result<ColumnPlan> resolve(std::string_view heading);
    Result<ColumnPlan> resolve_path(std::string_view heading) const;
    /// The proper headings that are the same but for letter case, spaces and punctuation.
    const std::vector<std::string>* spellings_of(std::string_view heading);
    std::string advice(std::string_view heading) const;

    const Catalog& catalog_;
    /// By their folded names. Each is emptied once its columns are in `spellings_`.
    FlatHashMap<std::string, std::vector<const Component*>> unlisted_;
    FlatHashMap<std::string, std::vector<std::string>> spellings_;
    /// The names of all components, and `own_columns`.
    std::vector<std::string_view> names_;
};

}  // namespace ecsd::cli
