#include "wire/restoration_codec.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wire/wire_lists.hpp"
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

/// Most of a report's texts are empty, and are left out.
Offset<flatbuffers::String> text_part(FlatBufferBuilder& builder, const std::string& text) {
    return text.empty() ? 0 : builder.CreateString(text);
}

Offset<wire::NamedEntity> holder_part(FlatBufferBuilder& builder, const NamedEntity& holder) {
    const auto handle = encode_handle(holder.handle);
    return wire::CreateNamedEntity(builder, &handle, text_part(builder, holder.name));
}

Offset<wire::RestoredEntity> entity_part(FlatBufferBuilder& builder, const RestoredEntity& entity) {
    const auto past = encode_handle(entity.past);
    const auto present = encode_handle(entity.present);
    const auto name = text_part(builder, entity.name);
    const auto holders =
        encode_list(builder, entity.holders, std::bind_front(holder_part, std::ref(builder)));
    const auto changed = encode_list(builder, entity.changed);
    const auto removed = encode_list(builder, entity.removed);
    return wire::CreateRestoredEntity(builder, static_cast<wire::RestoreOutcome>(entity.outcome),
                                      &past, &present, name, entity.taken_back, holders, changed,
                                      removed);
}

Offset<wire::RestoreRemark> remark_part(FlatBufferBuilder& builder, const RestoreRemark& remark) {
    const auto entity = encode_handle(remark.entity);
    const auto other = encode_handle(remark.other);
    const auto component = text_part(builder, remark.component);
    const auto text = text_part(builder, remark.text);
    return wire::CreateRestoreRemark(builder, static_cast<wire::RestoreRemarkKind>(remark.kind),
                                     &entity, component, &other, text);
}

RestoredEntity restored_in(const wire::RestoredEntity& part) {
    RestoredEntity entity{static_cast<RestoredEntity::Outcome>(part.outcome()),
                          decode_handle(part.past()), decode_handle(part.present()),
                          std::string(view(part.name())), part.taken_back()};
    entity.holders = decode_list(part.holders(), [](const wire::NamedEntity& holder) {
        return NamedEntity{decode_handle(holder.handle()), std::string(view(holder.name()))};
    });
    entity.changed = decode_list(part.changed());
    entity.removed = decode_list(part.removed());
    return entity;
}

RestoreRemark remark_in(const wire::RestoreRemark& part) {
    return {static_cast<RestoreRemark::Kind>(part.kind()), decode_handle(part.entity()),
            std::string(view(part.component())), decode_handle(part.other()),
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
    const auto entities =
        encode_list(builder, restoration.entities, std::bind_front(entity_part, std::ref(builder)));
    const auto remarks =
        encode_list(builder, restoration.remarks, std::bind_front(remark_part, std::ref(builder)));
    return wire::CreateRestoration(builder, number(restoration.sequence),
                                   restoration.time.time_since_epoch().count(), restoration.dry_run,
                                   entities, remarks, restoration.unlisted);
}

Restoration decode_restoration(const wire::Restoration& restoration) {
    Restoration decoded{.sequence = Sequence{restoration.sequence()},
                        .dry_run = restoration.dry_run(),
                        .unlisted = restoration.unlisted()};
    decoded.time += std::chrono::microseconds{restoration.time_us()};
    decoded.entities = decode_list(restoration.entities(), restored_in);
    decoded.remarks = decode_list(restoration.remarks(), remark_in);
    return decoded;
}

}  // namespace ecsd
