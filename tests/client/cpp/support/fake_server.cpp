#include "client/cpp/support/fake_server.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "types/description_codec.hpp"

namespace ecsd::test {

Peer::~Peer() {
    ::close(descriptor_);
}

Frame Peer::welcome(const std::string& feature) {
    Frame hello = read();
    send_message([&](Builder& builder) {
        const wire::Id world{1, 2};
        const wire::Position position{3, 0};
        const auto limits = wire::CreateLimits(builder, 16 * mebibyte);
        const std::vector features{builder.CreateString(feature)};
        return wire::CreateWelcomeDirect(builder, protocol_version, nullptr, &world, &position,
                                         &features, limits);
    });
    return hello;
}

void Peer::read_exactly(std::span<std::byte> bytes) const {
    if (::recv(descriptor_, bytes.data(), bytes.size(), MSG_WAITALL) != std::ssize(bytes)) {
        throw std::runtime_error("the client has gone");
    }
}

Frame Peer::read() {
    std::array<std::byte, size_prefix_bytes> prefix{};
    read_exactly(prefix);
    Frame frame(prefix.size() + load<std::uint32_t>(prefix.data()),
                std::pmr::new_delete_resource());
    std::ranges::copy(prefix, frame.bytes().begin());
    read_exactly(frame.bytes().subspan(prefix.size()));
    frame.verify().value();
    return frame;
}

void Peer::await_hang_up() const {
    std::array<std::byte, 4 * kibibyte> discarded{};
    while (::recv(descriptor_, discarded.data(), discarded.size(), 0) > 0) {
    }
}

void Peer::send(std::span<const std::byte> bytes) const {
    if (::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes)) {
        throw std::runtime_error("the client has gone");
    }
}

void Peer::reply(std::uint64_t number, const std::function<ResultTables(Builder&)>& results,
                 bool more) {
    send_message([&](Builder& builder) {
        const auto tables = results(builder);
        return wire::CreateReplyDirect(builder, number, 0, &tables, more);
    });
}

void Peer::refuse(std::uint64_t number, int command, const std::string& message) {
    send_message([&](Builder& builder) {
        const auto error = wire::CreateErrorDirect(builder, wire::ErrorCode::InvalidArgument,
                                                   message.c_str(), command);
        return wire::CreateReply(builder, number, 0, 0, false, error);
    });
}

bool Peer::stays_silent() const {
    char byte = 0;
    return ::recv(descriptor_, &byte, 1, MSG_PEEK) == 0;
}

void Peer::describe(Component component) {
    component.revision = std::max(component.revision, 1U);
    reply(read_number(), [&](Builder& builder) -> ResultTables {
        const std::vector tables{encode_description(builder, component)};
        return {wire::CreateResultPart(builder, 0, 1, wire::Output::Descriptions,
                                       wire::CreateDescriptionsDirect(builder, &tables).Union())};
    });
}

FakeServer::FakeServer(std::function<void(Peer&)> script, const std::string& host, int connections)
    : listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {::inet_addr(host.c_str())}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_, generic, size) != 0 || ::listen(listener_, 1) != 0 ||
        ::getsockname(listener_, generic, &size) != 0) {
        throw std::runtime_error("cannot listen on " + host);
    }
    address_ = host + ":" + std::to_string(ntohs(address.sin_port));
    played_ = std::async(std::launch::async, [this, connections, script = std::move(script)] {
        for (int count = 0; count < connections; ++count) {
            Peer peer(::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC));
            script(peer);
        }
    });
}

FakeServer::~FakeServer() {
    // Wakes a script that no client has come to.
    ::shutdown(listener_, SHUT_RDWR);
    join();
    ::close(listener_);
}

Client FakeServer::connect(Options options) const {
    options.address = address_;
    options.reconnect_timeout = {};
    return ecsd::connect(options).value();
}

std::function<ResultTables(Builder&)> counts(std::vector<std::uint64_t> values) {
    return [values = std::move(values)](Builder& builder) {
        ResultTables results;
        for (const auto count : values) {
            results.push_back(
                wire::CreateResultPart(builder, static_cast<std::uint32_t>(results.size()), count));
        }
        return results;
    };
}

}  // namespace ecsd::test
