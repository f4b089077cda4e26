#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include <ecsd/client.hpp>

#include "inspector/handlers.hpp"

namespace ecsd::inspector {

/// For each token, one connection that its pages' requests about the present take turns on. So the
/// server never has more than one of them to do, and tokens share nothing.
class SharedClients {
public:
    /// Past this many, the one that has been idle longest is closed.
    static constexpr std::size_t max_connections = 16;

    explicit SharedClients(Options options) : options_(std::move(options)) {}

    http::Response run(Handler handler, const http::Request& request);

    /// A connection keeps the rights that it started with, and a token may since have gained more.
    void renew(const std::string& token);

private:
    struct Shared {
        explicit Shared(std::string its_token) : token(std::move(its_token)) {}

        const std::string token;
        std::mutex mutex;
        std::optional<Client> client;
    };

    std::shared_ptr<Shared> shared_for(const std::string& token);
    /// Connects anew if need be, which is safe because nothing has been asked yet.
    Result<Catalog> refresh(Shared& shared) const;

    const Options options_;
    std::mutex mutex_;
    /// The last that was used is first.
    std::list<std::shared_ptr<Shared>> shared_;
};

}  // namespace ecsd::inspector
