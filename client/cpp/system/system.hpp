#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
// It needs the two above.
#include <afunix.h>
#else
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#endif

#include <openssl/types.h>

#include <ecsd/result.hpp>

// The calls that differ between systems. The rest of Berkeley sockets is the same on all of them.

namespace ecsd::detail::os {

using Descriptor = decltype(::socket(0, 0, 0));
inline constexpr auto no_socket = static_cast<Descriptor>(-1);

/// The system's number for why a call on a socket failed.
class Fault {
public:
    explicit Fault(int number) : number_(number) {}
    /// That of this thread's last call.
    static Fault last();
    static Fault timeout();

    bool operator==(const Fault&) const = default;

    /// Nothing is wrong, and the call may be made again.
    bool means_try_again() const;
    bool means_still_connecting() const;

    /// In UTF-8, to end a sentence with.
    std::string text() const;

private:
    int number_;
};

/// `getaddrinfo`. The caller frees the list.
Result<addrinfo*> look_up(const std::string& host, const std::string& port, const addrinfo& wanted);

/// A stream socket that connects without waiting, or `no_socket`. Child processes do not inherit
/// it, since one that kept it open would keep a staged request alive.
Descriptor open_socket(int family);
/// For a socket that has just connected.
void prepare_for_traffic(Descriptor socket);
void close_socket(Descriptor socket);

/// Has TCP probe a peer that has been silent for `pause`, and give up `probes` pauses later.
void keep_alive(Descriptor socket, std::chrono::seconds pause, int probes);

/// Waiting briefly, for some milliseconds, saves most round trips a system call. A system on which
/// that would make `send` wait too never waits.
enum class Waiting : std::uint8_t { never, briefly };
enum class Until : std::uint8_t { readable, readable_or_writable };

inline constexpr std::size_t max_pieces_per_send = 64;

// These return as `recv`, `send` and `poll` do, with -1 for a fault.

std::ptrdiff_t receive(Descriptor socket, std::span<std::byte> space, Waiting waiting);
/// It never waits, and raises no signal.
std::ptrdiff_t send(Descriptor socket, std::span<const std::span<const std::byte>> pieces);
/// A connection that has broken, or could not be made, counts as ready.
int wait(Descriptor socket, Until until, int timeout_ms);

/// Adds the certificate authorities that the system trusts, if there are any.
void trust_system_authorities(SSL_CTX* context);

inline bool set_option(Descriptor socket, int level, int option, const auto& value) {
    return ::setsockopt(socket, level, option, reinterpret_cast<const char*>(&value),
                        sizeof value) == 0;
}

}  // namespace ecsd::detail::os
