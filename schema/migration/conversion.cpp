#include "migration/conversion.hpp"

#include <algorithm>
#include <utility>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "migration/document_conversion.hpp"
#include "migration/type_replacer.hpp"
#include "types/attributes.hpp"
#include "types/description.hpp"
#include "types/field.hpp"
#include "types/named_type.hpp"
#include "types/table_field.hpp"

namespace ecsd {
namespace {

bool can_become(ComponentKind from, ComponentKind to) {
    using enum ComponentKind;
    return from == to || (from == tag && to == text) ||
           ((from == tag || from == text) && to == document);
}

/// The most elements that one entity's collection can hold, given an array ring's length.
std::size_t most_elements(const Component& component, std::size_t length) {
    const std::size_t limit = max_collection_bytes / component.element.size();
    if (component.is(CollectionKind::array_ring)) {
        return std::min(length, limit);
    }
    return component.capacity != 0 ? component.capacity : limit;
}

bool only_gained_values(const EnumType& before, const EnumType& after) {
    FlatHashSet<std::string_view> old_names;
    for (const auto& value : before.values) {
        old_names.insert(value.name);
    }
    const auto takes_over = [&](const EnumValue& value) {
        return old_names.contains(value.was) && !old_names.contains(value.name);
    };
    return before.underlying == after.underlying && before.bit_flags == after.bit_flags &&
           std::ranges::none_of(after.values, takes_over) &&
           std::ranges::all_of(before.values, [&](const EnumValue& value) {
               const auto* same = enum_value_of(after, value.value);
               return same != nullptr && same->name == value.name;
           });
}

/// Whether anything differs, other than values that enums have gained.
bool differs_beyond_new_values(const Component& from, const Component& to) {
    FlatHashMap<std::string_view, const EnumType*> old_enums;
    for (const auto* type : used_types(from).enums) {
        old_enums[type->name] = type;
    }
    TypeReplacer replacer;
    for (const auto* type : used_types(to).enums) {
        const auto* old = old_enums.find(type->name);
        if (old != nullptr && only_gained_values(**old, *type)) {
            replacer.add(*type);
        }
    }
    return difference(from, to) && difference(replacer.apply(from), to);
}

/// Where the value at a path in a struct goes.
struct PathTrace {
    std::string path_after;
    /// What becomes of the path's last field. Null if the value is dropped.
    const ValueConversion::Part* part = nullptr;
};

/// The path is spelled as the schema does.
PathTrace trace_path(const ValueConversion* conversion, std::string_view path) {
    PathTrace trace;
    while (!path.empty()) {
        const auto step = path.substr(0, path.find('.'));
        path.remove_prefix(std::min(step.size() + 1, path.size()));
        const auto name = step.substr(0, step.find('['));
        const auto& part = conversion->parts[find_field(*conversion->from.structure, name).value()];
        const bool indexed = name != step;
        const std::size_t index =
            indexed ? std::stoul(std::string(step.substr(name.size() + 1))) : 0;
        if (index >= part.kept()) {
            return {};
        }
        trace.path_after += (trace.path_after.empty() ? "" : ".") + part.to->name;
        if (part.to->length != 0 && (indexed || part.from->length == 0)) {
            trace.path_after += fmt::format("[{}]", index);
        }
        trace.part = &part;
        conversion = part.element;
    }
    return trace;
}

}  // namespace

/// Its parts point into one another, so it never moves.
struct Conversion::Plan {
    Plan(Component old_one, Component new_one)
        : from(std::move(old_one)), to(std::move(new_one)), planner(to.name) {}

    void note(std::string_view change) { planner.note(to.name, change); }

    Result<void> make() {
        if (from.name != to.name) {
            note(fmt::format("rename {} to {}", from.name, to.name));
        }
        if (from.kind != to.kind) {
            note(fmt::format("turn {} into {}", kind_phrase(from.kind), kind_phrase(to.kind)));
        }
        if (from.sparse != to.sparse) {
            note(to.sparse ? "make it sparse" : "make it not sparse");
        }
        planner.note_attributes(to.name, "it", from.attributes, to.attributes);
        ECSD_TRY(plan_values());
        if (const auto how = difference(from, to); how && planner.changes().empty()) {
            note(to.recipe ? "replace the template: " + *how : *how);
        }
        converts = !to.recipe &&
                   differs_beyond_new_values(without_attributes(from), without_attributes(to));
        return {};
    }

    Result<void> plan_values() {
        switch (to.kind) {
            case ComponentKind::value:
                return plan_elements(whole_value(from), whole_value(to), to.name);
            case ComponentKind::text:
                return plan_text();
            case ComponentKind::collection:
                return plan_collection();
            case ComponentKind::document:
                from_document = as_document(from);
                ECSD_TRY(plan_document(*from_document, *to.document, planner, document));
                may_lose = document.may_lose;
                return {};
            default:
                return {};
        }
    }

    Result<void> plan_elements(const Field& before, const Field& after, const std::string& path) {
        const auto planned = planner.plan(before, after, path);
        ECSD_TRY(planned);
        values = *planned;
        may_lose = values->may_lose;
        return {};
    }

    Result<void> plan_text() {
        if (from.kind == ComponentKind::text) {
            planner.note_field(to.name, from.element, {}, to.element, {}, nullptr);
        } else if (!is_utf8(as_text(to.element.init))) {
            return failure(ErrorCode::invalid_argument, "the init of {}.{} is not valid UTF-8",
                           to.name, to.element.name);
        }
        return {};
    }

    Result<void> plan_collection() {
        ECSD_TRY(plan_elements(from.element, to.element, to.name + "." + to.element.name));
        planner.note_field(to.name, from.element, fmt::format("[{}]", type_name(from.element)),
                           to.element, fmt::format("[{}]", type_name(to.element)), values);
        if (from.collection != to.collection) {
            note(fmt::format("change the collection from {} to {}", schema_name(from.collection),
                             schema_name(to.collection)));
        }
        if (from.capacity != to.capacity && to.capacity != 0) {
            note(from.capacity == 0 ? fmt::format("set the capacity to {}", to.capacity)
                                    : fmt::format("change the capacity from {} to {}",
                                                  from.capacity, to.capacity));
        }
        const std::size_t longest = most_elements(from, SIZE_MAX);
        may_lose = may_lose || room_after(longest) < longest;
        return {};
    }

    /// How many elements a collection can keep, given its length if it is an array ring.
    std::size_t room_after(std::size_t length) const {
        return most_elements(to, from.is(CollectionKind::array_ring) ? length : to.capacity);
    }

    std::string convert_collection(ComponentValue value, OwnedValue& out) const {
        const std::size_t room = room_after(value.capacity != 0 ? value.capacity : from.capacity);
        if (to.is(CollectionKind::array_ring)) {
            out.capacity = static_cast<std::uint32_t>(room);
        }
        const std::size_t count = value.bytes.size() / from.element.size();
        const std::size_t dropped = count - std::min(count, room);
        out.bytes.resize((count - dropped) * to.element.size());
        auto loss = values->convert(value.bytes.subspan(dropped * from.element.size()),
                                    out.bytes.data(), true, dropped);
        if (dropped > 0) {
            loss = fmt::format(": only the newest {} of its {} elements fit", room, count);
        }
        return loss.empty() ? loss : fmt::format(".{}{}", from.element.name, loss);
    }

    Result<std::string> convert_to_document(ComponentValue value, OwnedValue& out) const {
        if (from.kind == ComponentKind::text) {
            const DocumentNode text{from_document->tables.front().fields.data(), value.bytes};
            return convert_document(document, {.children = {text}}, out.bytes);
        }
        const auto root = parse_document(*from_document, value.bytes);
        ECSD_TRY(root);
        return convert_document(document, *root, out.bytes);
    }

    /// A loss starts with a dot.
    Result<std::string> convert(ComponentValue value, OwnedValue& out) const {
        switch (to.kind) {
            case ComponentKind::value:
                invariant(value.bytes.size() == from.size(), "a value has its struct's size");
                out.bytes.resize(to.size());
                return values->convert(value.bytes, out.bytes.data(), false);
            case ComponentKind::text: {
                const auto text = from.kind == to.kind ? value.bytes : std::span(to.element.init);
                out.bytes.assign(text.begin(), text.end());
                return std::string();
            }
            case ComponentKind::collection:
                return convert_collection(value, out);
            case ComponentKind::document:
                return convert_to_document(value, out);
            default:
                return std::string();
        }
    }

    const Component from;
    const Component to;
    ValuePlanner planner;
    /// For a struct, or a collection's elements.
    const ValueConversion* values = nullptr;
    std::shared_ptr<const DocumentType> from_document;
    DocumentConversion document;
    bool converts = false;
    bool may_lose = false;
};

Result<Conversion> Conversion::plan(const Component& from, const Component& to) {
    if (!can_become(from.kind, to.kind)) {
        return failure(ErrorCode::definition_conflict,
                       "{} is {} and cannot become {}; define the new one under another name, copy "
                       "over what you need, and undefine the old one",
                       from.name, kind_phrase(from.kind), kind_phrase(to.kind));
    }
    auto made = std::make_shared<Plan>(from, to);
    ECSD_TRY(made->make());
    return Conversion(std::move(made));
}

const std::vector<std::string>& Conversion::changes() const {
    return plan_->planner.changes();
}

bool Conversion::converts() const {
    return plan_->converts;
}

bool Conversion::attributes_need_migration() const {
    return plan_->planner.attributes_need_migration();
}

const std::vector<std::string>& Conversion::suggestions() const {
    return plan_->planner.suggestions();
}

bool Conversion::may_lose() const {
    return plan_->may_lose;
}

void Conversion::convert_structs(std::span<const std::byte> from, std::span<std::byte> to,
                                 std::span<std::uint8_t> loses) const {
    invariant(plan_->to.layout && from.size() == loses.size() * plan_->from.size() &&
                  to.size() == loses.size() * plan_->to.size(),
              "there are as many structs before as after");
    plan_->values->convert(from.data(), to.data(), loses);
}

Result<std::string> Conversion::convert(ComponentValue from, OwnedValue& out) const {
    out.bytes.clear();
    out.capacity = 0;
    auto loss = plan_->convert(from, out);
    if (loss) {
        loss->erase(0, 1);
    }
    return loss;
}

std::vector<std::string> Conversion::paths_after(std::string_view from_path) const {
    if (from_path.empty()) {
        return {""};
    }
    const auto found = follow_path(plan_->from, from_path);
    if (!found) {
        return {};
    }
    const auto trace = trace_path(plan_->values, found->name);
    return trace.part != nullptr ? std::vector{trace.path_after} : std::vector<std::string>{};
}

std::string Conversion::loss_at(std::string_view from_path,
                                std::span<const std::byte> value) const {
    if (from_path.empty()) {
        OwnedValue unused;
        return convert({&plan_->from, value}, unused).value();
    }
    const Field field = follow_path(plan_->from, from_path).value();
    const auto* part = trace_path(plan_->values, field.name).part;
    auto narrowed = part != nullptr ? *part : ValueConversion::Part{};
    narrowed.from = &field;
    const auto loss = narrowed.loss(value.data());
    return loss.empty() ? loss : field.name + loss;
}

}  // namespace ecsd
