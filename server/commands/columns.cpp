#include "columns.hpp"

#include <algorithm>

#include <ecsd/bit_set.hpp>

#include "failure.hpp"
#include "field.hpp"
#include "value_rules.hpp"

namespace ecsd::commands {
namespace {

std::string column_label(const Component& component, const Field& field) {
    return field.name.empty() ? component.name : fmt::format("{}.{}", component.name, field.name);
}

}  // namespace

Result<Columns> Columns::read(Context& context, const WireColumns* columns) {
    Columns result(context.world.memory());
    BitSet seen;
    for (const auto* column : elements(columns)) {
        const auto found = find_component(context, column->component());
        ECSD_TRY(found);
        const Component& component = **found;
        const auto path = view(column->field());
        const auto data = view(column->data());
        context.decoded_bytes.spend(sizeof(Field) + path.size() + data.size() + component.size());
        if (!view(column->present()).empty()) {
            return failure(ErrorCode::invalid_argument,
                           "the column of {} has `present`, which only replies use",
                           component.name);
        }
        auto field = follow_path(component, path);
        ECSD_TRY(field);
        if (!path.empty() && !seen.test(world::index_of(component.id))) {
            result.prerequisites_.push_back(component.id);
        }
        seen.set(world::index_of(component.id));
        result.values_.push_back({component.id, field->offset, field->size(),
                                  column->uniform() || field->size() == 0, data});
        result.fields_.push_back(std::move(*field));
    }
    return result;
}

bool Columns::all_uniform() const noexcept {
    return std::ranges::all_of(values_, &world::Values::uniform);
}

Result<void> Columns::fit(Context& context, std::size_t count) {
    context.work.spend(count * values_.size());
    for (std::size_t i = 0; i < values_.size(); ++i) {
        auto& values = values_[i];
        const Component& component = context.world.catalog()[values.component];
        const auto wanted = values.uniform ? 1 : count;
        if (values.data.size() != wanted * values.size) {
            return failure(ErrorCode::invalid_argument,
                           "the column of {} has {} bytes, but should have {}: {} for each of {}",
                           column_label(component, fields_[i]), values.data.size(),
                           wanted * values.size, values.size, wanted);
        }
        if (values.data.empty()) {
            continue;
        }
        if (const ValueRules rules(fields_[i]); !rules.empty()) {
            // Never in place: through a shared offset, the frame's tables may lie in these bytes.
            const auto copy = scratch(values.data.size());
            std::ranges::copy(values.data, copy.begin());
            if (const auto applied = rules.apply(copy, context.planned); !applied) {
                return failure(applied.error().code, "{}, {}", column_label(component, fields_[i]),
                               applied.error().message);
            }
            values.data = copy;
        }
    }
    return {};
}

void Columns::keep_only(const Targets& targets) {
    for (auto& values : values_) {
        if (values.uniform || targets.skipped().empty()) {
            continue;
        }
        const auto kept = scratch(targets.entities().size() * values.size);
        auto next = kept.begin();
        targets.for_each_index([&](std::size_t index) {
            next =
                std::ranges::copy(values.data.subspan(index * values.size, values.size), next).out;
        });
        values.data = kept;
    }
}

std::span<std::byte> Columns::scratch(std::size_t bytes) {
    return scratch_.emplace_back(bytes, memory_).bytes();
}

}  // namespace ecsd::commands
