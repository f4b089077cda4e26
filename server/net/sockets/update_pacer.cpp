#include "net/sockets/update_pacer.hpp"

#include <algorithm>

#include <asio/post.hpp>

#include "net/session.hpp"

namespace ecsd::net {
namespace {

/// A shorter round is over before a timer could wake the server again.
constexpr std::chrono::microseconds least_rested_round{200};
constexpr std::chrono::milliseconds longest_rest{100};

}  // namespace

void UpdatePacer::pace() {
    const auto due = service_.watches.next_due();
    if (!due || is_in_round_) {
        return;
    }
    const auto now = service_.now();
    const auto next = std::max(*due, rested_);
    if (next <= now) {
        begin_round(now);
    } else if (!awaited_ || next < *awaited_) {
        awaited_ = next;
        timer_.expires_after(next - now);
        timer_.async_wait([this](asio::error_code cancelled) {
            if (!cancelled) {
                awaited_.reset();
                pace();
            }
        });
    }
}

void UpdatePacer::begin_round(Instant start) {
    call_due_watchers(service_, start);
    is_in_round_ = true;
    // This runs after the turns that were just asked for.
    asio::post(timer_.get_executor(), [this, start] {
        is_in_round_ = false;
        const auto now = service_.now();
        if (now - start >= least_rested_round) {
            rested_ = now + std::min<Instant::duration>(now - start, longest_rest);
        }
        pace();
    });
}

}  // namespace ecsd::net
