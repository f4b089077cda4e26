#include "cli/upsert/differences.hpp"

#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "base/raw_bytes.hpp"
#include "cli/terminal/wording.hpp"
#include "cli/upsert/merging.hpp"
#include "json/value_writer.hpp"

namespace ecsd::cli {
namespace {

class DifferenceLister {
public:
    DifferenceLister(const Upsert& upsert, const std::function<void(const Difference&)>& visit)
        : upsert_(upsert), plan_(upsert.plan), visit_(visit), added_(upsert.changes.counts.added) {
        for (std::uint32_t row = 0; row < upsert.changes.rows.size(); ++row) {
            if (const Entity entity = upsert.changes.rows[row].entity; is_pending(entity)) {
                added_[entity.slot] = row;
            }
        }
    }

    void list(std::uint32_t row) {
        if (!upsert_.matches.rows[row]) {
            list_addition(row);
        } else if (upsert_.changes.rows[row].is_changed) {
            list_changes(row);
        }
    }

private:
    void list_addition(std::uint32_t row) const {
        const auto& location = plan_.entities[row];
        Difference addition{location.line, {}, plan_.name_of(row)};
        if (upsert_.matches.rows[row].by == MatchedBy::key) {
            const auto& [component, rule] = *upsert_.key;
            const auto& block = upsert_.changes.blocks[location.block];
            const auto value = block.added.columns[*block.added.column_of(*component)].value(
                upsert_.changes.rows[row].entity.slot - block.first_added);
            addition.field = brief_name(*component) + rule->path.substr(component->name.size());
            addition.new_value = component->layout ? json_of(rule->field, value) : json_of(value);
        }
        visit_(addition);
    }

    void list_changes(std::uint32_t row) {
        const Match& match = upsert_.matches.rows[row];
        const auto block = plan_.entities[row].block;
        const auto& edits = upsert_.changes.blocks[block].edits;
        if (upsert_.changes.rows[row].gets_name) {
            report(row, "@name", name_json(match.name()), name_json(plan_.name_of(row)));
        }
        if (upsert_.changes.rows[row].gets_ttl) {
            report(row, "@ttl", ttl_json(match.ttl()), ttl_json(plan_.ttl_of(row)));
        }
        for (std::size_t column = 0; column < edits.size(); ++column) {
            if (const auto value = edits[column].value_for(row)) {
                list_edit(row, match.value(column, *value->component), *value);
            }
        }
        const auto& lacked = plan_.blocks[block].lacked;
        for (std::size_t tag = 0; tag < lacked.size(); ++tag) {
            if (match.has(edits.size() + tag)) {
                report(row, brief_name(*lacked[tag]), "true", "false");
            }
        }
    }

    void list_edit(std::uint32_t row, const std::optional<ComponentValue>& old,
                   ComponentValue value) {
        const Component& component = *value.component;
        const auto& name = brief_name(component);
        if (component.kind == ComponentKind::tag) {
            report(row, name, "false", "true");
        } else if (!old) {
            report(row, name, "null", json_of(value));
        } else if (!component.layout) {
            value.capacity = value.capacity != 0 ? value.capacity : old->capacity;
            report(row, name, json_of(*old), json_of(value));
        } else {
            for (const Field& scalar : scalars_.of(component)) {
                if (as_text(bytes_of(scalar, old->bytes)) !=
                    as_text(bytes_of(scalar, value.bytes))) {
                    report(row, name + '.' + scalar.name, json_of(scalar, *old),
                           json_of(scalar, value));
                }
            }
        }
    }

    void report(std::uint32_t row, std::string field, std::string old_value,
                std::string new_value) const {
        const Match& match = upsert_.matches.rows[row];
        visit_({plan_.entities[row].line, match.entity(), match.name(), std::move(field),
                std::move(old_value), std::move(new_value)});
    }

    std::string json_of(const Field& scalar, ComponentValue value) const {
        return with_added_named([&](std::string& json, const HandleFilter& note) {
            write_json(json, scalar, value.bytes.data() + scalar.offset, note);
        });
    }

    std::string json_of(ComponentValue value) const {
        if (value.component->kind == ComponentKind::text) {
            return json_string(as_text(value.bytes));
        }
        return with_added_named(
            [&](std::string& json, const HandleFilter& note) { write_json(json, value, note); });
    }

    /// A writer asks its filter just before it writes a handle, which tells where each one is.
    template <class Write>
    std::string with_added_named(const Write& write) const {
        std::string json;
        std::vector<std::pair<std::size_t, Entity>> pending;
        write(json, [&](Entity entity) {
            if (is_pending(entity)) {
                pending.emplace_back(json.size(), entity);
            }
            return true;
        });
        std::string named;
        std::size_t done = 0;
        for (const auto& [start, entity] : pending) {
            const auto row = added_[entity.slot];
            const auto name = plan_.name_of(row);
            named += json.substr(done, start - done);
            named += name.empty() ? json_string(plan_.place_of(row)) : json_string(name);
            done = json.find('"', start + 1) + 1;
        }
        return named + json.substr(done);
    }

    const Upsert& upsert_;
    const ImportPlan& plan_;
    const std::function<void(const Difference&)>& visit_;
    /// The row of each pending handle.
    std::vector<std::uint32_t> added_;
    Scalars scalars_;
};

}  // namespace

void for_each_difference(const Upsert& upsert,
                         const std::function<void(const Difference&)>& visit) {
    DifferenceLister lister(upsert, visit);
    for (std::uint32_t row = 0; row < upsert.changes.rows.size(); ++row) {
        lister.list(row);
    }
}

}  // namespace ecsd::cli
