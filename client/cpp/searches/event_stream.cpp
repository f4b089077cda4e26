#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <ecsd/client.hpp>
#include <ecsd/event_stream.hpp>

#include "base/failure.hpp"
#include "base/overloaded.hpp"
#include "cpp/access.hpp"
#include "cpp/layouts/layout_check.hpp"
#include "cpp/layouts/type_check.hpp"
#include "cpp/searches/search_reader.hpp"

namespace ecsd {
namespace {

/// A search spans migrations, so only the names count, and no layout is checked.
std::vector<std::string> names_of_keys(const std::vector<ComponentKey>& keys) {
    const Overloaded name_of_source{
        [](const std::string& name) { return name; },
        [](const std::shared_ptr<const Component>& description) { return description->name; },
        [](const detail::TypeInfo* type) { return type->name(); }};
    std::vector<std::string> names;
    names.reserve(keys.size());
    for (const ComponentKey& key : keys) {
        names.push_back(std::visit(name_of_source, detail::Access::source(key)));
    }
    return names;
}

}  // namespace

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
    // The server would take 0 for no bound.
    if (options.limit == 0U || options.tail == 0U) {
        return failure(ErrorCode::invalid_argument, "a history's limit or tail must be 1 or more");
    }
    return search({.kind = Search::Kind::history,
                   .since = options.since,
                   .until = options.until,
                   .entity = std::string{entity},
                   .component = options.component,
                   .every = options.every,
                   .limit = options.limit.value_or(0),
                   .tail = options.tail.value_or(0)});
}

Result<EventStream> Client::journal(const JournalOptions& options) const {
    return search({.kind = Search::Kind::journal,
                   .since = options.since,
                   .until = options.until,
                   .entity = options.entity,
                   .component = options.component,
                   .client = options.client,
                   .token_name = options.token_name});
}

Result<EventStream> Client::feed(const FeedOptions& options) const {
    return search({.kind = Search::Kind::journal,
                   .since = options.since,
                   .entity = options.entity,
                   .component = options.component,
                   .client = options.client,
                   .token_name = options.token_name,
                   .follow = true,
                   .resume = options.resume});
}

Result<EventStream> Client::diff(std::string_view from, std::string_view to) const {
    return search(
        {.kind = Search::Kind::diff, .since = std::string{from}, .until = std::string{to}});
}

Result<EventStream> Client::find(const Filter& filter, const FindOptions& options) const {
    return search({.kind = Search::Kind::find,
                   .since = options.since,
                   .until = options.until,
                   .entity = options.entity,
                   .with = names_of_keys(filter.with),
                   .without = names_of_keys(filter.without),
                   .where = filter.where.empty() ? std::nullopt : std::optional(filter.where),
                   .params = filter.params});
}

}  // namespace ecsd
