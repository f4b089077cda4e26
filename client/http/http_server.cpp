#include "http/http_server.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <microhttpd.h>
#include <sys/resource.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "http/exchange.hpp"
#include "http/guard.hpp"
#include "http/http_limits.hpp"
#include "listening/acceptors.hpp"
#include "listening/bindings.hpp"

namespace ecsd::http {
namespace {

/// How often deadlines are looked at, and how long accepting rests after it has failed.
constexpr std::chrono::milliseconds tick{100};

bool is_on_loopback(const Address& address) {
    return is_loopback_name(address.host);
}

/// A crowd that could use up the file descriptors would never be displaced.
std::size_t affordable_connections() {
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    return std::clamp<rlim_t>(files.rlim_cur / 2, 1, max_connections);
}

/// One thread accepts connections and runs the library, which never waits. Handlers run on workers.
class Server {
public:
    explicit Server(const Site& site)
        : venue_{.routes = site.routes,
                 .guard = {std::ranges::all_of(site.addresses, is_on_loopback),
                           site.check_token != nullptr, site.insecure},
                 .on_worker = [this](Venue::Task task) { asio::post(workers_, std::move(task)); },
                 .on_loop = [this](Venue::Task task) { post_to_loop(std::move(task)); },
                 .places = {affordable_connections(), max_held_bytes},
                 .gate = TokenGate(
                     {site.check_token,
                      [this](Venue::Task task) { asio::post(checkers_, std::move(task)); },
                      [this](Venue::Task task) { post_to_loop(std::move(task)); }, Clock::now})} {
        venue_.gate.remember(site.trusted_token);
    }

    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    ~Server() {
        if (library_ != nullptr) {
            library_events_.release();
            MHD_stop_daemon(library_);
        }
    }

    /// Gives the addresses with their ports.
    Result<std::vector<Address>> open(std::vector<Address> addresses) {
        if (const auto listened = listen(addresses); !listened) {
            // The flags are at fault, and not the connection to the daemon.
            return Error{ErrorCode::invalid_argument, listened.error().message};
        }
        ECSD_TRY(start_library());
        return addresses;
    }

    void run() {
        signals_.async_wait([this](const asio::error_code&, int) { io_.stop(); });
        for (auto& acceptor : acceptors_) {
            accept_next(acceptor);
        }
        await_library();
        io_.run();
        finish();
    }

private:
    /// Fills in the ports that the system picks.
    Result<void> listen(std::vector<Address>& addresses) {
        const auto plan = listening::plan_bindings(addresses);
        ECSD_TRY(plan);
        for (std::size_t i = 0; i < addresses.size(); ++i) {
            auto opened = listening::open_acceptors(io_, (*plan)[i]);
            ECSD_TRY(opened);
            addresses[i].port = opened->front().local_endpoint().port();
            std::ranges::move(*opened, std::back_inserter(acceptors_));
        }
        return {};
    }

    Result<void> start_library() {
        // It counts a connection that has lost its place until it has closed that.
        constexpr auto connection_limit = static_cast<unsigned>(2 * max_connections);
        // clang-format off
        library_ = MHD_start_daemon(
            MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME,
            0, nullptr, nullptr, on_request, this,
            MHD_OPTION_NOTIFY_CONNECTION, on_connection, this,
            MHD_OPTION_CONNECTION_LIMIT, connection_limit,
            MHD_OPTION_CONNECTION_MEMORY_LIMIT, max_head_bytes,
            MHD_OPTION_CONNECTION_TIMEOUT, static_cast<unsigned>(transfer_timeout.count()),
            MHD_OPTION_END);
        // clang-format on
        if (library_ == nullptr) {
            return failure(ErrorCode::no_connection, "cannot start the HTTP server");
        }
        library_events_.assign(MHD_get_daemon_info(library_, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
        return {};
    }

    static void on_connection(void* self, MHD_Connection* connection, void**,
                              MHD_ConnectionNotificationCode event) noexcept {
        auto& server = *static_cast<Server*>(self);
        if (event == MHD_CONNECTION_NOTIFY_STARTED) {
            server.exchanges_[connection] = std::make_shared<Exchange>(server.venue_, connection);
        } else {
            server.exchanges_.erase(connection);
        }
    }

    static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path,
                                 const char* method, const char*, const char* part,
                                 std::size_t* unread, void**) noexcept {
        return static_cast<Server*>(self)->exchanges_[connection]->advance(
            method, path, {part, std::exchange(*unread, 0)});
    }

    /// The library runs after each, so a request that has arrived is read before a crowd that
    /// comes behind it can take its place.
    void accept_next(asio::ip::tcp::acceptor& acceptor) {
        const auto peer = std::make_shared<asio::ip::tcp::endpoint>();
        acceptor.async_accept(*peer, [this, &acceptor, peer](const asio::error_code& error,
                                                             asio::ip::tcp::socket socket) {
            if (venue_.stopping) {
                return;
            }
            if (error) {
                accept_later(acceptor);
                return;
            }
            // It closes the socket if it fails.
            MHD_add_connection(library_, socket.release(), peer->data(),
                               static_cast<socklen_t>(peer->size()));
            run_library();
            accept_next(acceptor);
        });
    }

    /// With no file descriptor to spare, accepting would fail again at once.
    void accept_later(asio::ip::tcp::acceptor& acceptor) {
        const auto rest = std::make_shared<asio::steady_timer>(io_, tick);
        rest->async_wait(
            [this, &acceptor, rest](const asio::error_code&) { accept_next(acceptor); });
    }

    void await_library() {
        library_events_.async_wait(asio::posix::stream_descriptor::wait_read,
                                   [this](const asio::error_code&) {
                                       if (!venue_.stopping) {
                                           run_library();
                                           await_library();
                                       }
                                   });
    }

    void post_to_loop(Venue::Task task) {
        asio::post(io_, [this, task = std::move(task)] {
            task();
            run_library();
        });
    }

    void run_library() {
        venue_.gate.advance();
        MHD_run(library_);
        venue_.places.drop_overdue(Clock::now());
        if (exchanges_.empty() || venue_.stopping) {
            return;
        }
        MHD_UNSIGNED_LONG_LONG due = 0;
        const bool has_more = MHD_get_timeout(library_, &due) == MHD_YES && due == 0;
        timer_.expires_after(has_more ? std::chrono::milliseconds{} : tick);
        timer_.async_wait([this](const asio::error_code& cancelled) {
            if (!cancelled) {
                run_library();
            }
        });
    }

    /// Handlers that have begun get to finish, and their answers go out if there is room for them.
    void finish() {
        // A second signal ends the program at once.
        signals_.clear();
        venue_.stopping = true;
        for (auto& acceptor : acceptors_) {
            acceptor.close();
        }
        for (const auto& [connection, exchange] : exchanges_) {
            exchange->end_stream();
        }
        workers_.stop();
        checkers_.stop();
        workers_.join();
        checkers_.join();
        io_.restart();
        io_.poll();
        // The library cannot stop while it has a suspended connection.
        for (const auto& [connection, exchange] : exchanges_) {
            exchange->resume();
        }
        MHD_run(library_);
    }

    asio::io_context io_;
    asio::signal_set signals_{io_, SIGINT, SIGTERM};
    asio::steady_timer timer_{io_};
    asio::posix::stream_descriptor library_events_{io_};
    std::vector<asio::ip::tcp::acceptor> acceptors_;
    Venue venue_;
    std::unordered_map<MHD_Connection*, std::shared_ptr<Exchange>> exchanges_;
    asio::thread_pool workers_{worker_threads};
    asio::thread_pool checkers_{checking_threads};
    MHD_Daemon* library_ = nullptr;
};

Result<void> check_address(const Address& address, const Site& site) {
    if (address.tls || address.websocket || !address.path.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "cannot serve HTTP on {}: give HOST:PORT. For TLS, put a proxy in front",
                       printable(to_string(address)));
    }
    if (!site.check_token && !site.insecure && !is_on_loopback(address)) {
        return failure(ErrorCode::invalid_argument,
                       "{} is beyond loopback, so it needs a token (--token-file, ECSD_TOKEN or "
                       "ECSD_TOKEN_FILE), or --insecure to admit everyone",
                       printable(to_string(address)));
    }
    return {};
}

}  // namespace

Result<void> serve(const Site& site, const std::function<void(const std::string&)>& on_listening) {
    for (const Address& address : site.addresses) {
        ECSD_TRY(check_address(address, site));
    }
    Server server(site);
    const auto addresses = server.open(site.addresses);
    ECSD_TRY(addresses);
    for (const Address& address : *addresses) {
        on_listening("http://" + to_string(address));
    }
    server.run();
    return {};
}

}  // namespace ecsd::http
