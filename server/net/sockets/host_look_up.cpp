#include "net/sockets/host_look_up.hpp"

#include <exception>
#include <mutex>
#include <new>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include <asio/post.hpp>

namespace ecsd::net {

struct HostLookUp::Shared {
    std::mutex mutex;
    /// Null once nobody waits.
    asio::io_context* io = nullptr;
    /// Only the thread of `io` touches it.
    Done done;
};

HostLookUp::HostLookUp(asio::io_context& io, const Address& address, Done done)
    : shared_(std::make_shared<Shared>()) {
    const auto find = [shared = shared_, host = address.host, port = std::to_string(address.port)] {
        asio::io_context own;
        asio::error_code error;
        const auto found = asio::ip::tcp::resolver(own).resolve(
            host, port, asio::ip::tcp::resolver::numeric_service, error);
        const std::scoped_lock lock(shared->mutex);
        if (shared->io != nullptr) {
            asio::post(*shared->io, [shared, error, found] {
                if (const auto waiting = std::exchange(shared->done, nullptr)) {
                    waiting(error, found);
                }
            });
        }
    };
    shared_->io = &io;
    try {
        std::thread([find] {
            try {
                find();
            } catch (const std::exception&) {
                return;  // It passes for a look-up that is never answered.
            }
        }).detach();
    } catch (const std::system_error&) {
        throw std::bad_alloc();
    }
    shared_->done = std::move(done);
}

HostLookUp::~HostLookUp() {
    shared_->done = nullptr;
    const std::scoped_lock lock(shared_->mutex);
    shared_->io = nullptr;
}

}  // namespace ecsd::net
