#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "log/log_line.hpp"
#include "log/token_bucket.hpp"

namespace ecsd::log {

/// Decides which of the lines that clients cause are logged, so that none can flush the ring.
///
/// A line needs a token from three buckets: its text's, its client's and its host's.
class Limiter {
public:
    /// The kinds have separate allowances, so a client's chatter cannot hide its refusals.
    enum class Kind : std::uint8_t { remark, own_line };

    struct Summary {
        Level level;  ///< The highest among the suppressed lines.
        std::string text;
    };

    /// No client's burst exceeds the ring divided by this. Its own lines get all of that.
    static constexpr std::size_t ring_share_divisor = 10;
    static constexpr Rate remark_rate{100, std::chrono::seconds(1)};
    static constexpr Rate repeat_rate{10, std::chrono::seconds(5)};
    /// How many of a client's texts are watched for repeats.
    static constexpr std::size_t texts_per_client = 8;

    /// A host gets this many clients' allowances, whatever names it uses.
    static constexpr std::int64_t host_factor = 3;

    /// Beyond these, newcomers share one allowance.
    static constexpr std::size_t max_hosts = 256;
    static constexpr std::size_t max_clients_per_host = 128;

    /// Summaries are limited too: a host's come together, and name only its first few clients.
    static constexpr std::chrono::seconds summary_interval{10};
    static constexpr std::size_t named_summaries_per_host = 8;

    /// With no `own_lines_per_second`, clients may write no lines of their own.
    Limiter(std::size_t ring_lines, std::uint32_t own_lines_per_second);

    /// Whether to log the line. If not, it is counted for a summary.
    bool admit(Source source, Kind kind, Level level, std::string_view text, Instant now);

    /// The summaries that are due. Also forgets the clients whose buckets have refilled.
    std::vector<Summary> sweep(Instant now);

private:
    template <class T>
    using ByKind = std::array<T, 2>;

    struct Repeat {
        std::size_t text_hash = 0;
        TokenBucket bucket;
    };

    struct Client {
        Repeat& repeat_of(std::size_t text_hash);
        bool idle(Instant now) const;

        ByKind<TokenBucket> buckets;
        std::array<Repeat, texts_per_client> repeats;
    };

    struct Tally {
        std::string name;
        std::uint64_t lines = 0;
        Level level = Level::debug;
    };

    struct Host {
        Tally& tally_of(std::string_view name);
        void summarise(std::string_view address, Instant now, std::vector<Summary>& out);
        bool idle(Instant now) const;

        ByKind<TokenBucket> buckets;
        FlatHashMap<std::string, Client> clients;
        Client other_clients;
        std::vector<Tally> tallies;  // One past the named ones counts the rest.
        Instant next_summary = Instant::min();
    };

    ByKind<Rate> client_rates_;
    Rate repeat_rate_;
    FlatHashMap<std::string, Host> hosts_;
    Host other_hosts_;
};

}  // namespace ecsd::log
