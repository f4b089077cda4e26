#include "history/event_decoder.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "history/wire_parts.hpp"
#include "types/description_codec.hpp"
#include "types/field.hpp"
#include "types/parameters.hpp"
#include "wire/wire_lists.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::events {
namespace {

Error malformed_event(std::string_view why) {
    return failure(ErrorCode::malformed, "the server sent an event that cannot be read: {}", why);
}

template <class T>
std::vector<T> decode_numbers(const flatbuffers::Vector<T>* numbers) {
    // FlatBuffers' verifier does not check that numbers are aligned.
    const auto& list = elements(numbers);
    std::vector<T> copy(list.size());
    std::copy_n(list.Data(), sizeof(T) * copy.size(), reinterpret_cast<std::uint8_t*>(copy.data()));
    return copy;
}

std::optional<std::chrono::microseconds> decode_ttl(std::int64_t us) {
    return us >= 0 ? std::optional{std::chrono::microseconds{us}} : std::nullopt;
}

Heading decode_heading(const wire::Heading& table) {
    Heading heading{Sequence{table.sequence()}};
    if (table.has_time()) {
        heading.time.emplace(std::chrono::microseconds{table.time_us()});
    }
    if (const auto* who = table.origin()) {
        heading.origin =
            Origin{std::string{view(who->client())},
                   who->id() != nullptr ? Id{who->id()->high(), who->id()->low()} : Id{},
                   std::string{view(who->address())},
                   who->connection(),
                   std::string{view(who->note())},
                   std::string{view(who->token())}};
    }
    return heading;
}

Result<Event::Detail> decode_definition(const wire::DefinitionDetail& table) {
    if (table.component() == nullptr) {
        return malformed_event("a definition has no component");
    }
    auto component = decode_description(*table.component(), UnknownAttributes::kept);
    if (!component) {
        return malformed_event(component.error().message);
    }
    return Event::Detail{Definition{std::move(*component), std::string{view(table.was())},
                                    decode_list(table.changes())}};
}

/// `size` is that of one value.
Result<Field> decode_field(const Component& component, std::string_view path, std::size_t size) {
    if (path.find('@') == std::string_view::npos) {
        return follow_path(component, path);
    }
    if (size == 0 || size > component.size() || printable(path) != path) {
        return failure(ErrorCode::malformed, "{} is no part of {}", in_quotes(path),
                       component.name);
    }
    return Field{.name = std::string{path},
                 .type = FieldType::uint8,
                 .length = static_cast<std::uint32_t>(size)};
}

bool has_values_for(const Values& values, std::size_t rows) {
    const Component& component = *values.component;
    const auto size = values.data.size();
    if (values.capacities.size() > 1 && values.capacities.size() != rows) {
        return false;
    }
    if (!component.is_variable()) {
        const std::size_t each = values.field ? values.field->size() : component.size();
        return size == each * (values.is_uniform ? 1 : rows);
    }
    const auto is_whole = [&](std::size_t bytes) {
        return component.kind != ComponentKind::collection || bytes % component.element.size() == 0;
    };
    const auto& offsets = values.offsets;
    return values.is_uniform
               ? is_whole(size)
               : offsets.size() == rows + 1 && offsets.front() == 0 && offsets.back() == size &&
                     std::ranges::is_sorted(offsets) && std::ranges::all_of(offsets, is_whole);
}

bool is_of_collection(const auto& value) {
    return value.component->kind == ComponentKind::collection;
}

bool fits(Kind kind, const Command& command) {
    const auto rows = command.entities.size();
    if ((!command.cascade_from.empty() && command.cascade_from.size() != rows) ||
        (command.numbers.size() > 1 && command.numbers.size() != rows)) {
        return false;
    }
    if (is_edit(kind)) {
        return command.components.size() == 1 && command.values.size() <= 1 &&
               std::ranges::all_of(command.values, is_of_collection<Values>);
    }
    using enum Kind;
    return (kind == rename && command.names.size() == rows) ||
           (kind == revive && command.was.size() == rows) || kind == spawn || kind == despawn ||
           kind == set || kind == remove || kind == set_ttl || kind == update;
}

bool fits(Kind kind, const Change& change) {
    const auto before = change.before.size();
    const auto after = change.after.size();
    if (is_edit(kind)) {
        return before == 1 && after == 1 && is_of_collection(change.before[0]) &&
               is_of_collection(change.after[0]);
    }
    using enum Kind;
    switch (kind) {
        case add:
            return before == 0 && after == 1;
        case remove:
            return before == 1 && after == 0;
        case set:
        case sample:
        case convert:
            return before == 1 && after == 1;
        case spawn:
        case despawn:
        case value:
        case match:
        case already:
        case rename:
        case revive:
        case set_ttl:
            return true;
        default:
            return false;
    }
}

}  // namespace

Result<std::vector<Event>> Decoder::decode(const wire::Events& message) {
    for (const auto* table : elements(message.descriptions())) {
        auto component = decode_description(*table, UnknownAttributes::kept);
        if (!component || component->recipe) {
            return malformed_event(component ? "a template has no values"
                                             : component.error().message);
        }
        descriptions_.push_back(std::make_shared<const Component>(std::move(*component)));
    }
    std::vector<Event> events;
    for (const auto* table : elements(message.events())) {
        if (table->heading() != nullptr) {
            heading_ = std::make_shared<const Heading>(decode_heading(*table->heading()));
        }
        auto detail = decode_detail(*table);
        ECSD_TRY(detail);
        Event& event = events.emplace_back();
        event.detail = std::move(*detail);
        event.position = decode_position(table->position());
        if (event.remark() == nullptr) {
            event.kind = static_cast<Kind>(table->kind());
            event.heading = heading_;
        }
    }
    return events;
}

Result<Event::Detail> Decoder::decode_detail(const wire::Event& table) {
    using Detail = Event::Detail;
    const auto kind = static_cast<Kind>(table.kind());
    if (table.kind() > wire::EventKind::MAX) {
        return Detail{Remark{"an event was left out, since its kind is of a later release"}};
    }
    if (kind == Kind::start || kind == Kind::sampled_write) {
        return Detail{};
    }
    if (const auto* remark = table.detail_as_RemarkDetail();
        remark != nullptr && kind == Kind::remark) {
        return Detail{Remark{std::string{view(remark->text())}}};
    }
    if (const auto* mark = table.detail_as_MarkDetail();
        mark != nullptr && (kind == Kind::mark || kind == Kind::unmark)) {
        return Detail{Mark{std::string{view(mark->label())}, mark->kept()}};
    }
    if (const auto* definition = table.detail_as_DefinitionDetail();
        definition != nullptr && Kind::define <= kind && kind <= Kind::undefine) {
        return decode_definition(*definition);
    }
    if (const auto* command = table.detail_as_CommandDetail()) {
        return decode(kind, *command);
    }
    if (const auto* change = table.detail_as_ChangeDetail()) {
        return decode(kind, *change);
    }
    return malformed_event(fmt::format("a {} lacks its detail", to_string(kind)));
}

Result<Values> Decoder::decode(const wire::Column& column, std::size_t rows) const {
    if (column.component() == nullptr || column.component()->id() >= descriptions_.size()) {
        return malformed_event("a value has no description");
    }
    const auto data = view(column.data());
    Values values{descriptions_[column.component()->id()]};
    values.is_uniform = column.uniform();
    values.data.assign(data.begin(), data.end());
    values.offsets = decode_numbers(column.offsets());
    values.capacities = decode_numbers(column.capacities());
    if (const auto path = view(column.field()); !path.empty()) {
        const auto count = values.is_uniform ? 1 : std::max<std::size_t>(rows, 1);
        auto field = decode_field(*values.component, path, data.size() / count);
        if (!field) {
            return malformed_event(field.error().message);
        }
        values.field = std::move(*field);
    }
    if (!has_values_for(values, rows)) {
        return malformed_event(
            fmt::format("the values of {} have the wrong size", values.component->name));
    }
    return values;
}

Result<Event::Detail> Decoder::decode(Kind kind, const wire::CommandDetail& table) const {
    Command command;
    const auto entities = view(table.entities());
    const auto causes = view(table.cascade_from());
    command.entities.assign(entities.begin(), entities.end());
    command.cascade_from.assign(causes.begin(), causes.end());
    command.was.assign(view(table.was()).begin(), view(table.was()).end());
    command.expired = table.expired();
    for (const auto* column : elements(table.columns())) {
        auto values = decode(*column, entities.size());
        ECSD_TRY(values);
        command.values.push_back(std::move(*values));
    }
    command.components = decode_list(table.components());
    command.names = decode_list(table.names());
    command.numbers = decode_numbers(table.numbers());
    command.newest = table.newest();
    command.assignments = view(table.assignments());
    command.params = decode_list(table.parameters(), decode_parameter);
    if (table.has_filter()) {
        command.filter = UpdateFilter{decode_list(table.all_of()), decode_list(table.none_of()),
                                      std::string{view(table.condition())}, table.count()};
    }
    if (!fits(kind, command) || !check_parameters(command.params)) {
        return malformed_event(fmt::format("the parts of a {} do not agree", to_string(kind)));
    }
    return Event::Detail{std::move(command)};
}

Result<Event::Detail> Decoder::decode(Kind kind, const wire::ChangeDetail& table) const {
    Change change;
    change.entity = decode_handle(table.entity());
    change.name = view(table.name());
    change.cascade_from = decode_handle(table.cascade_from());
    change.expired = table.expired();
    change.component = view(table.component());
    change.field = view(table.field());
    for (const auto& [columns, values] :
         {std::pair{table.before(), &change.before}, std::pair{table.after(), &change.after}}) {
        for (const auto* column : elements(columns)) {
            const auto one = decode(*column, 1);
            ECSD_TRY(one);
            values->push_back((*one)[0]);
        }
    }
    change.undefined = table.undefined();
    change.old_name = view(table.old_name());
    change.ttl = decode_ttl(table.ttl_us());
    change.old_ttl = decode_ttl(table.old_ttl_us());
    change.removed_at = table.removed_at();
    change.added_at = table.added_at();
    change.length = table.length();
    change.count = table.count();
    change.was = decode_handle(table.was());
    if (!fits(kind, change)) {
        return malformed_event(fmt::format("the parts of a {} do not agree", to_string(kind)));
    }
    return Event::Detail{std::move(change)};
}

}  // namespace ecsd::events
