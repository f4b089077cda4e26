#include "cli/upsert/request.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "cli/import/block_writer.hpp"
#include "cli/import/keys.hpp"
#include "cli/upsert/merging.hpp"

namespace ecsd::cli {
namespace {

struct NamedEntities {
    std::vector<Entity> entities;
    std::vector<std::string_view> names;

    void add(Entity entity, std::string_view name) {
        entities.push_back(entity);
        names.push_back(name);
    }
};

class RequestWriter {
public:
    RequestWriter(Batch& batch, Upsert& upsert)
        : batch_(batch),
          upsert_(upsert),
          plan_(upsert.plan),
          matches_(upsert.matches),
          changes_(upsert.changes),
          writer_(batch, plan_) {}

    Result<void> run() {
        expect_matches();
        if (upsert_.key) {
            expect_keys(*upsert_.key);
        }
        // First, since a new entity may take a name that another gives up.
        rename();
        shorten_lives();
        for (std::size_t i = 0; i < changes_.blocks.size(); ++i) {
            write_block(changes_.blocks[i], plan_.blocks[i]);
            ECSD_TRY(writer_.stage_if_large());
        }
        return {};
    }

private:
    std::uint32_t row_count() const { return static_cast<std::uint32_t>(changes_.rows.size()); }

    bool relies_on(std::uint32_t row, MatchedBy by) const {
        const Match& match = matches_.rows[row];
        return match && match.by == by &&
               (changes_.rows[row].is_changed || changes_.rows[row].is_referred_to);
    }

    void expect_matches() {
        NamedEntities named;
        std::vector<Entity> alive;
        for (std::uint32_t row = 0; row < row_count(); ++row) {
            if (relies_on(row, MatchedBy::name)) {
                named.add(changes_.rows[row].entity, plan_.name_of(row));
            } else if (relies_on(row, MatchedBy::handle)) {
                alive.push_back(changes_.rows[row].entity);
            }
        }
        for (std::size_t name = 0; name < plan_.names.size(); ++name) {
            if (changes_.names_referred_to[name]) {
                named.add(matches_.named_in_world[name], plan_.names[name].text);
            }
        }
        if (!named.entities.empty()) {
            batch_.expect_names(named.entities, named.names);
        }
        batch_.expect(alive);
    }

    void expect_keys(const UpsertKey& key) {
        std::vector<Entity> holders;
        std::vector<ValueBytes> keys;
        for (std::uint32_t row = 0; row < row_count(); ++row) {
            if (!relies_on(row, MatchedBy::key)) {
                continue;
            }
            const Match& match = matches_.rows[row];
            const auto column = plan_.blocks[plan_.entities[row].block].column_of(*key.component);
            holders.push_back(match.entity());
            keys.push_back(ruled_part(*key.rule, match.value(*column, *key.component)->bytes));
        }
        const auto component = writer_.key_of(*key.component);
        if (!key.component->layout) {
            std::vector<std::string_view> texts(keys.size());
            std::ranges::transform(keys, texts.begin(), as_text);
            batch_.expect_values(holders, Column::text(component, texts));
            return;
        }
        std::vector<std::byte> bytes;
        for (const ValueBytes one : keys) {
            bytes.insert(bytes.end(), one.begin(), one.end());
        }
        batch_.expect_values(holders,
                             Column::each(component, bytes, std::string(key.field_path())));
    }

    void rename() {
        NamedEntities renamed;
        for (std::uint32_t row = 0; row < row_count(); ++row) {
            if (matches_.rows[row] && changes_.rows[row].gets_name) {
                renamed.add(changes_.rows[row].entity, plan_.name_of(row));
            }
        }
        if (!renamed.entities.empty()) {
            // Cleared first, so that names can be swapped however the command is split up.
            batch_.rename(renamed.entities, std::vector<std::string_view>(renamed.names.size()));
            batch_.rename(renamed.entities, renamed.names);
        }
    }

    void shorten_lives() {
        std::vector<Entity> entities;
        std::vector<std::optional<std::chrono::microseconds>> ttls;
        for (std::uint32_t row = 0; row < row_count(); ++row) {
            if (changes_.rows[row].gets_ttl) {
                entities.push_back(changes_.rows[row].entity);
                ttls.push_back(plan_.ttl_of(row));
            }
        }
        if (!entities.empty()) {
            batch_.set_ttl(entities, Ttls{ttls});
        }
    }

    void write_block(Changes::Block& changed, const ImportPlan::Block& block) {
        if (changed.added.count != 0) {
            writer_.spawn(changed.added);
        }
        for (std::size_t column = 0; column < changed.edits.size(); ++column) {
            if (!changed.edits[column].rows.empty()) {
                write_edits(changed.edits[column], column);
            }
        }
        for (std::size_t tag = 0; tag < changed.removals.size(); ++tag) {
            if (!changed.removals[tag].empty()) {
                batch_.remove_raw(changed.removals[tag], {writer_.key_of(*block.lacked[tag])});
            }
        }
    }

    /// A struct that the entity has is written field by field, and all else whole.
    void write_edits(const Changes::Edits& edits, std::size_t column) {
        const Component& component = *edits.values.component;
        const auto key = writer_.key_of(component);
        std::vector<Entity> targets;
        ImportPlan::Values whole(component);
        std::vector<Entity> lacking;
        for (std::size_t i = 0; i < edits.rows.size(); ++i) {
            const Match& match = matches_.rows[edits.rows[i]];
            const auto old = match.value(column, component);
            if (old && component.layout) {
                continue;
            }
            targets.push_back(match.entity());
            whole.append(edits.values.value(i));
            if (edits.is_partial[i] && old) {
                batch_.expect_values(match.entity(), Column::all(key, old->bytes));
            } else if (edits.is_partial[i]) {
                lacking.push_back(match.entity());
            }
        }
        if (!lacking.empty()) {
            batch_.expect(lacking, {.without = {key}});
        }
        if (!targets.empty()) {
            writer_.set(targets, whole);
        }
        if (targets.size() < edits.rows.size()) {
            for (const Field& scalar : scalars_.of(component)) {
                write_scalar(edits, column, scalar);
            }
        }
    }

    void write_scalar(const Changes::Edits& edits, std::size_t column, const Field& scalar) {
        const Component& component = *edits.values.component;
        std::vector<Entity> targets;
        std::vector<std::byte> bytes;
        for (std::size_t i = 0; i < edits.rows.size(); ++i) {
            const Match& match = matches_.rows[edits.rows[i]];
            const auto old = match.value(column, component);
            const auto value = bytes_of(scalar, edits.values.row(i));
            if (old && as_text(value) != as_text(bytes_of(scalar, old->bytes))) {
                targets.push_back(match.entity());
                bytes.insert(bytes.end(), value.begin(), value.end());
            }
        }
        if (!targets.empty()) {
            batch_.set(targets, Column::each(writer_.key_of(component), bytes, scalar.name));
        }
    }

    Batch& batch_;
    const Upsert& upsert_;
    const ImportPlan& plan_;
    const Matches& matches_;
    Changes& changes_;
    BlockWriter writer_;
    Scalars scalars_;
};

}  // namespace

Result<void> add_changes(Batch& batch, Upsert& upsert) {
    return RequestWriter(batch, upsert).run();
}

}  // namespace ecsd::cli
