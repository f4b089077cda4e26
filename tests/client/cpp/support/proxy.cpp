#include "client/cpp/support/proxy.hpp"

#include <array>
#include <chrono>
#include <span>
#include <stdexcept>
#include <utility>

#include <netinet/in.h>
#include <poll.h>
#include <protocol_generated.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace ecsd::test {
namespace {

using At = Cut::At;

/// Empty at the end of the stream.
std::vector<std::uint8_t> read_frame(int socket) {
    std::uint32_t size = 0;
    if (std::cmp_not_equal(::recv(socket, &size, sizeof size, MSG_WAITALL), sizeof size)) {
        return {};
    }
    std::vector<std::uint8_t> frame(sizeof size + size);
    flatbuffers::WriteScalar(frame.data(), size);
    for (auto rest = std::span(frame).subspan(sizeof size); !rest.empty();) {
        const auto count = ::recv(socket, rest.data(), rest.size(), MSG_WAITALL);
        if (count <= 0) {
            return {};
        }
        rest = rest.subspan(static_cast<std::size_t>(count));
    }
    return frame;
}

void send_all(int socket, std::span<const std::uint8_t> bytes) {
    while (!bytes.empty()) {
        const auto count = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        bytes = bytes.subspan(count > 0 ? static_cast<std::size_t>(count) : bytes.size());
    }
}

const wire::Message& message_in(const std::vector<std::uint8_t>& frame) {
    return *wire::GetSizePrefixedMessage(frame.data());
}

}  // namespace

Proxy::Proxy(std::string socket_path)
    : socket_path_(std::move(socket_path)),
      listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_, generic, size) != 0 || ::listen(listener_, 4) != 0 ||
        ::getsockname(listener_, generic, &size) != 0) {
        throw std::runtime_error("cannot listen on loopback");
    }
    address_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    thread_ = std::thread([this] {
        sockaddr_un daemon{.sun_family = AF_UNIX};
        socket_path_.copy(daemon.sun_path, sizeof daemon.sun_path - 1);
        for (int client = 0;
             (client = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
            int server = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
            if (::connect(server, reinterpret_cast<sockaddr*>(&daemon), sizeof daemon) == 0) {
                serve(client, server);
            }
            ::close(client);
            ::close(server);
        }
    });
}

Proxy::~Proxy() {
    ::shutdown(listener_, SHUT_RDWR);
    thread_.join();
    ::close(listener_);
    ::close(late_server_);
}

void Proxy::plan(const std::vector<Cut>& cuts) {
    const std::scoped_lock lock(mutex_);
    cuts_.assign(cuts.begin(), cuts.end());
}

void Proxy::await_cuts(std::size_t left) {
    std::unique_lock lock(mutex_);
    if (!cut_made_.wait_for(lock, std::chrono::minutes(1), [&] { return cuts_.size() <= left; })) {
        throw std::runtime_error("the proxy never came to its cut");
    }
}

ErrorCode Proxy::deliver_late() {
    const std::scoped_lock lock(mutex_);
    send_all(late_server_, late_frame_);
    const auto answer = read_frame(late_server_);
    const auto* error = answer.empty() ? nullptr : message_in(answer).body_as_Error();
    return error != nullptr ? static_cast<ErrorCode>(error->code()) : ErrorCode::unknown;
}

std::vector<Sequence> Proxy::resumed_at() {
    const std::scoped_lock lock(mutex_);
    return resumed_at_;
}

void Proxy::serve(int client, int& server) {
    std::array<pollfd, 2> sockets{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
    for (bool open = true; open && ::poll(sockets.data(), sockets.size(), -1) > 0;) {
        const bool from_server = sockets[1].revents != 0;
        const auto frame = read_frame(from_server ? server : client);
        const std::scoped_lock lock(mutex_);
        open = !frame.empty() &&
               (from_server ? pass_reply(frame, client) : pass_request(frame, server));
    }
}

bool Proxy::pass_request(const Bytes& frame, int& server) {
    if (const auto* hello = message_in(frame).body_as_Hello();
        hello != nullptr && hello->position() != nullptr) {
        resumed_at_.push_back(Sequence{hello->position()->sequence()});
    }
    if (const auto* request = message_in(frame).body_as_Request();
        request != nullptr && !cuts_.empty()) {
        const At at = cuts_.front().at;
        if (at == At::mid_request) {
            send_all(server, std::span(frame).first(frame.size() / 2));
            return finish_cut();
        }
        if (at == At::delayed_request && !request->more()) {
            late_frame_ = frame;
            late_server_ = std::exchange(server, -1);
            return finish_cut();
        }
        if (at == At::before_request && !request->more()) {
            return finish_cut();
        }
    }
    send_all(server, frame);
    return true;
}

bool Proxy::pass_reply(const Bytes& frame, int client) {
    if (const auto* reply = message_in(frame).body_as_Reply(); reply != nullptr && !cuts_.empty()) {
        Cut& cut = cuts_.front();
        if (cut.at == At::before_reply) {
            return reply->more() || --cut.replies != 0 || finish_cut();
        }
        if (cut.at == At::mid_reply && !reply->more()) {
            send_all(client, std::span(frame).first(frame.size() / 2));
            return finish_cut();
        }
    }
    if (const auto* update = message_in(frame).body_as_WatchUpdate();
        update != nullptr && !update->more() && !cuts_.empty() &&
        cuts_.front().at == At::mid_update) {
        send_all(client, std::span(frame).first(frame.size() / 2));
        return finish_cut();
    }
    send_all(client, frame);
    return true;
}

bool Proxy::finish_cut() {
    cuts_.pop_front();
    cut_made_.notify_all();
    return false;
}

}  // namespace ecsd::test
