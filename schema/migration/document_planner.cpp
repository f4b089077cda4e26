#include <algorithm>
#include <map>

#include <ecsd/flat_hash_set.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "migration/document_conversion.hpp"
#include "migration/renames.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd {
namespace {

bool same_shape(const TableField& from, const TableField& to) {
    return from.kind == to.kind &&
           (from.vector == to.vector || to.kind == TableField::Kind::nested_buffer);
}

/// The table or union that a field holds, or null.
const TableType* held_type(const DocumentType& document, const TableField& field) {
    if (!holds_tables(field)) {
        return nullptr;
    }
    return &(field.kind == TableField::Kind::table_union ? document.unions
                                                         : document.tables)[field.index];
}

TableType layout_of(TableType type) {
    for (auto& field : type.fields) {
        field.field.attributes = {};
    }
    return type;
}

/// Sets what a field that the old table does not set must become, to read as it did.
void plan_absent(const TableField& from, FieldConversion& plan) {
    const TableField& to = *plan.to;
    const auto old_default = declared_default(from);
    if (!is_scalar(from)) {
        if (!old_default.empty()) {
            plan.if_absent = from.default_value;
        }
    } else if (from.optional) {
        plan.loss_if_absent = to.optional ? "" : ": null becomes the default";
        return;
    } else {
        std::vector<std::byte> old_value(from.field.size());
        std::ranges::copy(old_default, old_value.begin());
        plan.if_absent.emplace(to.field.size());
        plan.loss_if_absent = plan.values->convert(old_value, plan.if_absent->data(), false);
    }
    if (plan.if_absent && holds_default(to, *plan.if_absent)) {
        plan.if_absent.reset();
    }
}

/// Plans each pair of tables once, from a queue, since a chain of them can be very long.
class DocumentPlanner {
public:
    DocumentPlanner(const DocumentType& from, const DocumentType& to, ValuePlanner& planner,
                    DocumentConversion& conversion)
        : from_(from), to_(to), planner_(planner), conversion_(conversion) {}

    Result<void> plan() {
        enqueue(from_.tables.front(), to_.tables.front());
        // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way.
        for (std::size_t i = 0; i < conversion_.tables.size(); ++i) {
            ECSD_TRY(plan_table(conversion_.tables[i]));
        }
        return {};
    }

private:
    using Sources = std::vector<std::optional<std::size_t>>;

    const TableConversion* enqueue(const TableType& from, const TableType& to) {
        auto& known = queued_[{&from, &to}];
        if (known == nullptr) {
            known = &conversion_.tables.emplace_back(TableConversion{&from, &to});
        }
        return known;
    }

    /// Whether two fields with one id and two names have the same type.
    Result<bool> same_but_for_name(const TableField& from, const TableField& to) {
        if (!same_shape(from, to)) {
            return false;
        }
        if (type_name(from_, from) == type_name(to_, to)) {
            return true;
        }
        if (held_type(from_, from) == nullptr) {
            return false;
        }
        const auto before = layout_of(*held_type(from_, from));
        const auto after = layout_of(*held_type(to_, to));
        ECSD_TRY(planner_.add_steps(before.fields.size() + after.fields.size()));
        return !difference(NamedType{NamedType::Kind::table, {}, {}, {}, &before, &from_},
                           NamedType{NamedType::Kind::table, {}, {}, {}, &after, &to_});
    }

    /// By `was`, by name, and then by id.
    Result<Sources> match(const TableType& from, const TableType& to) {
        std::vector<std::string_view> before;
        before.reserve(from.fields.size());
        FlatHashSet<std::string_view> old_names;
        for (const auto& field : from.fields) {
            old_names.insert(before.emplace_back(field.field.name));
        }
        std::vector<NameAndWas> after;
        after.reserve(to.fields.size());
        std::vector<std::size_t> same_ids;
        same_ids.reserve(to.fields.size());
        for (const auto& field : to.fields) {
            const auto old = std::ranges::lower_bound(from.fields, field.id, {}, &TableField::id);
            const bool may_be_renamed = old != from.fields.end() && old->id == field.id &&
                                        !old_names.contains(field.field.name);
            same_ids.push_back(may_be_renamed ? old - from.fields.begin() : before.size());
            // A deprecated field keeps its values from a newcomer that takes its name.
            const bool retired = may_be_renamed && field.deprecated;
            after.push_back({field.field.name, retired ? old->field.name : field.field.was});
        }
        auto sources = match_renamed(before, after);
        if (!sources) {
            return at_place(to.name, sources.error());
        }
        ECSD_TRY(match_by_id(from, to, same_ids, *sources));
        return sources;
    }

    Result<void> match_by_id(const TableType& from, const TableType& to,
                             const std::vector<std::size_t>& same_ids, Sources& sources) {
        std::vector<bool> is_free(from.fields.size(), true);
        is_free.push_back(false);
        for (const auto source : sources) {
            is_free[source.value_or(from.fields.size())] = false;
        }
        for (std::size_t i = 0; i < sources.size(); ++i) {
            if (!sources[i] && is_free[same_ids[i]]) {
                const auto same = same_but_for_name(from.fields[same_ids[i]], to.fields[i]);
                ECSD_TRY(same);
                sources[i] = *same ? std::optional{same_ids[i]} : std::nullopt;
            }
        }
        return {};
    }

    Result<void> plan_table(TableConversion& table) {
        const TableType& from = *table.from;
        const TableType& to = *table.to;
        ECSD_TRY(planner_.add_steps(1 + from.fields.size() + to.fields.size()));
        const auto sources = match(from, to);
        ECSD_TRY(sources);
        table.fields.resize(from.fields.size());
        std::vector<bool> deprecated(from.fields.size());
        std::vector<const Field*> added;
        for (std::size_t i = 0; i < to.fields.size(); ++i) {
            const TableField& field = to.fields[i];
            const auto source = (*sources)[i];
            if (field.deprecated && source) {
                deprecated[*source] = true;
            } else if (source && !from.fields[*source].deprecated) {
                ECSD_TRY(plan_field(to, from.fields[*source], field, table.fields[*source]));
            } else if (!field.deprecated) {
                ECSD_TRY(plan_new_field(table, field));
                added.push_back(&field.field);
            }
        }
        auto heir = added.begin();
        for (std::size_t i = 0; i < from.fields.size(); ++i) {
            if (table.fields[i].to == nullptr && !from.fields[i].deprecated) {
                conversion_.may_lose = true;
                planner_.note(to.name,
                              fmt::format("{} the {} {}", deprecated[i] ? "deprecate" : "drop",
                                          noun(to), from.fields[i].field.name));
                if (heir != added.end() && !deprecated[i] && noun(to) == "field") {
                    planner_.suggest_rename(to.name, from.fields[i].field, **heir++);
                }
            }
        }
        return {};
    }

    std::string_view noun(const TableType& type) const {
        const std::less<> before;
        const bool is_table =
            !before(&type, &to_.tables.front()) && !before(&to_.tables.back(), &type);
        return is_table ? "field" : "member";
    }

    Result<void> plan_new_field(TableConversion& table, const TableField& field) {
        const auto& init = field.field.init;
        planner_.note(table.to->name, fmt::format("add the {} {}: {}", noun(*table.to),
                                                  field.field.name, type_name(to_, field)));
        if (init.empty()) {
            return {};
        }
        bool fits = field.kind == TableField::Kind::string && !field.vector;
        if (field.kind == TableField::Kind::value) {
            const std::size_t size = field.field.size();
            fits = field.vector ? init.size() % size == 0 : init.size() == size;
        }
        if (!fits) {
            return failure(ErrorCode::invalid_argument,
                           "the init of {}.{} does not fit: only a string, and numbers or structs "
                           "alone or in a vector, can have one",
                           table.to->name, field.field.name);
        }
        table.initialised.push_back(&field);
        return {};
    }

    Result<void> plan_field(const TableType& owner, const TableField& from, const TableField& to,
                            FieldConversion& plan) {
        const auto path = fmt::format("{}.{}", owner.name, to.field.name);
        if (!same_shape(from, to)) {
            return unrelated_types(path, type_name(from_, from), type_name(to_, to));
        }
        plan.to = &to;
        if (to.kind == TableField::Kind::value) {
            const auto values = planner_.plan(from.field, to.field, path);
            ECSD_TRY(values);
            plan.values = *values;
            conversion_.may_lose = conversion_.may_lose || plan.values->may_lose;
        } else if (to.kind != TableField::Kind::string) {
            plan.inner = enqueue(*held_type(from_, from), *held_type(to_, to));
        }
        ECSD_TRY(planner_.add_steps(from.default_value.size() / bytes_per_plan_step));
        plan_absent(from, plan);
        conversion_.may_lose = conversion_.may_lose || !plan.loss_if_absent.empty();
        planner_.note_field(owner.name, from.field, type_name(from_, from), to.field,
                            type_name(to_, to), plan.values);
        note_attributes(owner, from, to);
        return {};
    }

    void note_attributes(const TableType& owner, const TableField& from, const TableField& to) {
        const auto note = [&](std::string_view what, const auto& before, const auto& after) {
            if (before != after) {
                planner_.note(owner.name, fmt::format("change the {} of {} from {} to {}", what,
                                                      to.field.name, before, after));
            }
        };
        const auto spell = [](const TableField& field) {
            const auto text = default_text(field);
            const auto* const unset = is_scalar(field) ? "0" : "none";
            return text.empty() ? unset : text;
        };
        note("id", from.id, to.id);
        note("default", spell(from), spell(to));
        note("force_align", from.alignment, to.alignment);
        if (from.required != to.required) {
            planner_.note(
                owner.name,
                fmt::format("{} {}", to.required ? "require" : "stop requiring", to.field.name));
        }
    }

    const DocumentType& from_;
    const DocumentType& to_;
    ValuePlanner& planner_;
    DocumentConversion& conversion_;
    std::map<std::pair<const TableType*, const TableType*>, const TableConversion*> queued_;
};

}  // namespace

Result<void> plan_document(const DocumentType& from, const DocumentType& to, ValuePlanner& planner,
                           DocumentConversion& conversion) {
    conversion.to = &to;
    if (from.identifier != to.identifier) {
        planner.note(to.tables.front().name,
                     fmt::format("change the file identifier from {} to {}",
                                 in_quotes(from.identifier), in_quotes(to.identifier)));
    }
    return DocumentPlanner(from, to, planner, conversion).plan();
}

}  // namespace ecsd
