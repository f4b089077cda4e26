#include "history/encoding/event_encoder.hpp"

#include <algorithm>
#include <chrono>
#include <variant>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "history/wire_parts.hpp"
#include "types/description_codec.hpp"
#include "wire/wire_lists.hpp"

namespace ecsd::events {
namespace {

template <class T>
flatbuffers::Offset<flatbuffers::Vector<T>> encode_numbers(Builder& builder,
                                                           const std::vector<T>& numbers) {
    return numbers.empty() ? 0 : builder.CreateVector(numbers);
}

flatbuffers::Offset<flatbuffers::Vector<const wire::Handle*>> encode_handles(
    Builder& builder, const std::vector<Entity>& entities) {
    const auto* handles = reinterpret_cast<const wire::Handle*>(entities.data());
    return entities.empty() ? 0 : builder.CreateVectorOfStructs(handles, entities.size());
}

/// All that no other limit keeps small.
std::size_t bulk_of(const Event& event) {
    std::size_t bytes = 0;
    if (const auto* change = event.change()) {
        for (const auto* values : {&change->before, &change->after}) {
            for (const Value& value : *values) {
                bytes += value.bytes.size();
            }
        }
    } else if (const auto* command = event.command()) {
        bytes += sizeof(Entity) * (command->entities.size() + command->cascade_from.size() +
                                   command->numbers.size());
        for (const Values& values : command->values) {
            bytes += values.data.size() +
                     sizeof(std::uint32_t) * (values.offsets.size() + values.capacities.size());
        }
        for (const auto& name : command->names) {
            bytes += name.size() + 3 * sizeof(std::uint32_t);
        }
    }
    return bytes;
}

}  // namespace

void Encoder::take(Event event) {
    if (!is_open_) {
        return;
    }
    if (const auto bytes = bulk_of(event); bytes > max_event_bytes) {
        finish(failure(ErrorCode::limit_exceeded,
                       "a {} has {}, and an event may have at most {}; ask for one component",
                       to_string(event.kind), byte_size(bytes), byte_size(max_event_bytes)));
        return;
    }
    Offset<wire::Heading> heading;
    if (event.heading && event.heading != heading_) {
        heading_ = event.heading;
        heading = encode(*heading_);
    }
    const auto [type, detail] =
        std::visit([&](const auto& which) { return encode(which); }, event.detail);
    events_.push_back(wire::CreateEvent(builder_, static_cast<wire::EventKind>(event.kind), heading,
                                        type, detail, WirePosition(event.position).get()));
    if (event.remark() == nullptr) {
        position_ = event.position;
    }
    if (frame_.size() >= events_frame_bytes) {
        flush();
    }
}

void Encoder::flush() {
    if (!events_.empty() || position_) {
        send(false, {});
    }
}

void Encoder::finish(const Result<void>& outcome) {
    Offset<wire::Error> error;
    if (!outcome) {
        error = wire::CreateError(builder_, static_cast<wire::ErrorCode>(outcome.error().code),
                                  text(outcome.error().message));
    }
    send(true, error);
    is_open_ = false;
}

void Encoder::send(bool is_done, Offset<wire::Error> error) {
    const auto descriptions = encode_numbers(builder_, std::exchange(descriptions_, {}));
    const auto events = encode_numbers(builder_, std::exchange(events_, {}));
    const WirePosition position(std::exchange(position_, {}));
    const Frame frame = frame_.finish(
        wire::CreateEvents(builder_, descriptions, events, position.get(), is_done, error));
    is_open_ = is_open_ && send_(frame);
}

Encoder::Offset<flatbuffers::String> Encoder::text(std::string_view text) {
    return text.empty() ? 0 : builder_.CreateString(text.data(), text.size());
}

Encoder::Offset<wire::Heading> Encoder::encode(const Heading& heading) {
    Offset<wire::Origin> origin;
    if (const auto& who = heading.origin) {
        const wire::Id id(who->id.high, who->id.low);
        const auto client = text(who->client);
        const auto address = text(who->address);
        const auto note = text(who->note);
        origin = wire::CreateOrigin(builder_, client, &id, address, who->connection, note,
                                    text(who->token));
    }
    return wire::CreateHeading(builder_, number(heading.sequence),
                               heading.time ? heading.time->time_since_epoch().count() : 0,
                               heading.time.has_value(), origin);
}

Encoder::Offset<wire::Column> Encoder::encode(const Values& values) {
    const auto [known, is_new] =
        numbers_.emplace(values.component, static_cast<std::uint32_t>(numbers_.size()));
    if (is_new) {
        descriptions_.push_back(encode_description(builder_, *values.component));
    }
    const wire::ComponentRef component(known->second, values.component->revision);
    builder_.ForceVectorAlignment(values.data.size(), 1, frame_alignment);
    const auto data = builder_.CreateVector(
        reinterpret_cast<const std::uint8_t*>(values.data.data()), values.data.size());
    const auto field = text(values.field ? values.field->name : "");
    const auto offsets = encode_numbers(builder_, values.offsets);
    return wire::CreateColumn(builder_, &component, data, field, values.is_uniform, 0, offsets,
                              encode_numbers(builder_, values.capacities));
}

Encoder::Offset<wire::Column> Encoder::encode(Value value) {
    Values one{value.component, std::move(value.field), false, std::move(value.bytes)};
    if (one.component->is_variable()) {
        one.offsets = {0, static_cast<std::uint32_t>(one.data.size())};
    }
    if (one.component->is(CollectionKind::array_ring)) {
        one.capacities = {value.capacity};
    }
    return encode(one);
}

Encoder::Detail Encoder::encode(const Remark& remark) {
    return {wire::Detail::RemarkDetail,
            wire::CreateRemarkDetail(builder_, text(remark.text)).Union()};
}

Encoder::Detail Encoder::encode(const Mark& mark) {
    return {wire::Detail::MarkDetail,
            wire::CreateMarkDetail(builder_, text(mark.label), mark.kept).Union()};
}

Encoder::Detail Encoder::encode(const Definition& definition) {
    const auto component = encode_description(builder_, definition.component);
    const auto was = text(definition.was);
    const auto changes = encode_list(builder_, definition.changes);
    return {wire::Detail::DefinitionDetail,
            wire::CreateDefinitionDetail(builder_, component, was, changes).Union()};
}

Encoder::Detail Encoder::encode(const Command& command) {
    const auto entities = encode_handles(builder_, command.entities);
    const auto causes = encode_handles(builder_, command.cascade_from);
    const auto columns =
        encode_list(builder_, command.values, [&](const Values& values) { return encode(values); });
    const auto components = encode_list(builder_, command.components);
    const auto names = encode_list(builder_, command.names);
    const auto numbers = encode_numbers(builder_, command.numbers);
    const auto assignments = text(command.assignments);
    const auto parameters = encode_parameter_list(builder_, command.params);
    const auto filter = command.filter.value_or(UpdateFilter{});
    const auto with = encode_list(builder_, filter.with);
    const auto without = encode_list(builder_, filter.without);
    const auto where = text(filter.where);
    const auto former = encode_handles(builder_, command.was);
    return {wire::Detail::CommandDetail,
            wire::CreateCommandDetail(builder_, entities, causes, command.expired, columns,
                                      components, names, numbers, command.newest, assignments,
                                      parameters, command.filter.has_value(), with, without, where,
                                      filter.count, former)
                .Union()};
}

Encoder::Detail Encoder::encode(const Change& change) {
    const auto columns = [&](const std::vector<Value>& values) {
        return encode_list(builder_, values, [&](const Value& value) { return encode(value); });
    };
    constexpr std::chrono::microseconds no_ttl{-1};
    const auto entity = encode_handle(change.entity);
    const auto cause = encode_handle(change.cascade_from);
    const auto former = encode_handle(change.was);
    const auto name = text(change.name);
    const auto component = text(change.component);
    const auto field = text(change.field);
    const auto before = columns(change.before);
    const auto after = columns(change.after);
    const auto old_name = text(change.old_name);
    return {wire::Detail::ChangeDetail,
            wire::CreateChangeDetail(
                builder_, &entity, name, change.cascade_from ? &cause : nullptr, change.expired,
                component, field, before, after, change.undefined, old_name,
                change.ttl.value_or(no_ttl).count(), change.old_ttl.value_or(no_ttl).count(),
                change.removed_at, change.added_at, change.length, change.count,
                change.was ? &former : nullptr)
                .Union()};
}

}  // namespace ecsd::events
