#include "cli/upsert/matches.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "cli/import/block_writer.hpp"
#include "cli/import/keys.hpp"
#include "cli/upsert/conversions.hpp"

namespace ecsd::cli {
namespace {

class Matcher {
public:
    Matcher(const ImportPlan& plan, const std::optional<UpsertKey>& key, Dangling dangling,
            Client& client)
        : plan_(plan), key_(key), dangling_(dangling), client_(client), handles_(row_count()) {
        for (const auto& [handle, row] : plan.entity_by_handle) {
            handles_[row] = handle;
        }
        matches_.rows.resize(row_count());
    }

    Result<Matches> run() && {
        ECSD_TRY(look_up_outside_names());
        ECSD_TRY(choose_ways());
        ECSD_TRY(read(MatchedBy::name));
        ECSD_TRY(read(MatchedBy::handle));
        // Last, since a key that is a handle may point at any of those rows.
        ECSD_TRY(link_keys());
        ECSD_TRY(read(MatchedBy::key));
        ECSD_TRY(check_strangers_for_damage());
        ECSD_TRY(plan_.check_titles([&](std::uint32_t row) { return !matches_.rows[row]; }));
        ECSD_TRY(check());
        return std::move(matches_);
    }

private:
    using Rows = std::vector<std::uint32_t>;

    std::uint32_t row_count() const { return static_cast<std::uint32_t>(plan_.entities.size()); }
    bool key_is_handle() const { return key_ && key_->rule->field.type == FieldType::handle; }
    Entity written_key(std::uint32_t row) const {
        return load<Entity>(key_->given_by(plan_, row)->data());
    }

    Result<void> look_up_outside_names() {
        std::vector<std::string_view> outside;
        for (const auto& name : plan_.names) {
            if (name.entity == ImportPlan::none) {
                outside.emplace_back(name.text);
            }
        }
        const auto found = look_up_names(client_, outside);
        ECSD_TRY(found);
        matches_.named_in_world.resize(plan_.names.size());
        for (std::size_t i = 0; i < outside.size(); ++i) {
            matches_.named_in_world[*plan_.name_index.find(outside[i])] = (*found)[i];
        }
        return {};
    }

    /// What a key that is a handle means, if that is no row of the file.
    Entity outside_key(Entity written) const {
        if (is_pending(written)) {
            return matches_.named_in_world[written.slot];
        }
        return dangling_ == Dangling::null ? Entity{} : written;
    }

    /// A key that `--dangling null` clears is none.
    bool has_key(std::uint32_t row) const {
        if (!key_ || !key_->given_by(plan_, row)) {
            return false;
        }
        return !key_is_handle() || dangling_ != Dangling::null ||
               plan_.entity_meant_by(written_key(row)) != ImportPlan::none ||
               outside_key(written_key(row));
    }

    Result<void> choose_ways() {
        for (std::uint32_t row = 0; row < row_count(); ++row) {
            matches_.rows[row].by = has_key(row)                  ? MatchedBy::key
                                    : !plan_.name_of(row).empty() ? MatchedBy::name
                                                                  : MatchedBy::handle;
        }
        if (key_ && row_count() != 0 &&
            std::ranges::count(matches_.rows, MatchedBy::key, &Match::by) == 0) {
            return failure(ErrorCode::invalid_argument, "no entity of {} gives the key {}",
                           plan_.file, key_->rule->path);
        }
        return {};
    }

    Result<void> link_keys() {
        linked_keys_.resize(key_is_handle() ? row_count() : 0);
        for (std::uint32_t row = 0; row < linked_keys_.size(); ++row) {
            if (matches_.rows[row].by != MatchedBy::key) {
                continue;
            }
            const auto target = plan_.entity_meant_by(written_key(row));
            if (target == ImportPlan::none) {
                linked_keys_[row] = outside_key(written_key(row));
            } else if (matches_.rows[target].by != MatchedBy::key) {
                linked_keys_[row] = matches_.rows[target].entity();
            } else {
                return plan_.error_at(
                    row, failure(ErrorCode::invalid_argument,
                                 "the key {} points at {}, which is itself matched by that key. "
                                 "Match by name, or by another key",
                                 key_->rule->path, plan_.place_of(target)));
            }
        }
        return {};
    }

    ValueBytes key_of(std::uint32_t row) const {
        return key_is_handle() ? std::as_bytes(std::span(&linked_keys_[row], 1))
                               : *key_->given_by(plan_, row);
    }

    /// False for a row that no entity can match.
    bool is_worth_asking(std::uint32_t row) const {
        const auto by = matches_.rows[row].by;
        return by == MatchedBy::handle
                   ? static_cast<bool>(handles_[row])
                   : by == MatchedBy::name || !key_is_handle() || linked_keys_[row];
    }

    /// One request, with a command for each block.
    Result<void> read(MatchedBy by) {
        std::vector<Rows> asked(plan_.blocks.size());
        for (std::uint32_t row = 0; row < row_count(); ++row) {
            if (matches_.rows[row].by == by && is_worth_asking(row)) {
                asked[plan_.entities[row].block].push_back(row);
            }
        }
        std::erase_if(asked, [](const Rows& rows) { return rows.empty(); });
        if (asked.empty()) {
            return {};
        }
        auto batch = client_.batch();
        BlockWriter writer(batch, plan_);
        std::vector<Promised<RawRows>> answers;
        answers.reserve(asked.size());
        for (const Rows& rows : asked) {
            answers.push_back(ask(batch, by, rows, selection_for(block_of(rows), writer)));
        }
        const auto reply = batch.execute();
        ECSD_TRY(reply);
        for (std::size_t i = 0; i < asked.size(); ++i) {
            const RawRows answer = (*reply)[answers[i]];
            if (by == MatchedBy::key) {
                take_holders(asked[i], answer);
            } else {
                take_in_order(asked[i], answer);
            }
        }
        return {};
    }

    const ImportPlan::Block& block_of(const Rows& rows) const {
        return plan_.blocks[plan_.entities[rows.front()].block];
    }

    static Selection selection_for(const ImportPlan::Block& block, BlockWriter& writer) {
        Selection selection{.names = true, .ttls = !block.ttls.empty()};
        for (const auto& column : block.columns) {
            selection.optional.push_back(writer.key_of(*column.component));
        }
        for (const Component* tag : block.lacked) {
            selection.optional.push_back(writer.key_of(*tag));
        }
        return selection;
    }

    Promised<RawRows> ask(Batch& batch, MatchedBy by, const Rows& rows,
                          const Selection& selection) const {
        const auto each = [&](auto part_of) {
            std::vector<decltype(part_of(0U))> parts;
            std::ranges::transform(rows, std::back_inserter(parts), part_of);
            return parts;
        };
        if (by == MatchedBy::key) {
            const auto keys = each([this](std::uint32_t row) { return key_of(row); });
            return batch.query_raw(holders_of(*key_->rule, keys), selection);
        }
        if (by == MatchedBy::name) {
            const auto names = each([this](std::uint32_t row) { return plan_.name_of(row); });
            return batch.get_raw(names, selection, IfUnable::skip);
        }
        const auto handles = each([this](std::uint32_t row) { return handles_[row]; });
        return batch.get_raw(handles, selection, IfUnable::skip);
    }

    /// Keeps the answer's chunks.
    std::vector<Match> entities_in(const RawRows& answer, MatchedBy by) {
        std::vector<Match> found;
        for (const Chunk& chunk : answer.chunks) {
            const Chunk& kept = matches_.chunks.emplace_back(chunk);
            for (std::uint32_t index = 0; index < kept.entities.size(); ++index) {
                found.push_back({&kept, index, by});
            }
        }
        return found;
    }

    void take_in_order(const Rows& rows, const RawRows& answer) {
        const auto found = entities_in(answer, matches_.rows[rows.front()].by);
        std::size_t skipped = 0;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (skipped < answer.skipped.size() && answer.skipped[skipped].index == i) {
                ++skipped;
            } else {
                matches_.rows[rows[i]] = found.at(i - skipped);
            }
        }
    }

    void take_holders(const Rows& rows, const RawRows& answer) {
        const auto column = *block_of(rows).column_of(*key_->component);
        FlatHashMap<std::string_view, Match> holders;
        for (const Match& match : entities_in(answer, MatchedBy::key)) {
            const auto value = match.chunk->columns[column][match.index];
            holders[as_text(ruled_part(*key_->rule, value))] = match;
        }
        for (const auto row : rows) {
            if (const Match* holder = holders.find(as_text(key_of(row)))) {
                matches_.rows[row] = *holder;
            }
        }
    }

    /// Whether its handle is not that of its name or key here.
    bool is_stranger(std::uint32_t row) const {
        const Match& match = matches_.rows[row];
        return match.by != MatchedBy::handle && handles_[row] && handles_[row] != match.entity();
    }

    /// A name or key that a spreadsheet has converted finds no entity, or the wrong one. The row's
    /// handle still leads to what it was.
    Result<void> check_strangers_for_damage() {
        std::vector<Entity> handles;
        for (std::uint32_t row = 0; plan_.may_be_damaged && row < row_count(); ++row) {
            if (is_stranger(row)) {
                handles.push_back(handles_[row]);
            }
        }
        if (handles.empty()) {
            return {};
        }
        auto batch = client_.batch();
        Selection selection{.names = true};
        if (key_) {
            selection.optional.push_back(BlockWriter(batch, plan_).key_of(*key_->component));
        }
        const auto answer = batch.get_raw(handles, selection, IfUnable::skip);
        const auto reply = batch.execute();
        ECSD_TRY(reply);
        for (const Match& origin : entities_in((*reply)[answer], MatchedBy::handle)) {
            const auto row = *plan_.entity_by_handle.find(origin.entity());
            if (const auto checked = check_against_origin(row, origin); !checked) {
                const bool by_key = matches_.rows[row].by == MatchedBy::key;
                return plan_.error_at(
                    row, at_place(by_key ? key_->rule->path : "name", checked.error()));
            }
        }
        return {};
    }

    Result<void> check_against_origin(std::uint32_t row, const Match& origin) const {
        if (matches_.rows[row].by == MatchedBy::name) {
            return check_unconverted(origin.name(), plan_.name_of(row));
        }
        if (!origin.has(0)) {
            return {};
        }
        const auto old = ruled_part(*key_->rule, origin.value(0, *key_->component)->bytes);
        return key_->component->layout ? check_unrounded(key_->rule->field, old, key_of(row))
                                       : check_unconverted(as_text(old), as_text(key_of(row)));
    }

    /// Or `none`.
    std::uint32_t first_stranger() const {
        for (std::uint32_t row = 0; row < row_count(); ++row) {
            if (is_stranger(row)) {
                return row;
            }
        }
        return ImportPlan::none;
    }

    Result<void> check() {
        const auto stranger = first_stranger();
        for (std::uint32_t row = 0; row < row_count(); ++row) {
            if (const auto checked = check_row(row, stranger); !checked) {
                return plan_.error_at(row, checked.error());
            }
        }
        return {};
    }

    Result<void> check_row(std::uint32_t row, std::uint32_t stranger) {
        const Match& match = matches_.rows[row];
        if (match.by == MatchedBy::handle) {
            ECSD_TRY(check_unnamed(row, stranger));
        }
        if (!match) {
            return {};
        }
        if (match.by == MatchedBy::key && key_is_handle()) {
            ECSD_TRY(check_handle_key(row));
        }
        if (const auto [first, added] = matches_.row_by_entity.try_emplace(match.entity(), row);
            !added) {
            return failure(ErrorCode::invalid_argument,
                           "this entity and that of {} are both {} in the world. Keep one of them",
                           plan_.place_of(*first), to_string(match.entity()));
        }
        return {};
    }

    /// In a file from another world, a bare handle would lead to a stranger's row.
    Result<void> check_handle_key(std::uint32_t row) const {
        const Entity written = written_key(row);
        if (dangling_ == Dangling::refuse && !is_pending(written) &&
            plan_.entity_meant_by(written) == ImportPlan::none &&
            handles_[row] != matches_.rows[row].entity()) {
            return at_place(key_->rule->path, leaves_the_file(to_string(written)));
        }
        return {};
    }

    Result<void> check_unnamed(std::uint32_t row, std::uint32_t stranger) const {
        const Match& match = matches_.rows[row];
        if (match && match.name().empty() && stranger == ImportPlan::none) {
            return {};
        }
        const auto lacks = "the entity has no name" + (key_ ? " or " + key_->rule->path : "");
        const auto handle = to_string(handles_[row]);
        if (!handles_[row]) {
            return failure(ErrorCode::invalid_argument,
                           "{}, so each upsert would add it again. Give it one, {}or import it "
                           "without --upsert",
                           lacks, key_ ? "" : "match by a unique field with --key, ");
        }
        if (stranger != ImportPlan::none) {
            return failure(ErrorCode::invalid_argument,
                           "{}, and {} may be another entity here, since {} is not {} in this "
                           "world. Give it one, or leave it out. If the file is from this world, "
                           "mend or drop {}",
                           lacks, handle, plan_.place_of(stranger), to_string(handles_[stranger]),
                           plan_.place_of(stranger));
        }
        if (!match) {
            return failure(ErrorCode::stale_handle,
                           "{}, and {} is not alive in the world. Give it one to add it, or leave "
                           "it out",
                           lacks, handle);
        }
        return failure(
            ErrorCode::invalid_argument,
            "{}, but {} is named {} in the world. Give that name if you mean that entity", lacks,
            handle, in_quotes(match.name()));
    }

    const ImportPlan& plan_;
    const std::optional<UpsertKey>& key_;
    Dangling dangling_;
    Client& client_;
    /// For each row: what the file gives as its `entity`, or null.
    std::vector<Entity> handles_;
    /// For each row, if the key is a handle: the entity that it points at, or null for a new one.
    std::vector<Entity> linked_keys_;
    Matches matches_;
};

}  // namespace

std::optional<ComponentValue> Match::value(std::size_t column, const Component& component) const {
    if (!has(column)) {
        return std::nullopt;
    }
    const RawColumn& values = chunk->columns[column];
    return ComponentValue{&component, values[index],
                          values.capacities.empty() ? 0 : values.capacities[index]};
}

Result<Matches> match_rows(const ImportPlan& plan, const std::optional<UpsertKey>& key,
                           Dangling dangling, Client& client) {
    return Matcher(plan, key, dangling, client).run();
}

}  // namespace ecsd::cli
