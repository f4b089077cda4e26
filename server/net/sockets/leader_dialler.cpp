#include "net/sockets/leader_dialler.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <asio/connect.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>
#include <asio/post.hpp>
#include <asio/ssl/stream.hpp>

#include "base/failure.hpp"
#include "net/sockets/host_look_up.hpp"
#include "net/streams/stream.hpp"
#include "replication/replica/link.hpp"
#include "wire/address.hpp"
#include "wire/tls_dialling.hpp"

namespace ecsd::net {

/// One connection, from the look-up of its host on. What is pending keeps it alive, but does
/// nothing once it has hung up.
class LeaderDialler::Call : public std::enable_shared_from_this<Call> {
public:
    explicit Call(LeaderDialler& dialler) : dialler_(dialler), socket_(dialler.io_) {}

    void start() {
        const Leader& leader = dialler_.leader_;
        link_.emplace(dialler_.replica_, dialler_.credentials_.token, &dialler_.service_.buffers,
                      [this] { schedule(); });
        if (const auto found = dialler_.look_up_leader(); !found) {
            link_->end(found.error());
            dialler_.dial_later(false);
            return;
        }
        if (!leader.address.path.empty()) {
            connect({asio::local::stream_protocol::endpoint(leader.address.path)});
            return;
        }
        look_up_.emplace(dialler_.io_, leader.address,
                         then([this](const HostLookUp::Found& found) { resolved(found); }));
    }

    void upkeep() {
        advance([this] { link_->upkeep(); });
    }

    bool has_ended() const noexcept { return !link_ || link_->has_ended(); }

    void hang_up() {
        link_->close();
        look_up_.reset();
        asio::error_code already_gone;
        socket_.close(already_gone);
    }

private:
    /// Runs `step`, then starts whatever comes next.
    template <class Step>
    void advance(Step step) {
        if (has_ended()) {
            return;
        }
        try {
            step();
            read();
            write();
        } catch (const std::bad_alloc&) {
            link_->end({ErrorCode::limit_exceeded, "this replica is out of memory"});
        }
        if (link_->has_ended()) {
            hang_up();
            dialler_.dial_later(link_->has_followed());
        }
        dialler_.after_turn_();
    }

    /// A handler that takes `step` unless the operation has failed.
    template <class Step>
    struct Then {
        std::shared_ptr<Call> call;
        Step step;

        template <class... Results>
        void operator()(asio::error_code error, const Results&... results) const {
            call->advance([&] { error ? call->fail(error) : step(results...); });
        }
    };

    template <class Step>
    Then<Step> then(Step step) {
        return {shared_from_this(), std::move(step)};
    }

    void fail(asio::error_code error) {
        const long verdict = tls_ ? SSL_get_verify_result(tls_->native_handle()) : X509_V_OK;
        if (verdict != X509_V_OK) {
            link_->end(certificate_error(verdict, dialler_.leader_.address.host));
        } else if (tls_ && !is_open_) {
            link_->end(failure(ErrorCode::no_connection,
                               "the TLS handshake failed ({}); if the leader listens there without "
                               "TLS, leave out tls:",
                               error.message()));
        } else {
            link_->end(failure(ErrorCode::no_connection, "{}: {}",
                               is_open_ ? "the connection was lost" : "cannot connect",
                               error.message()));
        }
    }

    void resolved(const HostLookUp::Found& found) {
        const Leader& leader = dialler_.leader_;
        const bool must_be_local =
            leader.must_be_local || (dialler_.credentials_.is_member_with_tls && !leader.tls);
        std::vector<Socket::endpoint_type> endpoints;
        for (const auto& entry : found) {
            if (!must_be_local || entry.endpoint().address().is_loopback()) {
                endpoints.emplace_back(entry.endpoint());
            }
        }
        if (endpoints.empty()) {
            link_->end(
                failure(ErrorCode::invalid_argument,
                        "this address is beyond loopback and has no TLS, so nothing was sent; {}",
                        leader.must_be_local
                            ? "write tls:HOST:PORT, or unset ECSD_TLS_CA to talk in clear"
                            : "this member has TLS, so its leader must advertise tls:HOST:PORT"));
            return;
        }
        // Or one address that never answers would take up every attempt.
        const auto first = dialler_.attempts_++ % endpoints.size();
        std::ranges::rotate(endpoints, endpoints.begin() + static_cast<std::ptrdiff_t>(first));
        connect(endpoints);
    }

    void connect(const std::vector<Socket::endpoint_type>& endpoints) {
        asio::async_connect(socket_, endpoints,
                            then([this](const Socket::endpoint_type& /*peer*/) { connected(); }));
    }

    void connected() {
        const Leader& leader = dialler_.leader_;
        asio::error_code not_tcp;
        socket_.set_option(asio::ip::tcp::no_delay(true), not_tcp);
        if (!leader.tls) {
            is_open_ = true;
            return;
        }
        SSL* const state = SSL_new(leader.tls.get());
        if (state == nullptr) {
            throw std::bad_alloc();
        }
        tls_.emplace(socket_, state);
        if (const auto named = expect_tls_host(state, leader.address.host); !named) {
            link_->end(named.error());
            return;
        }
        tls_->async_handshake(asio::ssl::stream_base::client, then([this] { is_open_ = true; }));
    }

    void schedule() {
        if (!std::exchange(is_scheduled_, true)) {
            asio::post(dialler_.io_, [this, self = shared_from_this()] {
                is_scheduled_ = false;
                advance([this] { link_->take_turn(); });
            });
        }
    }

    void read() {
        if (!is_open_ || is_reading_ || !link_->wants_input()) {
            return;
        }
        const auto space = link_->input_space();
        const auto buffer = asio::buffer(space.data(), space.size());
        const auto received = then([this](std::size_t count) {
            is_reading_ = false;
            link_->received(count);
            link_->take_turn();
        });
        tls_ ? tls_->async_read_some(buffer, received) : socket_.async_read_some(buffer, received);
        is_reading_ = true;
    }

    void write() {
        if (!is_open_ || is_writing_ || link_->has_ended() || link_->output().empty()) {
            return;
        }
        const auto buffer = asio::buffer(link_->output().data(), link_->output().size());
        const auto sent = then([this](std::size_t count) {
            is_writing_ = false;
            link_->sent(count);
        });
        tls_ ? tls_->async_write_some(buffer, sent) : socket_.async_write_some(buffer, sent);
        is_writing_ = true;
    }

    LeaderDialler& dialler_;
    std::optional<HostLookUp> look_up_;
    Socket socket_;
    std::optional<asio::ssl::stream<Socket&>> tls_;
    /// It stays after it has ended, since what is pending may still use its buffers.
    std::optional<replication::Link> link_;
    bool is_open_ = false;
    bool is_reading_ = false;
    bool is_writing_ = false;
    bool is_scheduled_ = false;
};

LeaderDialler::LeaderDialler(asio::io_context& io, Service& service, replication::Replica& replica,
                             Credentials credentials, const std::function<void()>& after_turn)
    : io_(io),
      service_(service),
      replica_(replica),
      credentials_(std::move(credentials)),
      after_turn_(after_turn),
      timer_(io) {
    replica_.events.on_new_leader = [this] {
        if (call_) {
            call_->hang_up();
        }
        pause_ = least_pause / 2;
        dial();
    };
    dial();
}

LeaderDialler::~LeaderDialler() {
    replica_.events.on_new_leader = [] {};
    if (call_) {
        call_->hang_up();
    }
}

void LeaderDialler::upkeep() {
    if (call_) {
        call_->upkeep();
    }
}

Result<void> LeaderDialler::look_up_leader() {
    auto address = parse_dialled_address(replica_.leader());
    ECSD_TRY(address);
    if (to_string(*address) != to_string(leader_.address)) {
        auto leader = Leader::at(std::move(*address), credentials_.ca_file);
        ECSD_TRY(leader);
        leader_ = std::move(*leader);
    }
    return {};
}

void LeaderDialler::dial() {
    if (replica_.leader().empty() || replica_.has_stopped() || (call_ && !call_->has_ended())) {
        return;
    }
    try {
        call_ = std::make_shared<Call>(*this);
        call_->start();
    } catch (const std::bad_alloc&) {
        call_ = nullptr;
        dial_later(false);
    }
}

void LeaderDialler::dial_later(bool has_followed) {
    pause_ = has_followed ? least_pause
                          : std::min(2 * pause_,
                                     replica_.has_choice() ? longest_search_pause : longest_pause);
    timer_.expires_after(pause_);
    timer_.async_wait([this, alive = std::weak_ptr(alive_)](asio::error_code cancelled) {
        if (!cancelled && !alive.expired()) {
            dial();
        }
    });
}

}  // namespace ecsd::net
