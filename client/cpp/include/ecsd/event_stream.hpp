#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/detail/type_info.hpp>
#include <ecsd/event.hpp>
#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

namespace ecsd::detail {

class SearchReader;

/// Whether a C++ type reads a value rightly or, with `of_elements`, each of its elements.
Result<void> check_value(const TypeInfo& type, const events::Value& value, bool of_elements);

}  // namespace ecsd::detail

namespace ecsd {

// A moment is a sequence number, a label, an RFC 3339 time, or a duration ago such as `1h`. `since`
// and `until` are both inclusive. By default they cover all that is kept.

struct HistoryOptions {
    /// Only this component, or this field, such as `Health.hp`.
    std::optional<std::string> component{};
    std::optional<std::string> since{};
    std::optional<std::string> until{};
    /// Unless zero: the values at each step of time, in place of the changes.
    std::chrono::microseconds every{};
    /// Only the first, or the last, so many requests that changed it. Neither may be zero.
    std::optional<std::uint64_t> limit{};
    std::optional<std::uint64_t> tail{};
};

struct JournalOptions {
    /// A client's name, id or address.
    std::optional<std::string> client{};
    /// Only what was done with the token of this name.
    std::optional<std::string> token_name{};
    /// A handle or a name.
    std::optional<std::string> entity{};
    std::optional<std::string> component{};
    std::optional<std::string> since{};
    std::optional<std::string> until{};
};

/// Without `since` or `resume`, a feed starts now.
struct FeedOptions {
    std::optional<std::string> client{};
    std::optional<std::string> token_name{};
    std::optional<std::string> entity{};
    std::optional<std::string> component{};
    std::optional<std::string> since{};
    /// The `position` of an earlier feed, or of one of its events.
    std::optional<WorldPosition> resume{};
};

struct FindOptions {
    /// Only this one counts: a handle or a name.
    std::optional<std::string> entity{};
    std::optional<std::string> since{};
    std::optional<std::string> until{};
};

/// The events of one search of history, read as they are asked for. It has a connection of its own,
/// so it may outlive its client or go to another thread. Destroying it cancels the search.
///
/// ```
/// for (const auto& event : client.history("hero", {.since = "1h"}).value()) { ... }
/// ```
class EventStream {
public:
    class iterator;

    EventStream(EventStream&& other) noexcept;
    EventStream& operator=(EventStream&& other) noexcept;
    ~EventStream();

    /// Waits for the next event, and gives nothing at the end. An error comes after all the events
    /// before it, and then again from each call.
    Result<std::optional<events::Event>> next();

    /// The same, but it also gives nothing if none comes in time. A feed that has to reconnect may
    /// take longer.
    Result<std::optional<events::Event>> next(std::chrono::milliseconds timeout);

    /// Whether all of its events have been taken, and it ended well. A feed never does.
    bool is_done() const;

    /// For a feed: where to resume so as to get all that has not been taken. If only some of a
    /// request's events have been, that is before the request. Nothing until the start is known.
    std::optional<WorldPosition> position() const;

    /// A loop throws `ecsd::Exception` where `next` would give an error.
    iterator begin();
    std::default_sentinel_t end() const { return {}; }

private:
    friend class Client;

    explicit EventStream(std::unique_ptr<detail::SearchReader> reader);
    detail::SearchReader& reader() const;

    std::unique_ptr<detail::SearchReader> reader_;
};

class EventStream::iterator {
public:
    using value_type = events::Event;
    using difference_type = std::ptrdiff_t;

    explicit iterator(EventStream& stream) : stream_(&stream) { ++*this; }

    events::Event& operator*() const { return *event_; }
    events::Event* operator->() const { return &*event_; }

    iterator& operator++() {
        event_ = stream_->next().value();
        return *this;
    }
    void operator++(int) { ++*this; }

    bool operator==(std::default_sentinel_t /*end*/) const { return !event_; }

private:
    EventStream* stream_;
    mutable std::optional<events::Event> event_;
};

inline EventStream::iterator EventStream::begin() {
    return iterator(*this);
}

}  // namespace ecsd

namespace ecsd::events {

/// A struct, or one field, as its C++ type. It is refused with `layout_mismatch` unless that has
/// the layout which the value had in its time.
template <class T>
    requires std::is_trivially_copyable_v<T>
Result<T> as(const Value& value) {
    if (auto checked = detail::check_value(detail::type_info<T>, value, false); !checked) {
        return checked.error();
    }
    T result;
    std::memcpy(static_cast<void*>(&result), value.bytes.data(), sizeof(T));
    return result;
}

/// The same for the elements of a collection, or of a field that is an array.
template <class T>
    requires(std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool>)
Result<std::vector<T>> elements_as(const Value& value) {
    if (auto checked = detail::check_value(detail::type_info<T>, value, true); !checked) {
        return checked.error();
    }
    std::vector<T> result(value.bytes.size() / sizeof(T));
    if (!result.empty()) {
        std::memcpy(static_cast<void*>(result.data()), value.bytes.data(), value.bytes.size());
    }
    return result;
}

}  // namespace ecsd::events
