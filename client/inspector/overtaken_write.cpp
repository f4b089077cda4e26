#include "inspector/overtaken_write.hpp"

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "base/failure.hpp"

namespace ecsd::inspector {
namespace {

/// A value that is rewritten more often than this has a writer who will soon replace it again.
constexpr int max_restores = 8;

/// None if the entity lacks the component.
std::optional<std::vector<std::byte>> bytes_of(const RawRows& rows) {
    const RawColumn& column = rows.chunks.at(0).columns.at(0);
    if (!column.has(0)) {
        return std::nullopt;
    }
    return std::vector(column[0].begin(), column[0].end());
}

}  // namespace

Promised<RawRows> read_value(Batch& batch, Entity entity, const Component& component) {
    return batch.get_raw(entity, {.optional = {component}});
}

Result<void> undo_if_overtaken(Client& client, Entity entity, const OwnedValue& expected,
                               const RawRows& before, const RawRows& after) {
    const Component& component = *expected.component;
    auto replaced = bytes_of(before);
    if (replaced == expected.bytes) {
        return {};
    }
    // Putting it back is a write like the first, and may be overtaken in the same way.
    auto written = bytes_of(after);
    for (int attempt = 0; attempt < max_restores; ++attempt) {
        auto batch = client.batch();
        const auto old_value = read_value(batch, entity, component);
        if (replaced) {
            batch.set(entity, {Column::all(component, *replaced)});
        } else {
            batch.remove_raw(entity, {component});
        }
        const auto reply = batch.execute();
        ECSD_TRY(reply);
        auto found = bytes_of((*reply)[old_value]);
        if (found == written) {
            break;
        }
        written = std::exchange(replaced, std::move(found));
    }
    return failure(ErrorCode::expectation_failed, "{} has changed", component.name);
}

}  // namespace ecsd::inspector
