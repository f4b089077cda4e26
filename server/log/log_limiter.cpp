#include "log/log_limiter.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

namespace ecsd::log {
namespace {

std::int64_t share_of(std::size_t ring_lines) {
    return static_cast<std::int64_t>(
        std::max<std::size_t>(ring_lines / Limiter::ring_share_divisor, 1));
}

Rate capped(Rate rate, std::size_t ring_lines) {
    return {std::min(rate.burst, share_of(ring_lines)), rate.interval};
}

Rate own_line_rate(std::size_t ring_lines, std::uint32_t per_second) {
    constexpr std::chrono::nanoseconds second = std::chrono::seconds(1);
    return per_second == 0 ? Rate{} : Rate{share_of(ring_lines), second / per_second};
}

template <class Entry>
Entry& entry_or(FlatHashMap<std::string, Entry>& table, std::string_view key, std::size_t limit,
                Entry& overflow) {
    return table.size() < limit || table.contains(key) ? table[key] : overflow;
}

template <class Entry>
void forget_idle(FlatHashMap<std::string, Entry>& table, Instant now) {
    std::vector<std::string> idle;
    for (const auto [key, entry] : table) {
        if (entry.idle(now)) {
            idle.push_back(key);
        }
    }
    for (const std::string& key : idle) {
        table.erase(key);
    }
}

bool all_full(const std::array<TokenBucket, 2>& buckets, Instant now) {
    return std::ranges::all_of(buckets, [&](TokenBucket one) { return one.full_at() <= now; });
}

}  // namespace

Limiter::Limiter(std::size_t ring_lines, std::uint32_t own_lines_per_second)
    : client_rates_{capped(remark_rate, ring_lines),
                    own_line_rate(ring_lines, own_lines_per_second)},
      repeat_rate_(capped(repeat_rate, ring_lines)) {}

bool Limiter::admit(Source source, Kind kind, Level level, std::string_view text, Instant now) {
    const auto index = static_cast<std::size_t>(kind);
    const Rate client_rate = client_rates_[index];
    const Rate host_rate{client_rate.burst * host_factor, client_rate.interval / host_factor};

    Host& host = entry_or(hosts_, source.host, max_hosts, other_hosts_);
    Client& client = entry_or(host.clients, source.name, max_clients_per_host, host.other_clients);
    const std::size_t text_hash = std::hash<std::string_view>{}(text);
    Repeat& slot = client.repeat_of(text_hash);
    TokenBucket repeats = slot.text_hash == text_hash ? slot.bucket : TokenBucket{};

    // All or none, so that a line refused by one bucket does not drain the others.
    if (repeats.has_token(repeat_rate_, now) && client.buckets[index].has_token(client_rate, now) &&
        host.buckets[index].has_token(host_rate, now)) {
        repeats.take(repeat_rate_, now);
        slot = {text_hash, repeats};
        client.buckets[index].take(client_rate, now);
        host.buckets[index].take(host_rate, now);
        return true;
    }
    Tally& tally = host.tally_of(source.name);
    ++tally.lines;
    tally.level = std::max(tally.level, level);
    return false;
}

std::vector<Limiter::Summary> Limiter::sweep(Instant now) {
    std::vector<Summary> summaries;
    for (const auto [address, host] : hosts_) {
        host.summarise(address, now, summaries);
        forget_idle(host.clients, now);
    }
    other_hosts_.summarise("other hosts", now, summaries);
    forget_idle(other_hosts_.clients, now);
    forget_idle(hosts_, now);
    return summaries;
}

// An unseen text displaces the one with most tokens left, so a text that floods stays watched.
Limiter::Repeat& Limiter::Client::repeat_of(std::size_t text_hash) {
    const auto seen = std::ranges::find(repeats, text_hash, &Repeat::text_hash);
    if (seen != repeats.end()) {
        return *seen;
    }
    return *std::ranges::min_element(repeats, {},
                                     [](const Repeat& repeat) { return repeat.bucket.full_at(); });
}

bool Limiter::Client::idle(Instant now) const {
    return all_full(buckets, now) && std::ranges::all_of(repeats, [&](const Repeat& repeat) {
               return repeat.bucket.full_at() <= now;
           });
}

Limiter::Tally& Limiter::Host::tally_of(std::string_view name) {
    const auto named = std::ranges::find(tallies, name, &Tally::name);
    if (named != tallies.end()) {
        return *named;
    }
    if (tallies.size() <= named_summaries_per_host) {
        tallies.push_back({std::string(name)});
    }
    return tallies.back();
}

void Limiter::Host::summarise(std::string_view address, Instant now, std::vector<Summary>& out) {
    if (tallies.empty() || now < next_summary) {
        return;
    }
    for (std::size_t i = 0; i < tallies.size(); ++i) {
        const Tally& tally = tallies[i];
        const std::string who =
            i < named_summaries_per_host ? fmt::format("\"{}\"", tally.name) : "other clients";
        out.push_back(
            {tally.level, fmt::format("suppressed {} {} from or about {} at {}", tally.lines,
                                      tally.lines == 1 ? "line" : "lines", who, address)});
    }
    tallies.clear();
    next_summary = now + summary_interval;
}

bool Limiter::Host::idle(Instant now) const {
    return all_full(buckets, now) && clients.empty() && other_clients.idle(now) &&
           tallies.empty() && next_summary <= now;
}

}  // namespace ecsd::log
