#include <utility>

#include <ecsd/client.hpp>
#include <ecsd/event_stream.hpp>

#include "base/failure.hpp"
#include "cpp/layouts/layout_check.hpp"
#include "cpp/layouts/type_check.hpp"
#include "cpp/searches/search_reader.hpp"

namespace ecsd {

Result<void> detail::check_value(const TypeInfo& type, const events::Value& value,
                                 bool of_elements) {
    const Component& component = *value.component;
    if (!value.field) {
        ECSD_TRY(
            check_kind(of_elements ? ComponentKind::collection : ComponentKind::value, component));
    }
    Field field = value.field.value_or(component.element);
    field.length = of_elements ? 0 : field.length;
    ECSD_TRY(value.field || of_elements ? check_layout(type, component, field)
                                        : check_layout(type, component));
    if (type.size == 0 ||
        (of_elements ? value.bytes.size() % type.size != 0 : value.bytes.size() != type.size)) {
        return failure(ErrorCode::layout_mismatch, "this value of {} has {} bytes, and {} has {}",
                       component.name, value.bytes.size(), type.cpp_name(), type.size);
    }
    return {};
}

EventStream::EventStream(std::unique_ptr<detail::SearchReader> reader)
    : reader_(std::move(reader)) {}

EventStream::EventStream(EventStream&& other) noexcept = default;
EventStream& EventStream::operator=(EventStream&& other) noexcept = default;
EventStream::~EventStream() = default;

detail::SearchReader& EventStream::reader() const {
    invariant(reader_ != nullptr, "a stream is not used after it was moved from");
    return *reader_;
}

Result<std::optional<events::Event>> EventStream::next() {
    return next(std::chrono::milliseconds::max());
}

Result<std::optional<events::Event>> EventStream::next(std::chrono::milliseconds timeout) {
    return reader().next(detail::Deadline(timeout));
}

bool EventStream::is_done() const {
    return reader().is_done();
}

std::optional<WorldPosition> EventStream::position() const {
    return reader().position();
}

Result<EventStream> Client::search(const Search& search) const {
    auto reader = detail::SearchReader::open(connection(), search);
    ECSD_TRY(reader);
    return EventStream(std::move(*reader));
}

Result<EventStream> Client::history(Entity entity, const HistoryOptions& options) const {
    return history(to_string(entity), options);
}

Result<EventStream> Client::history(std::string_view entity, const HistoryOptions& options) const {
    return search({.kind = Search::Kind::history,
                   .since = options.since,
                   .until = options.until,
                   .entity = std::string{entity},
                   .component = options.component,
                   .every = options.every,
                   .limit = options.limit,
                   .tail = options.tail});
}

Result<EventStream> Client::journal(const JournalOptions& options) const {
    return search({.kind = Search::Kind::journal,
                   .since = options.since,
                   .until = options.until,
                   .entity = options.entity,
                   .component = options.component,
                   .client = options.client,
                   .token = options.token_name});
}

Result<EventStream> Client::feed(const FeedOptions& options) const {
    return search({.kind = Search::Kind::journal,
                   .since = options.since,
                   .entity = options.entity,
                   .component = options.component,
                   .client = options.client,
                   .token = options.token_name,
                   .follow = true,
                   .after = options.after});
}

Result<EventStream> Client::diff(std::string_view from, std::string_view to) const {
    return search(
        {.kind = Search::Kind::diff, .since = std::string{from}, .until = std::string{to}});
}

Result<EventStream> Client::find(const FindOptions& options) const {
    return search({.kind = Search::Kind::find,
                   .since = options.since,
                   .until = options.until,
                   .entity = options.entity,
                   .with = options.with,
                   .without = options.without,
                   .where = options.where,
                   .params = options.params});
}

}  // namespace ecsd
