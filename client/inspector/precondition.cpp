#include "inspector/precondition.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "notation/value_operand.hpp"
#include "types/field.hpp"
#include "values/component_value.hpp"

namespace ecsd::inspector {
namespace {

using Terms = std::vector<std::string>;

/// How many of the elements before an edited one must still be there.
constexpr std::uint64_t max_older_elements = 64;

Error has_changed(std::string_view what) {
    return failure(ErrorCode::expectation_failed, "{} has changed", what);
}

/// JSON has no sign or payload for a NaN, so values are compared as the page was given them.
template <class... Value>
std::string as_shown(const Value&... value) {
    std::string json;
    write_json(json, value...);
    return json;
}

std::string constant_of(FieldType type, const std::byte* bytes) {
    if (type == FieldType::handle) {
        return to_string(load<Entity>(bytes));
    }
    return visit_number(type, [&]<class T>(T) { return fmt::to_string(+load<T>(bytes)); });
}

/// Adds a `where` term for each number of the field, whose bytes start at `bytes`.
void add_terms(Terms& terms, const std::string& path, Field field, const std::byte* bytes) {
    if (const auto length = std::exchange(field.length, 0); length != 0) {
        for (std::size_t i = 0; i < length; ++i) {
            add_terms(terms, fmt::format("{}[{}]", path, i), field, bytes + i * field.size());
        }
    } else if (field.structure) {
        for (const Field& part : field.structure->fields) {
            add_terms(terms, path.empty() ? part.name : path + '.' + part.name, part,
                      bytes + part.offset);
        }
    } else if (const auto constant = constant_of(field.type, bytes); constant.ends_with("nan")) {
        terms.push_back(fmt::format("{0} != {0}", path));
    } else {
        terms.push_back(fmt::format("{} == {}", path, constant));
    }
}

std::string text_term(const Component& text, std::string_view content) {
    auto term = text.name + " == \"";
    for (const char letter : content) {
        term += letter == '"' || letter == '\\' ? "\\" : "";
        term += letter;
    }
    return term + '"';
}

/// `where` has no index, so it can say only that the collection has these elements somewhere.
void add_element_terms(Terms& terms, const Component& collection,
                       std::span<const std::byte> elements) {
    const Field& element = collection.element;
    for (; !elements.empty(); elements = elements.subspan(element.size())) {
        if (element.structure) {
            Terms fields;
            add_terms(fields, "", element, elements.data());
            terms.push_back(
                fmt::format("{} contains ({})", collection.name, fmt::join(fields, " and ")));
        } else if (const auto constant = constant_of(element.type, elements.data());
                   !constant.ends_with("nan")) {
            terms.push_back(fmt::format("{} contains {}", collection.name, constant));
        }
    }
}

/// Has the batch expect as many of the terms as one expression holds, from the first.
void expect_terms(Batch& batch, Entity entity, const Terms& terms) {
    constexpr std::string_view joint = " and ";
    std::string where;
    for (const auto& term : terms) {
        if (where.size() + joint.size() + term.size() > max_expression_bytes) {
            break;
        }
        where += where.empty() ? "" : joint;
        where += term;
    }
    if (!where.empty()) {
        batch.expect(entity, {.where = where});
    }
}

/// Of a collection, only the range is read, if there is one.
Result<Chunk> read_stored(Client& client, Entity entity, const Component& component,
                          std::vector<ElementRange> range = {}) {
    const auto rows = client.get_raw(entity, {.optional = {component}, .ranges = std::move(range)});
    ECSD_TRY(rows);
    if (!rows->chunks.at(0).columns.at(0).has(0)) {
        return has_changed(component.name);
    }
    return rows->chunks.front();
}

Result<Terms> element_terms(Client& client, Entity entity, const cli::ValueOperand& seen,
                            std::uint32_t least_length) {
    const Component& component = *seen.value.component;
    const auto oldest_count = std::min(static_cast<std::uint64_t>(seen.index), max_older_elements);
    const auto oldest = read_stored(client, entity, component, {{component, 0, oldest_count}});
    ECSD_TRY(oldest);
    const auto element = read_stored(client, entity, component, {{component, seen.index, 1}});
    ECSD_TRY(element);
    const RawColumn& stored = element->columns.front();
    if (stored[0].empty() || stored.sizes[0] < least_length ||
        as_shown(component.element, stored[0].data()) !=
            as_shown(component.element, seen.value.bytes.data())) {
        return has_changed(component.name);
    }
    Terms terms{fmt::format("len({}) >= {}", component.name, stored.sizes[0])};
    add_element_terms(terms, component, stored[0]);
    // An element moves when an older one goes.
    add_element_terms(terms, component, oldest->columns.front()[0]);
    return terms;
}

/// For a struct, a field of one, or a whole collection.
Result<Terms> value_terms(Client& client, Entity entity, const cli::ValueOperand& seen) {
    const Component& component = *seen.value.component;
    const auto chunk = read_stored(client, entity, component);
    ECSD_TRY(chunk);
    const RawColumn& stored = chunk->columns.front();
    const std::span<const std::byte> bytes = stored[0];
    Terms terms;
    if (component.layout) {
        const auto field = follow_path(component, seen.path);
        ECSD_TRY(field);
        const auto* const at = bytes.data() + field->offset;
        if (as_shown(*field, at) != as_shown(*field, seen.value.bytes.data())) {
            return has_changed(component.name);
        }
        add_terms(terms, component.name + (seen.path.empty() ? "" : ".") + seen.path, *field, at);
        return terms;
    }
    if (component.kind != ComponentKind::collection) {
        return failure(ErrorCode::invalid_argument, "expected a fingerprint of {}", component.name);
    }
    const auto capacity = stored.capacities.empty() ? 0 : stored.capacities[0];
    if (as_shown(ComponentValue{&component, bytes, capacity}) !=
        as_shown(ComponentValue(seen.value))) {
        return has_changed(component.name);
    }
    terms.push_back(
        fmt::format("len({}) == {}", component.name, bytes.size() / component.element.size()));
    add_element_terms(terms, component, bytes);
    return terms;
}

}  // namespace

std::string fingerprint(std::span<const std::byte> bytes) {
    return fmt::format("{:x}", std::hash<std::string_view>{}(as_text(bytes)));
}

Result<void> expect_value(World world, Batch& batch, Entity entity, std::string_view seen,
                          std::uint32_t least_length) {
    ValueReader reader;
    const auto value = cli::parse_value_operand(seen, world.catalog, reader, {});
    ECSD_TRY(value);
    batch.expect(entity, {.with = {*value->value.component}});
    if (value->bare) {
        return {};
    }
    const auto terms = value->effect == cli::ValueOperand::Effect::set_at
                           ? element_terms(world.client, entity, *value, least_length)
                           : value_terms(world.client, entity, *value);
    ECSD_TRY(terms);
    expect_terms(batch, entity, *terms);
    return {};
}

Result<std::optional<OwnedValue>> expect_fingerprint(World world, Batch& batch, Entity entity,
                                                     std::string_view name, std::string_view seen) {
    const Component* const component = world.catalog.try_find(name);
    if (component == nullptr || !has_fingerprint(*component)) {
        return has_changed(in_quotes(name));
    }
    const auto chunk = read_stored(world.client, entity, *component);
    ECSD_TRY(chunk);
    const auto bytes = chunk->columns.front()[0];
    if (fingerprint(bytes) != seen) {
        return has_changed(component->name);
    }
    batch.expect(entity, {.with = {*component}});
    if (component->kind == ComponentKind::text) {
        if (const auto term = text_term(*component, as_text(bytes));
            term.size() <= max_expression_bytes) {
            batch.expect(entity, {.where = term});
            return std::optional<OwnedValue>{};
        }
    }
    return std::optional(OwnedValue{component, std::vector(bytes.begin(), bytes.end())});
}

Result<void> expect_name(World world, Batch& batch, Entity entity, std::string_view name) {
    const auto rows = world.client.get_raw(entity, {.names = true});
    ECSD_TRY(rows);
    if (rows->chunks.at(0).names[0] != name) {
        return has_changed("the name");
    }
    if (!name.empty()) {
        // The first is refused if no entity has the name, and the second if another one does.
        batch.expect(name);
        batch.rename(entity, name);
    }
    return {};
}

}  // namespace ecsd::inspector
