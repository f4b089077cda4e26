#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "cluster/etcd/etcd.hpp"

// The JSON of etcd's gateway. It has bytes in base64 and 64-bit numbers as strings, and leaves out
// whatever is zero.

namespace ecsd::cluster::gateway {

struct Message {
    /// After the URL.
    std::string_view path;
    std::string body;
};

Message transaction(const Etcd::Transaction& transaction);
Message grant(std::chrono::seconds lifetime);
Message renewal(Etcd::Lease lease);
Message revocation(Etcd::Lease lease);
Message login(const std::string& user, const std::string& password);

// The error is `Etcd::lease_is_gone`, or `access_denied` if etcd wants another login. Any other
// trouble is `no_connection`, since another URL may do better.

Result<Etcd::Entries> read_transaction(std::string_view reply);
Result<Etcd::Lease> read_grant(std::string_view reply);
Result<void> read_renewal(std::string_view reply);
Result<void> read_revocation(std::string_view reply);
/// The token, which is empty if etcd has no users.
Result<std::string> read_login(std::string_view reply);

}  // namespace ecsd::cluster::gateway
