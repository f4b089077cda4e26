#include "inspector/precondition.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "notation/value_operand.hpp"
#include "types/field.hpp"
#include "values/component_value.hpp"

namespace ecsd::inspector {
namespace {

/// How many of the elements before an edited one must still be there.
constexpr std::int64_t max_older_elements = 64;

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

Result<void> expect_element(Client& client, Batch& batch, Entity entity,
                            const cli::ValueOperand& seen, std::uint32_t least_length) {
    const Component& component = *seen.value.component;
    // An element moves when an older one goes, and its new neighbour may look the same.
    const auto older = std::clamp<std::int64_t>(seen.index, 0, max_older_elements);
    const ElementRange range{component, seen.index - older, static_cast<std::uint64_t>(older) + 1};
    const auto chunk = read_stored(client, entity, component, {range});
    ECSD_TRY(chunk);
    const RawColumn& stored = chunk->columns.front();
    const std::size_t element_bytes = component.element.size();
    if (stored[0].size() / element_bytes != range.count || stored.sizes[0] < least_length ||
        as_shown(component.element, stored[0].last(element_bytes).data()) !=
            as_shown(component.element, seen.value.bytes.data())) {
        return has_changed(component.name);
    }
    batch.expect_values(entity, Column::all(component, stored[0]), {range});
    // Newer elements may come, but none may go.
    batch.expect(entity, {.where = fmt::format("len({}) >= $length", component.name),
                          .params = {{"length", stored.sizes[0]}}});
    return {};
}

/// For a struct, a field of one, or a whole collection.
Result<void> expect_whole(Client& client, Batch& batch, Entity entity,
                          const cli::ValueOperand& seen) {
    const Component& component = *seen.value.component;
    if (has_fingerprint(component)) {
        return failure(ErrorCode::invalid_argument, "expected a fingerprint of {}", component.name);
    }
    const auto chunk = read_stored(client, entity, component);
    ECSD_TRY(chunk);
    const RawColumn& stored = chunk->columns.front();
    if (component.layout) {
        const auto field = follow_path(component, seen.path);
        ECSD_TRY(field);
        const auto bytes = stored[0].subspan(field->offset, field->size());
        if (as_shown(*field, bytes.data()) != as_shown(*field, seen.value.bytes.data())) {
            return has_changed(component.name);
        }
        batch.expect_values(entity, Column::all(component, bytes, seen.path));
        return {};
    }
    const auto capacity = stored.capacities.empty() ? 0 : stored.capacities[0];
    if (as_shown(ComponentValue{&component, stored[0], capacity}) !=
        as_shown(ComponentValue(seen.value))) {
        return has_changed(component.name);
    }
    batch.expect_values(entity, capacity != 0
                                    ? Column::all(component, stored[0]).with_capacities(capacity)
                                    : Column::all(component, stored[0]));
    return {};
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
    if (value->bare) {
        batch.expect(entity, {.with = {*value->value.component}});
        return {};
    }
    return value->effect == cli::ValueOperand::Effect::set_at
               ? expect_element(world.client, batch, entity, *value, least_length)
               : expect_whole(world.client, batch, entity, *value);
}

Result<void> expect_fingerprint(World world, Batch& batch, Entity entity, std::string_view name,
                                std::string_view seen) {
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
    batch.expect_values(entity, Column::all(*component, bytes));
    return {};
}

Result<void> expect_ttl(Batch& batch, Entity entity, std::string_view seen,
                        std::chrono::milliseconds slack) {
    using Seconds = std::chrono::duration<double>;
    if (seen.empty()) {
        batch.expect(entity, {.where = "not @ttl >= 0"});
        return {};
    }
    const auto left = parse_duration(seen);
    ECSD_TRY(left);
    batch.expect(entity,
                 {.where = "abs(@ttl - $left) <= $slack",
                  .params = {{"left", Seconds(*left).count()}, {"slack", Seconds(slack).count()}}});
    return {};
}

}  // namespace ecsd::inspector
