#include "migration/value_planner.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/raw_bytes.hpp"
#include "canonical/value_rules.hpp"
#include "migration/renames.hpp"
#include "types/attributes.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

Field element_type(const Field& field) {
    return {.type = field.type, .structure = field.structure, .enumeration = field.enumeration};
}

void write_initial(const Field& field, std::byte* bytes) {
    if (!field.init.empty() || !field.structure) {
        std::ranges::copy(field.init, bytes);
        return;
    }
    for (std::size_t at = 0; at < field.size(); at += field.structure->size) {
        for (const auto& inner : field.structure->fields) {
            write_initial(inner, bytes + at + inner.offset);
        }
    }
}

void add_run(std::vector<ValueConversion::Run>& runs, ValueConversion::Run run) {
    if (!runs.empty() && runs.back().from + runs.back().size == run.from &&
        runs.back().to + runs.back().size == run.to) {
        runs.back().size += run.size;
    } else {
        runs.push_back(run);
    }
}

/// Works out what follows from a struct's parts.
void finish_struct(ValueConversion& conversion) {
    bool in_place = conversion.fills.empty() && conversion.from.size() == conversion.to.size();
    for (const auto& part : conversion.parts) {
        const std::size_t kept_bytes = part.kept() * part.from->element_size();
        const bool whole = kept_bytes == part.from->size();
        const bool copied = part.to != nullptr && part.element->kind == ValueConversion::Kind::copy;
        if (copied) {
            add_run(conversion.copies, {part.from->offset, part.to->offset, kept_bytes});
        }
        conversion.may_lose = conversion.may_lose || !whole || part.element->may_lose;
        in_place = in_place && copied && whole && part.from->offset == part.to->offset;
    }
    conversion.kind = in_place ? ValueConversion::Kind::copy : ValueConversion::Kind::structure;
}

/// For the fields of structs, or the values of enums.
template <class Member>
Result<std::vector<std::optional<std::size_t>>> match_members(const std::vector<Member>& from,
                                                              const std::vector<Member>& to) {
    std::vector<NameAndWas> names;
    names.reserve(to.size());
    for (const auto& member : to) {
        names.push_back({member.name, member.was});
    }
    return match_renamed(names_of(from), names);
}

}  // namespace

Error unrelated_types(std::string_view path, std::string_view from, std::string_view to) {
    return failure(
        ErrorCode::definition_conflict,
        "{} cannot change from {} to {}; add a field with another name, and drop this one", path,
        from, to);
}

void ValuePlanner::note(std::string_view owner, std::string_view change) {
    changes_.push_back(owner == component_ ? std::string(change)
                                           : fmt::format("in {}, {}", owner, change));
}

void ValuePlanner::note_field(std::string_view owner, const Field& from, std::string_view from_type,
                              const Field& to, std::string_view to_type,
                              const ValueConversion* how) {
    if (from.name != to.name) {
        note(owner, fmt::format("rename {} to {}", from.name, to.name));
    }
    if (from_type != to_type) {
        std::string_view verb = "change";
        if (how != nullptr && how->kind == ValueConversion::Kind::number && !from.enumeration &&
            !to.enumeration && from.length == to.length) {
            verb = how->may_lose ? "narrow" : "widen";
        }
        note(owner, fmt::format("{} {} from {} to {}", verb, to.name, from_type, to_type));
    }
    note_attributes(owner, to.name, from.attributes, to.attributes);
}

void ValuePlanner::note_attributes(std::string_view owner, std::string_view holder,
                                   const Attributes& from, const Attributes& to) {
    if (from == to) {
        return;
    }
    attributes_need_migration_ = attributes_need_migration_ || needs_migration(from, to);
    const auto before = attribute_texts(from);
    const auto after = attribute_texts(to);
    for (const auto& text : before) {
        if (std::ranges::count(after, text) == 0) {
            note(owner, fmt::format("take ({}) off {}", text, holder));
        }
    }
    for (const auto& text : after) {
        if (std::ranges::count(before, text) == 0) {
            note(owner, fmt::format("put ({}) on {}", text, holder));
        }
    }
}

void ValuePlanner::suggest_rename(std::string_view owner, const Field& dropped,
                                  const Field& added) {
    suggestions_.push_back(
        fmt::format(R"(If {2} is a new name, give {0}.{2} the attribute (was: "{1}"))", owner,
                    dropped.name, added.name));
}

/// A value that has taken another's number is the likeliest heir, and else they go in their order.
void ValuePlanner::suggest_renames(const EnumType& type, std::span<const EnumValue* const> dropped,
                                   std::span<const EnumValue* const> added) {
    constexpr std::size_t max_suggested = 8;
    std::vector<const EnumValue*> heirs(added.begin(), added.end());
    std::vector<const EnumValue*> unmatched;
    std::vector<std::string> pairs;
    const auto suggest = [&](const EnumValue* old, auto heir) {
        pairs.push_back(fmt::format("{} -> {}", old->name, (*heir)->name));
        heirs.erase(heir);
    };
    for (const EnumValue* old : dropped.first(std::min(dropped.size(), max_suggested))) {
        const auto heir = std::ranges::find(heirs, old->value, &EnumValue::value);
        heir != heirs.end() ? suggest(old, heir) : unmatched.push_back(old);
    }
    for (std::size_t i = 0; i < unmatched.size() && !heirs.empty(); ++i) {
        suggest(unmatched[i], heirs.begin());
    }
    if (!pairs.empty()) {
        suggestions_.push_back(fmt::format(
            R"(If that is a rename, give the enum {} the attribute (ecsd_renamed: "{}"))",
            type.name, fmt::join(pairs, ", ")));
    }
}

Result<void> ValuePlanner::add_steps(std::size_t count) {
    steps_ += count;
    if (steps_ > max_plan_steps) {
        return failure(ErrorCode::limit_exceeded,
                       "{} takes more than {} steps to plan; change fewer of its types at a time",
                       component_, max_plan_steps);
    }
    return {};
}

Result<const ValueConversion*> ValuePlanner::plan(const Field& from, const Field& to,
                                                  const std::string& path) {
    ValueConversion planned{.from = element_type(from), .to = element_type(to)};
    const auto [entry, is_new] = plans_.try_emplace(
        std::pair{type_name(planned.from), type_name(planned.to)}, std::move(planned));
    ValueConversion& conversion = entry->second;
    if (!is_new) {
        return &conversion;
    }
    if (from.structure && to.structure) {
        ECSD_TRY(plan_struct(conversion, path));
    } else if (from.enumeration && to.enumeration) {
        ECSD_TRY(add_steps(from.enumeration->values.size() + to.enumeration->values.size()));
        ECSD_TRY(plan_enum(conversion));
    } else if (from.type != to.type || to.enumeration) {
        if (!is_primitive(from.type) || !is_primitive(to.type)) {
            return unrelated_types(path, entry->first.first, entry->first.second);
        }
        conversion.kind = ValueConversion::Kind::number;
        conversion.may_lose = to.enumeration || !always_fits(from.type, to.type);
    }
    return &conversion;
}

Result<void> ValuePlanner::plan_enum(ValueConversion& conversion) {
    const EnumType& from = *conversion.from.enumeration;
    const EnumType& to = *conversion.to.enumeration;
    if (from.underlying != to.underlying) {
        note(to.name, fmt::format("change the type from {} to {}", schema_name(from.underlying),
                                  schema_name(to.underlying)));
    }
    if (from.bit_flags != to.bit_flags) {
        note(to.name, to.bit_flags ? "add bit_flags" : "remove bit_flags");
    }
    const auto sources = match_members(from.values, to.values);
    if (!sources) {
        return at_place(to.name, sources.error());
    }
    conversion.namesakes.resize(from.values.size());
    bool renumbered = false;
    std::vector<const EnumValue*> added;
    for (std::size_t i = 0; i < to.values.size(); ++i) {
        const EnumValue& value = to.values[i];
        const auto source = (*sources)[i];
        if (!source) {
            added.push_back(&value);
            continue;
        }
        const EnumValue& old = from.values[*source];
        conversion.namesakes[*source] = value.value;
        renumbered = renumbered || old.value != value.value;
        if (old.name != value.name) {
            note(to.name, fmt::format("rename the value {} to {}", old.name, value.name));
        }
    }
    std::vector<const EnumValue*> dropped;
    for (std::size_t i = 0; i < from.values.size(); ++i) {
        if (!conversion.namesakes[i]) {
            dropped.push_back(&from.values[i]);
            note(to.name, fmt::format("drop the value {}", from.values[i].name));
        }
    }
    for (const EnumValue* value : added) {
        note(to.name, fmt::format("add the value {}", value->name));
    }
    suggest_renames(to, dropped, added);
    conversion.may_lose = (from.bit_flags && !to.bit_flags) || !dropped.empty();
    if (renumbered) {
        note(to.name, "renumber the values");
    }
    if (renumbered || conversion.may_lose || from.underlying != to.underlying) {
        conversion.kind = ValueConversion::Kind::enumeration;
    }
    return {};
}

Result<void> ValuePlanner::plan_struct(ValueConversion& conversion, const std::string& path) {
    const StructType& from = *conversion.from.structure;
    const StructType& to = *conversion.to.structure;
    ECSD_TRY(add_steps(from.fields.size() + to.fields.size()));
    const auto sources = match_members(from.fields, to.fields);
    if (!sources) {
        return at_place(path, sources.error());
    }
    const std::size_t changes_before = changes_.size();
    for (const auto& field : from.fields) {
        conversion.parts.push_back({&field});
    }
    std::vector<std::size_t> order;
    std::vector<const Field*> added;
    for (std::size_t i = 0; i < to.fields.size(); ++i) {
        const Field& field = to.fields[i];
        const auto inner_path = fmt::format("{}.{}", path, field.name);
        const auto source = (*sources)[i];
        if (!source) {
            note(to.name, fmt::format("add the field {}: {}", field.name, type_name(field)));
            added.push_back(&field);
            ECSD_TRY(plan_fill(conversion, field, 0, inner_path));
            continue;
        }
        auto& part = conversion.parts[order.emplace_back(*source)];
        const auto element = plan(*part.from, field, inner_path);
        ECSD_TRY(element);
        part = {part.from, &field, *element};
        note_field(to.name, *part.from, type_name(*part.from), field, type_name(field), *element);
        ECSD_TRY(plan_fill(conversion, field, part.kept(), inner_path));
    }
    auto heir = added.begin();
    for (const auto& part : conversion.parts) {
        if (part.to == nullptr) {
            note(to.name, fmt::format("drop the field {}", part.from->name));
            if (heir != added.end()) {
                suggest_rename(to.name, *part.from, **heir++);
            }
        }
    }
    if (!std::ranges::is_sorted(order)) {
        note(to.name, "reorder the fields");
    }
    if (from.alignment != to.alignment && changes_.size() == changes_before) {
        note(to.name,
             fmt::format("change the alignment from {} to {}", from.alignment, to.alignment));
    }
    finish_struct(conversion);
    return {};
}

/// For the elements of a new struct's field that follow the first `kept`.
Result<void> ValuePlanner::plan_fill(ValueConversion& conversion, const Field& field,
                                     std::size_t kept, const std::string& path) {
    const std::size_t kept_bytes = kept * field.element_size();
    if (kept_bytes == field.size() || (field.init.empty() && !field.structure)) {
        return {};
    }
    ECSD_TRY(add_steps(field.size() / bytes_per_plan_step));
    std::vector<std::byte> bytes(field.size());
    write_initial(field, bytes.data());
    if (const auto applied = ValueRules(field).apply_to_one(bytes.data(), {}); !applied) {
        return at_place("the init of " + path, applied.error());
    }
    if (const auto added = std::span(bytes).subspan(kept_bytes); !all_zeros(added)) {
        add_run(conversion.fills,
                {conversion.initial.size(), field.offset + kept_bytes, added.size()});
        conversion.initial.insert(conversion.initial.end(), added.begin(), added.end());
    }
    return {};
}

}  // namespace ecsd
