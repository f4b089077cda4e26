// The least that a server over TCP can do: `ecsd_bench_wire ENTITIES [JOURNAL]` prints its port on
// loopback, and moves bytes between sockets and flat arrays. With a journal, it appends each write
// there and syncs before it answers. It is for the benchmark's own requests alone.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <exception>
#include <map>
#include <span>
#include <string>

#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "bench/harness/system_calls.hpp"
#include "bench/peers/wire/flat_world.hpp"

namespace bench::wire {
namespace {

constexpr std::size_t least_input_bytes = std::size_t{1} << 20U;
constexpr std::chrono::microseconds longest_spin{100};

template <class T>
void write_all(int descriptor, std::span<T> items, std::size_t most = most_bytes_per_call) {
    for (auto bytes = std::as_bytes(items); !bytes.empty();) {
        bytes = bytes.subspan(
            checked(::write(descriptor, bytes.data(), std::min(bytes.size(), most)), "write"));
    }
}

/// Bytes whose storage is kept, and never cleared.
struct Buffer {
    char* append(std::size_t count) {
        storage.resize(std::max(storage.size(), used + count));
        used += count;
        return storage.data() + used - count;
    }

    AlignedVector<char> storage;
    std::size_t used = 0;
};

class Server {
public:
    Server(std::uint32_t entities, const char* journal) : world_(entities) {
        if (journal != nullptr) {
            journal_ = checked(::open(journal, O_WRONLY | O_CREAT | O_EXCL, 0600), "open");
        }
        port_ = bind_to_free_port(listener_);
        checked(::listen(listener_, SOMAXCONN), "listen");
        follow(listener_);
    }

    std::uint16_t port() const { return port_; }

    void serve_ready_sockets() {
        std::array<epoll_event, 64> events;
        int count = 0;
        // It spins as long as ecsd may, or it would not be the limit.
        for (const auto end = std::chrono::steady_clock::now() + longest_spin;
             count == 0 && std::chrono::steady_clock::now() < end;) {
            count = ::epoll_wait(poller_, events.data(), events.size(), 0);
        }
        if (count == 0) {
            count = ::epoll_wait(poller_, events.data(), events.size(), -1);
        }
        for (int i = 0; i < count; ++i) {
            if (const int socket = events[i].data.fd; socket == listener_) {
                accept();
            } else {
                receive(socket);
            }
        }
    }

private:
    void follow(int socket) const {
        epoll_event event{.events = EPOLLIN, .data = {.fd = socket}};
        checked(::epoll_ctl(poller_, EPOLL_CTL_ADD, socket, &event), "epoll_ctl");
    }

    void accept() {
        const int socket = checked(::accept(listener_, nullptr, nullptr), "accept");
        set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
        inputs_[socket].storage.resize(least_input_bytes);
        follow(socket);
    }

    void receive(int socket) {
        Buffer& input = inputs_[socket];
        if (input.used == input.storage.size()) {
            input.storage.resize(2 * input.used);
        }
        // With a journal it takes all that has come, so that one sync covers more.
        const auto count = ::read(socket, input.storage.data() + input.used,
                                  std::min(input.storage.size() - input.used,
                                           journal_ < 0 ? most_bytes_per_call : SIZE_MAX));
        if (count <= 0) {
            ::close(socket);
            inputs_.erase(socket);
            return;
        }
        input.used += count;
        if (const auto taken = answer(socket, {input.storage.data(), input.used}); taken != 0) {
            input.used -= taken;
            std::memmove(input.storage.data(), input.storage.data() + taken, input.used);
        }
    }

    /// Runs the whole requests in `input`, with one sync and one write for all, and gives their
    /// size.
    std::size_t answer(int socket, std::span<const char> input) {
        std::size_t taken = 0;
        bool changed = false;
        output_.used = 0;
        for (Header header{}; input.size() - taken >= sizeof header;) {
            std::memcpy(&header, &input[taken], sizeof header);
            if (input.size() - taken < header.request_bytes()) {
                break;
            }
            run(socket, header, input.data() + taken + sizeof header);
            changed = changed || header.verb == Verb::set;
            taken += header.request_bytes();
        }
        if (changed && journal_ >= 0) {
            write_all(journal_, input.first(taken), taken);
            checked(::fdatasync(journal_), "fdatasync");
        }
        write_all(socket, std::span(output_.storage).first(output_.used));
        return taken;
    }

    void run(int socket, const Header& header, const char* request) {
        switch (header.verb) {
            case Verb::read_all:
                // Straight from the arrays, so it must not be pipelined behind another request.
                write_all(socket, std::span(world_.handles));
                write_all(socket, std::span(world_.positions));
                write_all(socket, std::span(world_.velocities));
                break;
            case Verb::get:
                world_.get(request, header.count, output_.append(header.count * sizeof(Body)));
                break;
            case Verb::set:
                world_.set(request, header.count);
                std::ranges::copy(acknowledgement, output_.append(sizeof acknowledgement));
                break;
        }
    }

    FlatWorld world_;
    int listener_ = checked(::socket(AF_INET, SOCK_STREAM, 0), "socket");
    int poller_ = checked(::epoll_create1(0), "epoll_create1");
    int journal_ = -1;
    std::uint16_t port_ = 0;
    std::map<int, Buffer> inputs_;
    Buffer output_;
};

}  // namespace
}  // namespace bench::wire

int main(int argc, char** argv) try {
    if (argc != 2 && argc != 3) {
        std::fputs("Usage: ecsd_bench_wire ENTITIES [JOURNAL]\n", stderr);
        return 2;
    }
    bench::wire::Server server(static_cast<std::uint32_t>(std::stoul(argv[1])), argv[2]);
    std::printf("%d\n", server.port());
    std::fflush(stdout);
    while (true) {
        server.serve_ready_sockets();
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "ecsd_bench_wire: %s\n", error.what());
    return 1;
}
