#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "cpp/connection/deadline.hpp"
#include "wire/address.hpp"

namespace ecsd::detail {

/// The leader has answered all that it ran on this connection, and names the one to go on with.
inline bool is_handover(const Error& error) {
    return error.code == ErrorCode::shutting_down && !error.leader.empty();
}

struct Destination {
    Address address;
    /// The name that its certificate must have.
    std::string tls_name;
    /// A server named it, and the user did not.
    bool is_hint = false;
};

/// The addresses at which a world may be served, and the search for the one that leads.
class Roster {
public:
    /// It is given a time limit if there are other addresses to try.
    using Attempt =
        std::function<Result<void>(const Destination&, std::optional<std::chrono::milliseconds>)>;

    static constexpr std::size_t max_hints = 8;

    /// One address, or several with commas.
    static Result<Roster> parse(std::string_view text);

    explicit Roster(std::vector<Destination> order);

    const Destination& first() const { return order_.front(); }
    bool has_choice() const { return order_.size() > 1; }

    /// Puts first the leader that `source` has named, unless that is less safe to reach.
    void heed(std::string_view hint, const Destination& source);

    /// Tries each address, and goes round again until the deadline while a leader may yet appear.
    Result<void> find(const Attempt& attempt, Deadline deadline);

    /// Whether the attempt succeeds at any address but this one.
    bool ask_others(const Destination& current, const Attempt& attempt);

private:
    /// By address.
    using Failures = std::map<std::string, Error>;

    /// False if each address has failed in a way that another may not.
    Result<bool> round(const Attempt& attempt, std::chrono::milliseconds limit, Failures& failures);
    void put_first(const Destination& destination);
    void remove(const Destination& destination);

    /// The likeliest to lead comes first.
    std::vector<Destination> order_;
};

/// After these, another greeting may do better.
bool may_pass(ErrorCode greeting_error);

}  // namespace ecsd::detail
