#include "wire/restoration_codec.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wire/wire_view.hpp"

namespace ecsd {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

constexpr std::array<std::string_view, 6> outcome_names{"unchanged", "reverted", "revived",
                                                        "elsewhere", "gone",     "acquired"};
constexpr std::array<std::string_view, 7> remark_names{
    "dead_link", "left_link", "moved", "name_taken", "undefined", "loss", "old_sample"};

static_assert(outcome_names.size() == static_cast<std::size_t>(wire::RestoreOutcome::MAX) + 1);
static_assert(remark_names.size() == static_cast<std::size_t>(wire::RestoreRemarkKind::MAX) + 1);

std::string_view name_at(std::span<const std::string_view> names, std::size_t index) {
    return index < names.size() ? names[index] : "unknown";
}

Entity entity_in(const wire::Handle* handle) {
    return handle != nullptr ? Entity{handle->slot(), handle->generation()} : Entity{};
}

/// Most of a report's texts and lists are empty, and are left out.
Offset<flatbuffers::String> text_part(FlatBufferBuilder& builder, const std::string& text) {
    return text.empty() ? 0 : builder.CreateString(text);
}

template <class Item, class Encode>
auto list_part(FlatBufferBuilder& builder, const std::vector<Item>& items, Encode encode) {
    std::vector<decltype(encode(builder, items.front()))> parts;
    parts.reserve(items.size());
    for (const Item& item : items) {
        parts.push_back(encode(builder, item));
    }
    return parts.empty() ? 0 : builder.CreateVector(parts);
}

template <class Part, class Decode>
auto list_in(const flatbuffers::Vector<Offset<Part>>* parts, Decode decode) {
    std::vector<decltype(decode(*parts->Get(0)))> items;
    for (const Part* part : elements(parts)) {
        items.push_back(decode(*part));
    }
    return items;
}

Offset<wire::NamedEntity> holder_part(FlatBufferBuilder& builder, const NamedEntity& holder) {
    const wire::Handle handle{holder.handle.slot, holder.handle.generation};
    return wire::CreateNamedEntity(builder, &handle, text_part(builder, holder.name));
}

Offset<wire::RestoredEntity> entity_part(FlatBufferBuilder& builder, const RestoredEntity& entity) {
    const wire::Handle past{entity.past.slot, entity.past.generation};
    const wire::Handle present{entity.present.slot, entity.present.generation};
    const auto name = text_part(builder, entity.name);
    const auto holders = list_part(builder, entity.holders, holder_part);
    const auto changed = list_part(builder, entity.changed, text_part);
    const auto removed = list_part(builder, entity.removed, text_part);
    return wire::CreateRestoredEntity(builder, static_cast<wire::RestoreOutcome>(entity.outcome),
                                      &past, &present, name, entity.taken_back, holders, changed,
                                      removed);
}

Offset<wire::RestoreRemark> remark_part(FlatBufferBuilder& builder, const RestoreRemark& remark) {
    const wire::Handle entity{remark.entity.slot, remark.entity.generation};
    const wire::Handle other{remark.other.slot, remark.other.generation};
    const auto component = text_part(builder, remark.component);
    const auto text = text_part(builder, remark.text);
    return wire::CreateRestoreRemark(builder, static_cast<wire::RestoreRemarkKind>(remark.kind),
                                     &entity, component, &other, text);
}

RestoredEntity restored_in(const wire::RestoredEntity& part) {
    const auto text = [](const flatbuffers::String& one) { return one.str(); };
    RestoredEntity entity{static_cast<RestoredEntity::Outcome>(part.outcome()),
                          entity_in(part.past()), entity_in(part.present()),
                          std::string(view(part.name())), part.taken_back()};
    entity.holders = list_in(part.holders(), [](const wire::NamedEntity& holder) {
        return NamedEntity{entity_in(holder.handle()), std::string(view(holder.name()))};
    });
    entity.changed = list_in(part.changed(), text);
    entity.removed = list_in(part.removed(), text);
    return entity;
}

RestoreRemark remark_in(const wire::RestoreRemark& part) {
    return {static_cast<RestoreRemark::Kind>(part.kind()), entity_in(part.entity()),
            std::string(view(part.component())), entity_in(part.other()),
            std::string(view(part.text()))};
}

}  // namespace

std::string_view to_string(RestoredEntity::Outcome outcome) {
    return name_at(outcome_names, static_cast<std::size_t>(outcome));
}

std::string_view to_string(RestoreRemark::Kind kind) {
    return name_at(remark_names, static_cast<std::size_t>(kind));
}

Offset<wire::Restoration> encode_restoration(FlatBufferBuilder& builder,
                                             const Restoration& restoration) {
    const auto entities = list_part(builder, restoration.entities, entity_part);
    const auto remarks = list_part(builder, restoration.remarks, remark_part);
    return wire::CreateRestoration(builder, number(restoration.sequence),
                                   restoration.time.time_since_epoch().count(), restoration.dry_run,
                                   entities, remarks, restoration.unlisted);
}

Restoration decode_restoration(const wire::Restoration& restoration) {
    Restoration decoded{.sequence = Sequence{restoration.sequence()},
                        .dry_run = restoration.dry_run(),
                        .unlisted = restoration.unlisted()};
    decoded.time += std::chrono::microseconds{restoration.time_us()};
    decoded.entities = list_in(restoration.entities(), restored_in);
    decoded.remarks = list_in(restoration.remarks(), remark_in);
    return decoded;
}

}  // namespace ecsd
