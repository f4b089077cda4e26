#include "inspector/shared_client.hpp"

#include "base/failure.hpp"
#include "inspector/messages.hpp"
#include "notation/remote_names.hpp"
#include "wire/features.hpp"

namespace ecsd::inspector {

Result<http::Response> SharedClient::run(Handler handler, const http::Request& request) {
    const std::scoped_lock lock(mutex_);
    const auto catalog = refresh();
    ECSD_TRY(catalog);
    ECSD_TRY(check_world(client_, request));
    // An edit by hand is rare, and history should say who made it.
    client_.journal_all(has_feature(client_, sampled_feature));
    return handler({client_, *catalog}, request);
}

Result<Catalog> SharedClient::refresh() {
    if (auto catalog = cli::fetch_catalog(client_); catalog || client_.is_open()) {
        return catalog;
    }
    auto client = connect(options_);
    ECSD_TRY(client);
    client_ = *std::move(client);
    return cli::fetch_catalog(client_);
}

}  // namespace ecsd::inspector
