#include "net/sockets/update_pacer.hpp"

#include <algorithm>
#include <utility>

#include <asio/post.hpp>

#include "net/session.hpp"

namespace ecsd::net {
namespace {

/// A shorter round is over before a timer could wake the server again.
constexpr std::chrono::microseconds least_rested_round{200};
constexpr std::chrono::milliseconds longest_rest{100};

/// A slice lasts as long as the clients' turns before it did, within these bounds. So a round gets
/// on even beside a thousand busy clients.
constexpr Instant::duration shortest_slice = Session::turn_length;
constexpr Instant::duration longest_slice = std::chrono::milliseconds{5};

}  // namespace

void UpdatePacer::pace() {
    const auto due = service_.watches.next_due();
    if (!due || round_start_) {
        return;
    }
    const auto now = service_.now();
    const auto next = std::max(*due, rested_);
    if (next <= now) {
        round_start_ = now;
        service_.watches.begin_round(now);
        run_slice(shortest_slice);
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

void UpdatePacer::run_slice(Instant::duration time) {
    const bool goes_on = go_on_with_round(service_, time);
    // This runs after the turns that were just asked for.
    asio::post(timer_.get_executor(), [this, goes_on, paused = service_.now()] {
        if (goes_on) {
            run_slice(std::clamp(service_.now() - paused, shortest_slice, longest_slice));
        } else {
            end_round();
        }
    });
}

void UpdatePacer::end_round() {
    const auto now = service_.now();
    const auto time = now - *std::exchange(round_start_, std::nullopt);
    service_.watch_rounds.add(time);
    if (time >= least_rested_round) {
        rested_ = now + std::min<Instant::duration>(time, longest_rest);
    }
    pace();
}

}  // namespace ecsd::net
