#include "net/sockets/server.hpp"

#include <algorithm>
#include <csignal>
#include <optional>
#include <utility>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <sys/resource.h>
#include <sys/socket.h>

#include <ecsd/invariant.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cluster/member.hpp"
#include "net/access_reload.hpp"
#include "net/sockets/connection.hpp"
#include "net/sockets/guess_pacer.hpp"
#include "net/sockets/leader_dialler.hpp"
#include "net/sockets/listener.hpp"
#include "net/sockets/memory_keeper.hpp"
#include "net/sockets/process_launcher.hpp"
#include "net/sockets/spinner.hpp"
#include "net/sockets/update_pacer.hpp"
#include "net/streams/plain_stream.hpp"
#include "net/streams/tls_stream.hpp"
#include "net/streams/websocket_stream.hpp"

namespace ecsd::net {
namespace {

using namespace std::chrono_literals;

constexpr auto upkeep_interval = 1s;
constexpr auto linger = 5s;
/// Deadlines this close together expire as one change.
constexpr auto expiry_grain = 10ms;
/// While more are due, clients have this long between one batch and the next.
constexpr auto expiry_rest = 5ms;
/// A timer for a thousand years would overflow the clock.
constexpr auto longest_expiry_wait = 1h;

constexpr auto stopping_upkeep_interval = 10ms;
constexpr auto stopping_linger = 100ms;
constexpr auto stopping_timeout = 5s;

/// A connection that waits to be admitted takes about 10 KiB, and with TLS ten to twenty times
/// that.
constexpr std::size_t plain_lobby_places = 1024;
constexpr std::size_t tls_lobby_places = 256;

/// Kept from clients, for segments, snapshots and backups.
constexpr rlim_t reserved_descriptors = 64;

rlim_t descriptor_limit() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

/// Leaves most descriptors to clients that have been admitted, and to the journal.
std::size_t affordable_places(std::size_t wanted) {
    return std::clamp<rlim_t>(descriptor_limit() / 4, 1, wanted);
}

/// A new descriptor is the lowest that is free, so one among the last means that the rest are used.
Result<void> check_descriptor(int descriptor) {
    const auto limit = descriptor_limit();
    if (std::cmp_less(descriptor, limit - std::min(reserved_descriptors, limit / 4))) {
        return {};
    }
    return failure(ErrorCode::limit_exceeded,
                   "the server has no file descriptor to spare of its {} (ulimit -n)", limit);
}

}  // namespace

class Server::Loop {
public:
    Loop(Service& service, std::optional<TlsIdentity> tls, Origins origins)
        : service_(service), tls_(std::move(tls)), origins_(std::move(origins)) {
        if (tls_) {
            warn_if_expired();
        }
        service_.store.durability().on_progress = [this] { wake_history_waiters(service_); };
        stop_signals_.async_wait(
            [this](asio::error_code cancelled, int /*signal*/) { has_stop_signal_ = !cancelled; });
        service_.is_stopping = [this] {
            meanwhile_.poll();
            return has_stop_signal_;
        };
        service_.readers.launch_with(launcher_);
        await_signal();
        schedule_upkeep();
        schedule_expiry();
    }

    ~Loop() {
        service_.readers.stop();
        for_each_connection([](Connection& connection) { connection.close(); });
        service_.store.durability().on_progress = [] {};
        service_.is_stopping = [] { return false; };
    }

    void post(std::function<void()> work) {
        asio::post(io_, [this, work = std::move(work)] {
            work();
            service_.readers.advance();
            announce_new_lines();
        });
    }

    Result<std::vector<Address>> listen(const listening::Bindings& bindings) {
        const Address& port = bindings.front().address;
        invariant(!port.tls || tls_, "a TLS listener has a certificate");
        auto opened = Listener::open(io_, bindings, service_.log,
                                     std::bind_front(&Loop::connect, this, port));
        ECSD_TRY(opened);
        std::vector<Address> bound;
        for (auto& listener : *opened) {
            bound.push_back(listeners_.emplace_back(std::move(listener))->address());
        }
        return bound;
    }

    void follow(const Credentials& credentials) {
        cluster::Member* const member = service_.member;
        dialler_.emplace(io_, service_, member != nullptr ? member->replica() : *service_.replica,
                         credentials, after_turn_);
        if (member != nullptr) {
            schedule_tick();
        }
    }

    void adopt(int socket) {
        connect({}, Socket(io_, {AF_UNIX, 0}, socket), "unix socket", "unix socket");
    }

    void run() {
        Spinner spinner;
        const auto poll = [this] { return io_.poll() > 0; };
        while (!io_.stopped()) {
            // The disk takes longer than a spin, and its thread may need this core.
            if (service_.store.durability().is_holding() || !spinner.spin(poll, service_.now)) {
                io_.run_one();
                io_.poll();
            }
        }
    }

private:
    void connect(const Address& port, Socket socket, std::string address, std::string host) {
        try {
            const auto affordable = check_descriptor(socket.native_handle());
            auto stream = port.tls ? make_tls_stream(std::move(socket), *tls_)
                                   : std::make_unique<PlainStream>(std::move(socket));
            if (port.websocket) {
                stream = make_websocket_stream(std::move(stream), origins_);
            }
            const auto connection = std::make_shared<Connection>(
                std::move(stream), service_, port.tls ? tls_lobby_ : plain_lobby_,
                std::move(address), std::move(host), after_turn_);
            connections_.push_back(connection);
            connection->start();
            if (!affordable) {
                connection->turn_out(affordable.error());
            }
        } catch (const std::bad_alloc&) {
            return;  // The socket closes, and the other clients go on.
        }
    }

    template <class Visit>
    void for_each_connection(Visit visit) {
        std::erase_if(connections_, [](const auto& connection) { return connection.expired(); });
        for (const auto& weak : connections_) {
            if (const auto connection = weak.lock()) {
                visit(*connection);
            }
        }
    }

    void announce_new_lines() {
        const auto next_line = service_.log.ring().next_number();
        if (std::exchange(announced_line_, next_line) != next_line) {
            wake_log_followers(service_);
        }
    }

    void after_turn() {
        service_.store.durability().flush();
        announce_new_lines();
        schedule_flush();
        schedule_expiry();
        schedule_lag_deadline();
        pacer_.pace();
        guess_pacer_.pace();
    }

    void schedule_flush() {
        const auto next = service_.store.durability().next_flush();
        if (!next || (awaited_flush_ && *awaited_flush_ <= *next)) {
            return;
        }
        awaited_flush_ = next;
        flush_timer_.expires_after(*next - service_.store.clock().now());
        flush_timer_.async_wait([this](asio::error_code cancelled) {
            if (!cancelled) {
                awaited_flush_.reset();
                after_turn();
            }
        });
    }

    void schedule_lag_deadline() {
        const auto first = service_.first_lag_deadline;
        if (!first || *first == lag_timer_.expiry()) {
            return;
        }
        lag_timer_.expires_at(*first);
        lag_timer_.async_wait([this](asio::error_code cancelled) {
            if (!cancelled) {
                service_.first_lag_deadline.reset();
                wake_history_waiters(service_);
            }
        });
    }

    // A timer that is set for later than the next deadline is set again. One that is early does no
    // harm.
    void schedule_expiry() {
        const auto next = service_.store.next_expiry();
        if (!next || (awaited_expiry_ && *awaited_expiry_ <= *next + expiry_grain)) {
            return;
        }
        const auto now = service_.store.clock().now();
        const auto wait = *next > now ? std::clamp<commands::WorldTime>(*next - now, expiry_grain,
                                                                        longest_expiry_wait)
                                      : commands::WorldTime{expiry_rest};
        // Or busy clients would put an overdue batch off for ever.
        if (awaited_expiry_ && *awaited_expiry_ <= now + wait) {
            return;
        }
        awaited_expiry_ = now + wait;
        expiry_timer_.expires_after(wait);
        expiry_timer_.async_wait([this](asio::error_code cancelled) {
            if (!cancelled && !stop_deadline_) {
                awaited_expiry_.reset();
                service_.store.expire();
                after_turn();
            }
        });
    }

    void schedule_tick() {
        tick_timer_.expires_after(cluster::timing::tick);
        tick_timer_.async_wait([this](asio::error_code cancelled) {
            if (!cancelled && !stop_deadline_) {
                service_.member->tick();
                service_.readers.advance();
                after_turn();
                schedule_tick();
            }
        });
    }

    void schedule_upkeep() {
        timer_.expires_after(stop_deadline_ ? stopping_upkeep_interval : upkeep_interval);
        timer_.async_wait([this](asio::error_code cancelled) {
            if (!cancelled) {
                upkeep();
                schedule_upkeep();
            }
        });
    }

    void upkeep() {
        for_each_connection([&](Connection& connection) {
            connection.check_progress(stop_deadline_ ? stopping_linger : linger);
        });
        const bool takes_clients = !stop_deadline_ && !listeners_.empty();
        if ((!takes_clients && connections_.empty()) ||
            (stop_deadline_ && service_.now() >= *stop_deadline_)) {
            io_.stop();
        }
        if (stop_deadline_) {
            return;
        }
        if (dialler_) {
            dialler_->upkeep();
        }
        service_.readers.upkeep();
        service_.store.durability().upkeep();
        service_.watches.upkeep(service_.now());
        service_.log.flush_suppressed(service_.now());
        announce_new_lines();
        memory_keeper_.upkeep();
    }

    void await_signal() {
        signals_.async_wait([this](asio::error_code cancelled, int signal) {
            if (!cancelled && signal == SIGHUP) {
                reload();
            } else if (cancelled || std::exchange(is_leaving_, true)) {
                io_.stop();
                return;
            } else {
                leave(signal == SIGINT ? "SIGINT" : "SIGTERM");
            }
            await_signal();
        });
    }

    void reload() {
        if (!service_.tokens.file().empty()) {
            reload_access(service_);
        } else if (!tls_) {
            service_.log.write(
                log::Level::info,
                "SIGHUP: with no --access or --tls-cert, there is nothing to reload");
        }
        if (tls_) {
            reload_tls();
        }
    }

    void reload_tls() {
        auto identity = tls_->reload();
        if (!identity) {
            service_.log.write(log::Level::error,
                               identity.error().message + "; keeping the old certificate");
            return;
        }
        tls_ = std::move(*identity);
        service_.log.write(log::Level::info, fmt::format("reloaded the TLS certificate {}",
                                                         printable(tls_->chain_file())));
        warn_if_expired();
    }

    void warn_if_expired() const {
        if (tls_->has_expired()) {
            service_.log.write(log::Level::warn, fmt::format("the TLS certificate {} has expired",
                                                             printable(tls_->chain_file())));
        }
    }

    void leave(std::string_view signal) {
        service_.log.announce(log::Level::info, fmt::format("stopping on {}", signal));
        if (service_.member != nullptr) {
            service_.member->leave([this] { stop(); });
        } else {
            stop();
        }
    }

    void stop() {
        stop_deadline_ = service_.now() + stopping_timeout;
        dialler_.reset();
        for (const auto& listener : listeners_) {
            listener->close();
        }
        const Error reason{ErrorCode::shutting_down, "the server is shutting down"};
        for_each_connection([&](Connection& connection) { connection.end(reason); });
        schedule_upkeep();
    }

    Service& service_;
    std::optional<TlsIdentity> tls_;
    Origins origins_;
    Lobby plain_lobby_{affordable_places(plain_lobby_places)};
    Lobby tls_lobby_{affordable_places(tls_lobby_places)};
    const std::function<void()> after_turn_ = [this] { after_turn(); };
    std::optional<commands::WorldTime> awaited_expiry_;
    std::optional<commands::WorldTime> awaited_flush_;
    std::uint64_t announced_line_ = 0;
    std::optional<Instant> stop_deadline_;
    bool has_stop_signal_ = false;
    bool is_leaving_ = false;

    /// Other threads only post to it, so its sockets and timers need no locks.
    asio::io_context io_{ASIO_CONCURRENCY_HINT_UNSAFE_IO};
    asio::signal_set signals_{io_, SIGINT, SIGTERM, SIGHUP};
    asio::steady_timer timer_{io_};
    asio::steady_timer expiry_timer_{io_};
    asio::steady_timer flush_timer_{io_};
    asio::steady_timer lag_timer_{io_};
    asio::steady_timer tick_timer_{io_};
    UpdatePacer pacer_{io_, service_};
    GuessPacer guess_pacer_{io_, service_};
    MemoryKeeper memory_keeper_{io_, service_};
    ProcessLauncher launcher_{io_, &service_.buffers, after_turn_};
    /// Long work runs within a handler of `io_`, so it hears of the same signals through this.
    asio::io_context meanwhile_{1};
    asio::signal_set stop_signals_{meanwhile_, SIGINT, SIGTERM};
    std::optional<LeaderDialler> dialler_;
    std::vector<std::unique_ptr<Listener>> listeners_;
    std::vector<std::weak_ptr<Connection>> connections_;
};

Server::Server(Service& service, std::optional<TlsIdentity> tls, Origins origins)
    : loop_(std::make_unique<Loop>(service, std::move(tls), std::move(origins))) {}

Server::~Server() = default;

Result<std::vector<Address>> Server::listen(const listening::Bindings& bindings) {
    return loop_->listen(bindings);
}

void Server::follow(const Credentials& credentials) {
    loop_->follow(credentials);
}

void Server::post(std::function<void()> work) {
    loop_->post(std::move(work));
}

void Server::run() {
    loop_->run();
}

void Server::serve_one(int socket) {
    loop_->adopt(socket);
    loop_->run();
}

}  // namespace ecsd::net
