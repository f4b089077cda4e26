#include "cpp/replies/update_decoder.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "cpp/layouts/layout_check.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {
namespace {

static_assert(static_cast<int>(WatchEvent::unmatched) == static_cast<int>(wire::WatchEvent::MAX));

int order_of(WatchEvent event) {
    return event > WatchEvent::changed ? -1 : static_cast<int>(event);
}

/// For a component that no entity of the chunk has.
RawColumn absent_column(Chunk& chunk) {
    using Memory = std::pair<std::shared_ptr<const void>, std::vector<std::uint8_t>>;
    const auto memory =
        std::make_shared<Memory>(chunk.memory, std::vector<std::uint8_t>(chunk.entities.size()));
    chunk.memory = memory;
    return {.present = memory->second};
}

}  // namespace

Result<std::optional<UpdateDecoder::Arrival>> UpdateDecoder::add(SharedFrame frame,
                                                                 const Source& source) {
    using Arrived = std::optional<Arrival>;
    const auto shared = std::make_shared<const SharedFrame>(std::move(frame));
    const wire::WatchUpdate& table = *shared->frame.message().body_as_WatchUpdate();
    if (const auto* error = table.error()) {
        return Arrived(decode_error(*error));
    }
    ECSD_TRY(begin_frame(table, source));
    held_bytes_ += shared->frame.size();
    if (held_bytes_ > source.max_bytes) {
        return failure(ErrorCode::limit_exceeded,
                       "a watch's update is larger than the client's max_reply_bytes of {}",
                       source.max_bytes);
    }
    OutputDecoder decoder(shared->frame.size());
    ECSD_TRY(add_descriptions(table, decoder));
    const auto& parts = elements(table.parts());
    if (plan_.typed && !bound_ && (parts.size() != 0 || !table.more())) {
        if (const auto bound = bind(source.is_replay); !bound) {
            return Arrived(bound.error());
        }
    }
    for (const auto* part : parts) {
        ECSD_TRY(add_part(*part, decoder, shared));
    }
    if (table.more()) {
        return Arrived();
    }
    ECSD_TRY(add_ranking(table));
    update_->components = described_;
    return Arrived(*std::exchange(update_, std::nullopt));
}

Result<void> UpdateDecoder::begin_frame(const wire::WatchUpdate& table, const Source& source) {
    const WorldPosition position{source.epoch, Sequence{table.sequence()}};
    if (update_) {
        if (table.reset() || position != update_->position) {
            return malformed("an update whose frames do not agree");
        }
        return {};
    }
    if (std::exchange(needs_reset_, false) && !table.reset()) {
        return malformed("a first update that is not a reset");
    }
    update_ = RawWatchUpdate{position, table.reset()};
    held_bytes_ = 0;
    if (table.reset()) {
        described_ = std::make_shared<Descriptions>();
        bound_.reset();
    }
    return {};
}

Result<void> UpdateDecoder::add_descriptions(const wire::WatchUpdate& table,
                                             OutputDecoder& decoder) {
    std::vector<Component> components;
    ECSD_TRY(decoder.decode(table.descriptions(), components));
    if (components.empty()) {
        return {};
    }
    if (!update_->parts.empty()) {
        return malformed("descriptions after an update's rows");
    }
    auto described = std::make_shared<Descriptions>(*described_);
    for (Component& component : components) {
        const auto id = component.id;
        (*described)[id] = std::move(component);
    }
    if (described->size() > max_components) {
        return malformed("more descriptions than a world can have");
    }
    described_ = std::move(described);
    bound_.reset();
    return {};
}

Result<void> UpdateDecoder::bind(bool may_be_undefined) {
    std::vector<std::optional<ComponentId>> ids;
    for (const PlannedColumn& column : *plan_.typed) {
        const Component& ours = *column.component;
        const auto found = std::ranges::find_if(
            *described_, [&](const auto& entry) { return entry.second.name == ours.name; });
        if (found == described_->end() && !may_be_undefined) {
            return failure(ErrorCode::schema_changed, "{} has been renamed or undefined",
                           ours.name);
        }
        if (found == described_->end()) {
            ids.emplace_back();
        } else if (const auto same = check_layout(ours, found->second); !same) {
            return failure(ErrorCode::schema_changed, "{} has been migrated: {}", ours.name,
                           same.error().message);
        } else {
            ids.emplace_back(found->first);
        }
    }
    bound_ = std::move(ids);
    return {};
}

Result<void> UpdateDecoder::add_part(const wire::WatchPart& table, OutputDecoder& decoder,
                                     const std::shared_ptr<const SharedFrame>& frame) {
    if (table.rows() == nullptr || table.event() > wire::WatchEvent::MAX) {
        return malformed("a part of an update with no rows, or of an unknown kind");
    }
    const auto event = static_cast<WatchEvent>(table.event());
    auto& parts = update_->parts;
    if ((update_->reset && event != WatchEvent::added) ||
        (!parts.empty() && order_of(event) < order_of(parts.back().event))) {
        return malformed("an update whose parts are out of order");
    }
    const auto planned = plan_columns(*table.rows());
    ECSD_TRY(planned);
    auto chunk = decoder.decode(*table.rows(), *planned, frame);
    ECSD_TRY(chunk);
    if (chunk->entities.empty()) {
        return {};
    }
    RawWatchUpdate::Part part{event, std::move(*chunk), table.names(), table.ttls(),
                              view(table.cascade_from())};
    if (!part.cascade_from.empty() && (event != WatchEvent::despawned ||
                                       part.cascade_from.size() != part.chunk.entities.size())) {
        return malformed("causes that do not fit their rows");
    }
    if (event != WatchEvent::changed) {
        part.names = plan_.names && (event == WatchEvent::added || plan_.last_values);
        part.ttls = plan_.ttls && event == WatchEvent::added;
    }
    if (plan_.typed) {
        ECSD_TRY(arrange(part));
    }
    parts.push_back(std::move(part));
    return {};
}

Result<void> UpdateDecoder::add_ranking(const wire::WatchUpdate& table) {
    if (table.ranking() != nullptr) {
        const std::span<const Entity> entities = view(table.ranking());
        ranking_ = std::make_shared<const std::vector<Entity>>(entities.begin(), entities.end());
    }
    if (plan_.is_ordered != (ranking_ != nullptr)) {
        return malformed("a ranking without an order, or an order without a ranking");
    }
    update_->ranking = ranking_;
    return {};
}

Result<PlannedCommand> UpdateDecoder::plan_columns(const wire::Rows& rows) const {
    PlannedCommand planned;
    if (elements(rows.columns()).size() > described_->size()) {
        return malformed("the wrong number of columns");
    }
    for (const auto* column : elements(rows.columns())) {
        const auto* reference = column->component();
        const auto found = reference != nullptr ? described_->find(ComponentId{reference->id()})
                                                : described_->end();
        if (found == described_->end()) {
            return malformed("a column that the watch has not described");
        }
        PlannedColumn& added = planned.columns.emplace_back();
        for (std::size_t i = 0; bound_ && i < bound_->size(); ++i) {
            if ((*bound_)[i] == found->first && (*plan_.typed)[i].verifies) {
                added = (*plan_.typed)[i];
            }
        }
        added.component = SharedComponent(described_, &found->second);
    }
    return planned;
}

Result<void> UpdateDecoder::arrange(RawWatchUpdate::Part& part) const {
    const auto sent = std::exchange(part.chunk.columns, {});
    part.chunk.columns.reserve(bound_->size());
    for (const auto& id : *bound_) {
        const bool is_required = part.chunk.columns.size() < plan_.required;
        const auto found = id ? std::ranges::find(sent, *id, &RawColumn::id) : sent.end();
        if (found != sent.end() && (!is_required || std::ranges::count(found->present, 0) == 0)) {
            part.chunk.columns.push_back(*found);
        } else if (found == sent.end() && part.event != WatchEvent::added) {
            part.chunk.columns.emplace_back();
        } else if (!id && !is_required) {
            part.chunk.columns.push_back(absent_column(part.chunk));
        } else {
            return malformed("a row that lacks a selected component");
        }
    }
    return {};
}

}  // namespace ecsd::detail
