#include "inspector/shared_client.hpp"

#include "base/failure.hpp"
#include "notation/remote_names.hpp"

namespace ecsd::inspector {

Result<http::Response> SharedClient::run(Handler handler, const http::Request& request) {
    const std::scoped_lock lock(mutex_);
    const auto catalog = refresh();
    ECSD_TRY(catalog);
    if (const auto world = request["world"];
        !world.empty() && world != to_string(client_.server().world)) {
        return failure(ErrorCode::wrong_world, "the server has another world now");
    }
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
