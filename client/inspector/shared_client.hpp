#pragma once

#include <mutex>
#include <utility>

#include <ecsd/client.hpp>

#include "inspector/handlers.hpp"

namespace ecsd::inspector {

/// The one connection that all pages' requests about the present take turns on, so that the server
/// never has more than one of them to do.
class SharedClient {
public:
    SharedClient(Options options, Client client)
        : options_(std::move(options)), client_(std::move(client)) {}

    Result<http::Response> run(Handler handler, const http::Request& request);

private:
    /// Connects anew if need be, which is safe because nothing has been asked yet.
    Result<Catalog> refresh();

    std::mutex mutex_;
    Options options_;
    Client client_;
};

}  // namespace ecsd::inspector
