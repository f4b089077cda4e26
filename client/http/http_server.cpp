#include "http_server.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include <httplib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "failure.hpp"
#include "guard.hpp"
#include "stop_signals.hpp"
#include "text.hpp"

namespace ecsd::http {
namespace {

using Handled = httplib::Server::HandlerResponse;

void refuse(httplib::Response& response, const Refusal& refusal) {
    response.status = refusal.status;
    if (refusal.status == 401) {
        response.set_header("WWW-Authenticate", "Bearer");
    }
    response.set_content(std::string(refusal.reason) + '\n', "text/plain; charset=utf-8");
}

/// The library bounds only a body that is neither chunked nor compressed.
std::optional<Refusal> check_body(const httplib::Request& request) {
    if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
        (request.method == "POST" && !request.has_header("Content-Length"))) {
        return Refusal{411, "a body needs a Content-Length, and no encoding"};
    }
    return std::nullopt;
}

/// The library would compress at Brotli's slowest setting, and has no switch for that or for
/// ranges.
void ask_for_plain_answer(const httplib::Request& request) {
    auto& own = const_cast<httplib::Request&>(request);
    own.headers.erase("Accept-Encoding");
    own.ranges.clear();
}

class Listener {
public:
    explicit Listener(const Site& site)
        : site_(site), guard_{is_loopback_name(site.address.host), site.token} {
        set_limits();
        server_.set_default_headers({
            {"Content-Security-Policy",
             "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
             "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
             "require-trusted-types-for 'script'"},
            {"X-Content-Type-Options", "nosniff"},
            {"X-Frame-Options", "DENY"},
            {"Cross-Origin-Resource-Policy", "same-origin"},
            {"Referrer-Policy", "same-origin"},
            {"Cache-Control", "no-store"},
        });
        server_.set_pre_routing_handler(
            [this](const httplib::Request& request, httplib::Response& response) {
                return admit(request, response);
            });
        const auto handler = [this](const httplib::Request& request, httplib::Response& response) {
            answer(request, response);
        };
        server_.Get(".*", handler);
        server_.Post(".*", handler);
    }

    /// Gives the port.
    Result<std::uint16_t> bind() {
        const Address& address = site_.address;
        errno = 0;
        const int port = address.port == 0 ? server_.bind_to_any_port(address.host)
                         : server_.bind_to_port(address.host, address.port) ? address.port
                                                                            : -1;
        if (port < 0) {
            return failure(ErrorCode::invalid_argument, "cannot listen on {}: {}",
                           printable(to_string(address)),
                           errno == 0 ? "no such host" : std::generic_category().message(errno));
        }
        // The library's backlog is 5, and a browser opens more connections than that at once.
        ::listen(socket_, SOMAXCONN);
        return static_cast<std::uint16_t>(port);
    }

    Result<void> run(StopSignals& signals) {
        std::atomic<bool> ended = false;
        std::thread acceptor([&] {
            server_.listen_after_bind();
            ended = true;
            if (!stopping_) {
                ::kill(::getpid(), SIGTERM);
            }
        });
        signals.wait();
        const bool failed = ended;
        stopping_ = true;
        // A server that has not started yet ignores `stop`.
        while (!server_.is_running() && !ended) {
            std::this_thread::yield();
        }
        server_.stop();
        acceptor.join();
        if (failed) {
            return failure(ErrorCode::no_connection, "cannot accept connections any more");
        }
        return {};
    }

private:
    void set_limits() {
        server_.new_task_queue = [] { return new httplib::ThreadPool(worker_threads); };
        // The body of a refused request is left unread. On a connection that went on, it would be
        // taken for the next request, with whatever headers its sender liked.
        server_.set_keep_alive_max_count(1);
        server_.set_keep_alive_timeout(idle_timeout.count());
        server_.set_read_timeout(transfer_timeout);
        server_.set_write_timeout(transfer_timeout);
        server_.set_payload_max_length(max_body_bytes);
        server_.set_tcp_nodelay(true);
        // The default is SO_REUSEPORT, with which two servers would share a port unawares.
        server_.set_socket_options([this](int descriptor) {
            const int on = 1;
            ::setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
            socket_ = descriptor;
        });
    }

    const Route* route_of(const httplib::Request& request) const {
        const auto found = std::ranges::find_if(site_.routes, [&](const Route& route) {
            return route.path == request.path &&
                   request.method == (route.method == Method::get ? "GET" : "POST");
        });
        return found == site_.routes.end() ? nullptr : &*found;
    }

    /// Runs before the body is read.
    Handled admit(const httplib::Request& request, httplib::Response& response) const {
        ask_for_plain_answer(request);
        const Route* route = route_of(request);
        const Credentials given{
            request.get_header_value("Host"), request.get_header_value("Origin"),
            request.get_header_value("Sec-Fetch-Site"), request.get_header_value("Sec-Fetch-Mode"),
            request.get_header_value("Authorization")};
        auto refusal = guard_.check(given, route == nullptr || route->is_public);
        if (!refusal) {
            refusal =
                route == nullptr ? Refusal{404, "there is no such page"} : check_body(request);
        }
        if (!refusal) {
            return Handled::Unhandled;
        }
        refuse(response, *refusal);
        return Handled::Handled;
    }

    void answer(const httplib::Request& request, httplib::Response& response) {
        Request asked{.body = request.body};
        asked.parameters.insert(request.params.begin(), request.params.end());
        Response made = route_of(request)->handler(asked);
        response.status = made.status;
        if (made.stream) {
            start_stream(std::move(made), response);
            return;
        }
        response.set_header("Content-Type", made.content_type);
        response.body = std::move(made.body);
    }

    void start_stream(Response made, httplib::Response& response) {
        if (++streams_ > max_streams) {
            --streams_;
            refuse(response, {503, "too many streams are open; close another tab"});
            return;
        }
        // Asks a proxy to pass each part on at once.
        response.set_header("X-Accel-Buffering", "no");
        response.set_chunked_content_provider(
            made.content_type,
            [this, stream = std::move(made.stream)](std::size_t, httplib::DataSink& sink) {
                stream([&](std::string_view part) {
                    return !stopping_ && sink.write(part.data(), part.size());
                });
                sink.done();
                return true;
            },
            [this](bool) { --streams_; });
    }

    const Site& site_;
    Guard guard_;
    int socket_ = -1;
    std::atomic<bool> stopping_ = false;
    std::atomic<std::size_t> streams_ = 0;
    httplib::Server server_;
};

}  // namespace

Result<void> serve(const Site& site, const std::function<void(const std::string&)>& on_listening) {
    if (site.address.tls || !site.address.path.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "cannot serve HTTP on {}: give HOST:PORT. For TLS, put a proxy in front",
                       printable(to_string(site.address)));
    }
    if (site.token.empty() && !is_loopback_name(site.address.host)) {
        return failure(ErrorCode::invalid_argument,
                       "{} is beyond loopback, so it needs a token: give --token-file, "
                       "ECSD_TOKEN or ECSD_TOKEN_FILE",
                       printable(to_string(site.address)));
    }
    StopSignals signals;
    Listener listener(site);
    const auto port = listener.bind();
    ECSD_TRY(port);
    on_listening("http://" + to_string(Address{site.address.host, *port}));
    return listener.run(signals);
}

}  // namespace ecsd::http
