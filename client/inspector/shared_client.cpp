#include "inspector/shared_client.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "http/visitor.hpp"
#include "inspector/messages.hpp"
#include "notation/remote_names.hpp"
#include "wire/features.hpp"

namespace ecsd::inspector {

http::Response SharedClients::run(Handler handler, const http::Request& request) {
    const auto shared = shared_for(request.token);
    const std::scoped_lock lock(shared->mutex);
    const auto catalog = refresh(*shared);
    if (!catalog) {
        return failure_to_connect(catalog.error());
    }
    Client& client = *shared->client;
    if (const auto same = check_world(client, request); !same) {
        return response_of(same.error());
    }
    // An edit by hand is rare, and history should say who made it.
    client.journal_all(has_feature(client, sampled_feature));
    return response_of(handler({client, *catalog}, request));
}

void SharedClients::renew(const std::string& token) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(shared_, [&](const auto& shared) { return shared->token == token; });
}

std::shared_ptr<SharedClients::Shared> SharedClients::shared_for(const std::string& token) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(shared_, token, &Shared::token);
        found != shared_.end()) {
        shared_.splice(shared_.begin(), shared_, found);
    } else {
        shared_.push_front(std::make_shared<Shared>(token));
        shared_.resize(std::min(shared_.size(), max_connections));
    }
    return shared_.front();
}

Result<Catalog> SharedClients::refresh(Shared& shared) const {
    if (shared.client) {
        if (auto catalog = cli::fetch_catalog(*shared.client);
            catalog || shared.client->is_open()) {
            return catalog;
        }
    }
    auto client = http::connect_as_visitor(options_, shared.token);
    ECSD_TRY(client);
    return cli::fetch_catalog(shared.client.emplace(*std::move(client)));
}

}  // namespace ecsd::inspector
