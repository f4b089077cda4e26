#include "cpp/connection/roster.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::detail {
namespace {

constexpr std::chrono::milliseconds least_limit{1000};
constexpr std::chrono::milliseconds round_pause{50};

bool is_local_address(const Address& address) {
    const std::string& host = address.host;
    return !address.path.empty() || host == "localhost" || host == "::1" ||
           (host.starts_with("127.") && std::ranges::count(host, '.') == 3 &&
            host.find_first_not_of("0123456789.") == std::string::npos);
}

/// Under TLS it must prove to be `source`. In clear it must be on the same side of loopback.
std::optional<Destination> hinted_destination(std::string_view hint, const Destination& source) {
    const auto address = parse_dialled_address(hint);
    if (!address || !address->path.empty() || address->tls != source.address.tls ||
        (!address->tls && is_local_address(*address) != is_local_address(source.address))) {
        return std::nullopt;
    }
    return Destination{*address, source.tls_name, true};
}

Error no_leader(const std::map<std::string, Error>& failures) {
    std::string reasons;
    for (const auto& [address, error] : failures) {
        reasons += reasons.empty() ? "" : "; ";
        reasons += error.message.find(address) == std::string::npos ? address + ": " : "";
        reasons += error.message;
    }
    return failure(ErrorCode::no_connection, "no leader was reached ({})", reasons);
}

}  // namespace

bool may_pass(ErrorCode greeting_error) {
    using enum ErrorCode;
    return greeting_error == no_connection || greeting_error == shutting_down ||
           greeting_error == timed_out || greeting_error == limit_exceeded ||
           greeting_error == behind || greeting_error == not_leader;
}

Result<Roster> Roster::parse(std::string_view text) {
    std::vector<Destination> given;
    for (const auto entry : split_addresses(text)) {
        const auto address = parse_dialled_address(entry);
        ECSD_TRY(address);
        given.push_back({*address, address->host});
        if (address->tls != given.front().address.tls) {
            return failure(ErrorCode::invalid_argument,
                           "{} mixes addresses with and without TLS; write tls: on each",
                           in_quotes(text));
        }
    }
    return Roster(std::move(given));
}

Roster::Roster(std::vector<Destination> order) : order_(std::move(order)) {}

void Roster::heed(std::string_view hint, const Destination& source) {
    const auto known = std::ranges::find(
        order_, hint, [](const Destination& each) { return to_string(each.address); });
    if (const auto leader = known != order_.end() ? *known : hinted_destination(hint, source)) {
        put_first(*leader);
        std::size_t hints = 0;
        std::erase_if(order_,
                      [&](const Destination& each) { return each.is_hint && ++hints > max_hints; });
    }
}

Result<void> Roster::find(const Attempt& attempt, Deadline deadline) {
    const auto allowed = deadline.left();
    while (true) {
        const auto limit = std::max(least_limit, (allowed - deadline.left()) / 2);
        const Deadline slow_after(limit);
        Failures failures;
        const auto found = round(attempt, limit, failures);
        ECSD_TRY(found);
        if (*found) {
            return {};
        }
        const bool met_member = std::ranges::any_of(
            failures, [](const auto& each) { return each.second.code == ErrorCode::not_leader; });
        const Error& only = failures.begin()->second;
        if (!has_choice() && !met_member) {
            return only;
        }
        const bool is_hopeful =
            has_choice() ? met_member || slow_after.passed() : only.leader.empty();
        if (!is_hopeful || deadline.left() < round_pause) {
            return no_leader(failures);
        }
        std::this_thread::sleep_for(round_pause);
    }
}

bool Roster::ask_others(const Destination& current, const Attempt& attempt) {
    Failures failures{{to_string(current.address), Error{}}};
    const auto found = round(attempt, least_limit, failures);
    return found && *found;
}

Result<bool> Roster::round(const Attempt& attempt, std::chrono::milliseconds limit,
                           Failures& failures) {
    const auto has_failed = [&](const Destination& each) {
        return failures.contains(to_string(each.address));
    };
    for (auto next = std::ranges::find_if_not(order_, has_failed); next != order_.end();
         next = std::ranges::find_if_not(order_, has_failed)) {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `order_` will change.
        const Destination destination = *next;
        const auto tried = attempt(destination, has_choice() ? std::optional(limit) : std::nullopt);
        if (tried) {
            put_first(destination);
            return true;
        }
        if (!may_pass(tried.error().code)) {
            return tried.error();
        }
        failures[to_string(destination.address)] = tried.error();
        remove(destination);
        order_.push_back(destination);
        heed(tried.error().leader, destination);
    }
    return false;
}

void Roster::put_first(const Destination& destination) {
    remove(destination);
    order_.insert(order_.begin(), destination);
}

void Roster::remove(const Destination& destination) {
    std::erase_if(order_, [text = to_string(destination.address)](const Destination& each) {
        return to_string(each.address) == text;
    });
}

}  // namespace ecsd::detail
