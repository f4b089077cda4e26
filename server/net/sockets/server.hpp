#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "listening/bindings.hpp"
#include "net/service.hpp"
#include "net/sockets/leader.hpp"
#include "net/streams/tls_identity.hpp"
#include "net/websocket/origin.hpp"
#include "wire/address.hpp"

namespace ecsd::net {

/// Serves clients over sockets, on the thread that calls `run`.
class Server {
public:
    /// From here on, SIGINT and SIGTERM ask for a clean stop. SIGHUP reads the access file again,
    /// and the files of `tls`, which `tls:` and `wss:` addresses need.
    Server(Service& service, std::optional<TlsIdentity> tls, Origins origins = {});
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    /// Returns the addresses that were bound, of which there is at least one.
    Result<std::vector<Address>> listen(const listening::Bindings& bindings);

    /// For a service that has a replica or a member. A member also gets its ticks from now on.
    void follow(const Credentials& credentials);

    /// Has the serving thread call `work`. Any thread may call this.
    void post(std::function<void()> work);

    /// Returns after a signal, once clients have had the replies that they are owed, or the time
    /// for that has run out. A second signal does not wait.
    void run();

    /// Takes over a connected Unix socket, and serves it alone until it has closed.
    void serve_one(int socket);

private:
    class Loop;

    std::unique_ptr<Loop> loop_;
};

}  // namespace ecsd::net
