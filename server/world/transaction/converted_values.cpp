#include "world/transaction/converted_values.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"

namespace ecsd::world {
namespace {

/// Small enough to stay in the cache from being read to being stored.
constexpr std::size_t conversion_batch_bytes = 128 * kibibyte;

}  // namespace

Result<std::span<const Entity>> ConvertedValues::convert(std::span<const Entity> entities) {
    if (from_.layout) {
        return convert_structs(entities);
    }
    data_.clear();
    offsets_.assign(1, 0);
    capacities_.clear();
    losses_.clear();
    for (const Entity entity : entities) {
        const auto loss = convert(entity);
        ECSD_TRY(loss);
        data_.insert(data_.end(), after_.bytes.begin(), after_.bytes.end());
        offsets_.push_back(static_cast<std::uint32_t>(data_.size()));
        if (to_.is(CollectionKind::array_ring)) {
            capacities_.push_back(after_.capacity);
        }
        losses_.push_back(loss->empty() ? 0 : 1);
        if (data_.size() + offsets_.size() * sizeof(Entity) >= conversion_batch_bytes) {
            break;
        }
    }
    return entities.first(losses_.size());
}

Result<std::string> ConvertedValues::convert(Entity entity) {
    world_.read(entity.slot, from_, before_);
    auto loss = conversion_.convert(before_, after_);
    if (!loss) {
        // The request is sound: it is this world's value that does not fit.
        const auto code = loss.error().code == ErrorCode::invalid_argument
                              ? ErrorCode::definition_conflict
                              : loss.error().code;
        return failure(code, "the {} of {} cannot be converted: {}", from_.name, to_string(entity),
                       loss.error().message);
    }
    return loss;
}

std::span<const Entity> ConvertedValues::convert_structs(std::span<const Entity> entities) {
    const std::size_t size = from_.size();
    const auto batch = entities.first(std::min(
        entities.size(), conversion_batch_bytes / std::max<std::size_t>(size, to_.size())));
    before_.bytes.resize(batch.size() * size);
    ColumnFinder columns(world_, from_.id);
    for (std::size_t done = 0; done < batch.size();) {
        const Run run = from_.sparse ? Run{.count = 1} : world_.first_run(batch.subspan(done));
        const auto* cells = from_.sparse ? world_.cell(batch[done].slot, from_.id)
                                         : columns.in(*run.table)->at(run.row);
        std::memcpy(&before_.bytes[done * size], cells, run.count * size);
        done += run.count;
    }
    data_.resize(batch.size() * to_.size());
    losses_.assign(batch.size(), 0);
    conversion_.convert_structs(before_.bytes, data_, losses_);
    return batch;
}

Values ConvertedValues::values() const noexcept {
    if (!to_.is_variable()) {
        return {to_.id, 0, to_.size(), !to_.layout, data_};
    }
    return {to_.id,
            0,
            0,
            false,
            data_,
            Numbers<std::uint32_t>::of(offsets_),
            Numbers<std::uint32_t>::of(capacities_)};
}

}  // namespace ecsd::world
