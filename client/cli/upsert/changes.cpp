#include "cli/upsert/changes.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "cli/upsert/conversions.hpp"
#include "cli/upsert/merging.hpp"
#include "sheet/columns.hpp"
#include "types/field.hpp"
#include "values/value_handles.hpp"

namespace ecsd::cli {
namespace {

void copy_value(ComponentValue from, OwnedValue& to) {
    to.component = from.component;
    to.bytes.assign(from.bytes.begin(), from.bytes.end());
    to.capacity = from.capacity;
}

/// Finds the handles in values, and passes quickly over components that can have none.
class HandleLister {
public:
    bool may_have_any(const Component& component) {
        const auto [has, added] = has_handles_.try_emplace(&component);
        if (added) {
            *has = has_handles(component);
        }
        return *has;
    }

    /// Sorted, and valid until the next call.
    std::span<const Entity> list(ComponentValue value) {
        handles_.clear();
        copy_value(value, copy_);
        for_each_handle(*value.component, copy_.bytes,
                        [this](std::byte* handle) { handles_.push_back(load<Entity>(handle)); });
        std::ranges::sort(handles_);
        return handles_;
    }

private:
    FlatHashMap<const Component*, bool> has_handles_;
    OwnedValue copy_;
    std::vector<Entity> handles_;
};

/// As `Merger` needs them.
Result<FlatHashSet<Entity>> find_stale(const ImportPlan& plan, const Matches& matches,
                                       Client& client) {
    HandleLister lister;
    FlatHashSet<Entity> seen;
    std::vector<Entity> doubtful;
    for (std::uint32_t row = 0; row < matches.rows.size(); ++row) {
        const Match& match = matches.rows[row];
        const auto& location = plan.entities[row];
        const auto& columns = plan.blocks[location.block].columns;
        for (std::size_t i = 0; match && i < columns.size(); ++i) {
            const auto given = columns[i].value(location.row);
            // A document may also leave out a null.
            if (!lister.may_have_any(*given.component) || !match.has(i) ||
                (!given.component->document &&
                 !std::ranges::binary_search(lister.list(given), Entity{}))) {
                continue;
            }
            for (const Entity held : lister.list(*match.value(i, *given.component))) {
                if (held && !matches.row_by_entity.contains(held) && seen.insert(held)) {
                    doubtful.push_back(held);
                }
            }
        }
    }
    FlatHashSet<Entity> stale;
    if (!doubtful.empty()) {
        const auto rows = client.get_raw(doubtful, {}, IfUnable::skip);
        ECSD_TRY(rows);
        for (const Skipped& skipped : rows->skipped) {
            stale.insert(skipped.entity);
        }
    }
    return stale;
}

class ChangeFinder {
public:
    ChangeFinder(const ImportPlan& plan, const Matches& matches, Dangling dangling,
                 bool is_same_world, FlatHashSet<Entity> stale)
        : plan_(plan),
          matches_(matches),
          dangling_(dangling),
          is_same_world_(is_same_world),
          merger_(std::move(stale)) {
        lay_out_blocks();
        assign_entities();
    }

    Result<Changes> run() && {
        for (std::uint32_t row = 0; row < changes_.rows.size(); ++row) {
            if (const auto done = matches_.rows[row] ? compare(row) : add(row); !done) {
                return plan_.error_at(row, done.error());
            }
        }
        return std::move(changes_);
    }

private:
    void lay_out_blocks() {
        for (const auto& block : plan_.blocks) {
            auto& changed = changes_.blocks.emplace_back();
            changed.added.recipe = block.recipe;
            changed.added.withheld = block.withheld;
            changed.removals.resize(block.lacked.size());
            for (const auto& column : block.columns) {
                changed.added.columns.emplace_back(*column.component);
                changed.edits.push_back({ImportPlan::Values(*column.component)});
            }
        }
        changes_.names_referred_to.resize(plan_.names.size());
    }

    /// Before any value is linked, since one may point at a later row.
    void assign_entities() {
        std::vector<std::uint32_t> next(plan_.blocks.size());
        for (std::uint32_t row = 0; row < matches_.rows.size(); ++row) {
            next[plan_.entities[row].block] += matches_.rows[row] ? 0U : 1U;
        }
        std::uint32_t spawned = 0;
        for (std::size_t block = 0; block < next.size(); ++block) {
            changes_.blocks[block].first_added = spawned;
            spawned += std::exchange(next[block], spawned);
        }
        for (std::uint32_t row = 0; row < matches_.rows.size(); ++row) {
            const Match& match = matches_.rows[row];
            const auto name = plan_.name_of(row);
            changes_.rows.push_back(
                {.entity =
                     match ? match.entity() : pending_entity(next[plan_.entities[row].block]++),
                 .gets_name = !name.empty() && (!match || match.name() != name)});
        }
    }

    Result<void> add(std::uint32_t row) {
        const auto& location = plan_.entities[row];
        const auto& columns = plan_.blocks[location.block].columns;
        auto& added = changes_.blocks[location.block].added;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            copy_value(columns[i].value(location.row), value_);
            ECSD_TRY(link_value(std::nullopt));
            added.columns[i].append(value_);
            rely_on_references();
        }
        added.end_row(plan_.name_index_of(row), plan_.ttl_of(row));
        ++changes_.counts.added;
        return {};
    }

    Result<void> compare(std::uint32_t row) {
        const Match& match = matches_.rows[row];
        const auto block = plan_.entities[row].block;
        const auto& edits = changes_.blocks[block].edits;
        auto& removals = changes_.blocks[block].removals;
        auto& change = changes_.rows[row];
        for (std::size_t column = 0; column < edits.size(); ++column) {
            ECSD_TRY(compare_column(row, column));
        }
        for (std::size_t tag = 0; tag < removals.size(); ++tag) {
            if (match.has(edits.size() + tag)) {
                removals[tag].push_back(change.entity);
                change.is_changed = true;
            }
        }
        if (const auto ttl = plan_.ttl_of(row)) {
            const auto left = match.ttl();
            change.gets_ttl = !left || *left > *ttl;
            changes_.counts.ttls_kept += left && *left < *ttl ? 1U : 0U;
        }
        change.is_changed = change.is_changed || change.gets_name || change.gets_ttl;
        ++(change.is_changed ? changes_.counts.changed : changes_.counts.unchanged);
        if (change.gets_name && plan_.may_be_damaged) {
            if (const auto checked = check_unconverted(match.name(), plan_.name_of(row));
                !checked) {
                return at_place(name_column, checked.error());
            }
        }
        return change.is_changed ? check_no_stranger(row) : Result<void>{};
    }

    Result<void> check_no_stranger(std::uint32_t row) const {
        if (is_same_world_ || matches_.rows[row].by != MatchedBy::handle) {
            return {};
        }
        return failure(ErrorCode::invalid_argument,
                       "{} has no name, and in another world that handle is another entity's. If "
                       "the file came from this world, pass --same-world",
                       to_string(changes_.rows[row].entity));
    }

    /// A spreadsheet rounds most long floats, so those keep their digits. Other damage is refused.
    Result<void> undo_damage(ValueBytes given, ValueBytes old) {
        const Component& component = *value_.component;
        if (component.kind == ComponentKind::text) {
            const auto checked = check_unconverted(as_text(old), as_text(value_.bytes));
            return checked ? checked : at_place(component_heading(component), checked.error());
        }
        if (!component.layout) {
            return {};
        }
        for (const Field& scalar : scalars_.of(component)) {
            const auto had = bytes_of(scalar, old);
            const auto value = bytes_of(scalar, value_.bytes);
            if (given[scalar.offset] == std::byte{} || !looks_rounded(scalar, had, value)) {
                continue;
            }
            if (!is_float(scalar.type)) {
                return at_place(path_heading(component, scalar),
                                check_unrounded(scalar, had, value).error());
            }
            std::ranges::copy(had, value_.bytes.begin() + scalar.offset);
            ++changes_.counts.floats_kept;
        }
        return {};
    }

    Result<void> compare_column(std::uint32_t row, std::size_t column) {
        const auto& location = plan_.entities[row];
        const auto& values = plan_.blocks[location.block].columns[column];
        const auto given = values.given_in(location.row);
        const auto old = matches_.rows[row].value(column, *values.component);
        copy_value(values.value(location.row), value_);
        keep_only_given(value_, given);
        ECSD_TRY(link_value(old));
        if (old && plan_.may_be_damaged) {
            ECSD_TRY(undo_damage(given, old->bytes));
        }
        if (merger_.merge(value_, given, old)) {
            auto& edits = changes_.blocks[location.block].edits[column];
            edits.values.append(value_);
            edits.rows.push_back(row);
            edits.is_partial.push_back(!merger_.is_whole(*values.component, given));
            changes_.rows[row].is_changed = true;
            rely_on_references();
        }
        return {};
    }

    Result<void> link_value(const std::optional<ComponentValue>& old) {
        references_.clear();
        if (!lister_.may_have_any(*value_.component)) {
            return {};
        }
        held_ = old ? lister_.list(*old) : std::span<const Entity>{};
        return rewrite_handles(*value_.component, value_.bytes,
                               [this](Entity written) { return link(written); });
    }

    Result<Entity> link(Entity written) {
        if (!written) {
            return written;
        }
        if (const auto row = plan_.entity_meant_by(written); row != ImportPlan::none) {
            if (!std::ranges::binary_search(held_, written)) {
                ECSD_TRY(check_no_stranger(row));
            }
            references_.push_back(written);
            return changes_.rows[row].entity;
        }
        if (is_pending(written)) {
            return link_name(written);
        }
        if (dangling_ == Dangling::null) {
            return Entity{};
        }
        // Whichever world the file is from, a handle that is there already leads to no stranger.
        if (dangling_ == Dangling::keep || std::ranges::binary_search(held_, written)) {
            return written;
        }
        return leaves_the_file(to_string(written));
    }

    /// A name means what it will mean after the upsert, so that a second one finds the same.
    Result<Entity> link_name(Entity written) {
        const Entity holder = matches_.named_in_world[written.slot];
        const auto* row = matches_.row_by_entity.find(holder);
        if (holder && (row == nullptr || !changes_.rows[*row].gets_name)) {
            references_.push_back(written);
            return holder;
        }
        const auto& name = plan_.names[written.slot].text;
        if (holder) {
            return failure(ErrorCode::unknown_name, "{} renames {} to {}, so use that name",
                           plan_.place_of(*row), in_quotes(name), in_quotes(plan_.name_of(*row)));
        }
        if (dangling_ == Dangling::null) {
            return Entity{};
        }
        return nobody_named(name);
    }

    void rely_on_references() {
        for (const Entity written : references_) {
            if (const auto row = plan_.entity_meant_by(written); row != ImportPlan::none) {
                changes_.rows[row].is_referred_to = true;
            } else {
                changes_.names_referred_to[written.slot] = true;
            }
        }
    }

    const ImportPlan& plan_;
    const Matches& matches_;
    Dangling dangling_;
    bool is_same_world_;
    Merger merger_;
    Scalars scalars_;
    HandleLister lister_;
    Changes changes_;

    /// The value at hand; the rows and names that it refers to, as written; and the handles that
    /// its entity has in that component now.
    OwnedValue value_;
    std::vector<Entity> references_;
    std::span<const Entity> held_;
};

}  // namespace

std::optional<ComponentValue> Changes::Edits::value_for(std::uint32_t row) const {
    const auto found = std::ranges::lower_bound(rows, row);
    if (found == rows.end() || *found != row) {
        return std::nullopt;
    }
    return values.value(found - rows.begin());
}

Result<Changes> find_changes(const ImportPlan& plan, const Matches& matches, Dangling dangling,
                             bool is_same_world, Client& client) {
    auto stale = find_stale(plan, matches, client);
    ECSD_TRY(stale);
    return ChangeFinder(plan, matches, dangling, is_same_world, *std::move(stale)).run();
}

}  // namespace ecsd::cli
