#pragma once

#include <memory>
#include <string>

#include <ecsd/result.hpp>

#include "wire/address.hpp"

struct ssl_ctx_st;

namespace ecsd::net {

/// What a replica or a member brings to whichever server it follows.
struct Credentials {
    std::string token;
    std::string ca_file;
    /// The others reach this member with TLS, so it sends nothing in clear beyond loopback.
    bool is_member_with_tls = false;
};

/// How a replica reaches its leader.
struct Leader {
    /// It trusts whom a client would: `ca_file`, or else `ECSD_TLS_CA`, or else the system's
    /// authorities. An address with no TLS takes no `ca_file`.
    static Result<Leader> at(Address address, std::string ca_file);

    Address address;
    /// Null for an address with no TLS.
    std::shared_ptr<ssl_ctx_st> tls{};
    /// There is no TLS although `ECSD_TLS_CA` is set, so nothing may be sent beyond loopback.
    bool must_be_local = false;
};

}  // namespace ecsd::net
