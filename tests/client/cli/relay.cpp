#include "client/cli/relay.hpp"

#include <array>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include <arpa/inet.h>
#include <poll.h>
#include <protocol_generated.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace ecsd::test {
namespace {

void require(bool holds, const char* what) {
    if (!holds) {
        throw std::runtime_error(std::string("the relay could not ") + what);
    }
}

bool receive_all(int socket, void* bytes, std::size_t size) {
    return std::cmp_equal(::recv(socket, bytes, size, MSG_WAITALL), size);
}

bool sets_anything(const wire::Request& request) {
    const auto* commands = request.commands();
    for (flatbuffers::uoffset_t i = 0; commands != nullptr && i < commands->size(); ++i) {
        const auto action = commands->Get(i)->action_type();
        if (action == wire::Action::Set || action == wire::Action::SetAt) {
            return true;
        }
    }
    return false;
}

}  // namespace

Relay::Relay(const std::string& socket_path, const std::string& daemon_address)
    : listener_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_un local{.sun_family = AF_UNIX};
    socket_path.copy(local.sun_path, sizeof local.sun_path - 1);
    require(::bind(listener_, reinterpret_cast<sockaddr*>(&local), sizeof local) == 0 &&
                ::listen(listener_, 1) == 0,
            "listen");
    connect_to(daemon_address);
}

void Relay::connect_to(const std::string& daemon_address) {
    ::close(std::exchange(daemon_, ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)));
    const auto port = std::stoi(daemon_address.substr(daemon_address.rfind(':') + 1));
    sockaddr_in remote{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    require(::connect(daemon_, reinterpret_cast<sockaddr*>(&remote), sizeof remote) == 0,
            "connect");
}

Relay::~Relay() {
    for (const int socket : {listener_, daemon_, client_}) {
        ::close(socket);
    }
}

void Relay::pass_until_staging() {
    client_ = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    for (auto frame = pass_frame(); frame != Frame::staged; frame = pass_frame()) {
        require(frame != Frame::none, "see a staged request");
    }
}

void Relay::pass_until_commit() {
    pass_until_staging();
    for (auto frame = pass_frame(); frame != Frame::other; frame = pass_frame()) {
        require(frame != Frame::none, "see the last frame");
    }
}

void Relay::pass_the_rest() {
    while (pass_frame() != Frame::none) {
    }
}

void Relay::pass_with_pause_before_set(std::function<void()> meanwhile) {
    before_set_ = std::move(meanwhile);
    client_ = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    pass_the_rest();
}

void Relay::divert_to(const std::string& daemon_address) {
    ::close(client_);
    client_ = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    connect_to(daemon_address);
    pass_the_rest();
}

Relay::Frame Relay::pass_frame() {
    std::array<pollfd, 2> sockets{{{client_, POLLIN, 0}, {daemon_, POLLIN, 0}}};
    while (::poll(sockets.data(), sockets.size(), -1) > 0 && sockets[0].revents == 0) {
        std::array<char, 4096> bytes{};
        const auto count = ::recv(daemon_, bytes.data(), bytes.size(), 0);
        if (count <= 0) {
            return Frame::none;
        }
        ::send(client_, bytes.data(), count, MSG_NOSIGNAL);
    }

    std::uint32_t size = 0;
    if (!receive_all(client_, &size, sizeof size)) {
        return Frame::none;
    }
    std::vector<std::uint8_t> frame(sizeof size + size);
    flatbuffers::WriteScalar(frame.data(), size);
    if (!receive_all(client_, frame.data() + sizeof size, size)) {
        return Frame::none;
    }
    const auto* request = wire::GetSizePrefixedMessage(frame.data())->body_as_Request();
    if (before_set_ && request != nullptr && sets_anything(*request)) {
        std::exchange(before_set_, {})();
    }
    ::send(daemon_, frame.data(), frame.size(), MSG_NOSIGNAL);
    return request != nullptr && request->more() ? Frame::staged : Frame::other;
}

}  // namespace ecsd::test
