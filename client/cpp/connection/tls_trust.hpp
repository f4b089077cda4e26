#pragma once

#include <memory>

#include <openssl/types.h>

#include <ecsd/options.hpp>
#include <ecsd/result.hpp>

#include "wire/address.hpp"

namespace ecsd::detail {

/// Which servers a client believes. It is read once, and serves every reconnection.
class TlsTrust {
public:
    /// Refuses options for TLS at an address that has none, where it gives no context.
    static Result<TlsTrust> of(const Address& address, const Options& options);

    SSL_CTX* context() const { return context_.get(); }

    /// The address has no TLS although `ECSD_TLS_CA` is set, so its `tls:` may have been forgotten.
    bool is_expected() const { return is_expected_; }

private:
    bool is_expected_ = false;
    std::shared_ptr<SSL_CTX> context_;
};

}  // namespace ecsd::detail
