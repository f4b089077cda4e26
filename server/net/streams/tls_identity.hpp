#pragma once

#include <memory>
#include <string>

#include <ecsd/result.hpp>

struct ssl_ctx_st;

namespace ecsd::net {

/// The server's certificate and key, and how it speaks TLS. Copies share what was read.
class TlsIdentity {
public:
    /// Both are PEM files. The chain starts with the server's own certificate.
    static Result<TlsIdentity> load(const std::string& chain_file, const std::string& key_file);

    /// What the same files hold now.
    Result<TlsIdentity> reload() const { return load(chain_file_, key_file_); }

    const std::string& chain_file() const noexcept { return chain_file_; }
    bool has_expired() const;

    /// A connection takes a reference of its own, so it may outlive this.
    ssl_ctx_st* context() const noexcept { return context_.get(); }

private:
    std::string chain_file_;
    std::string key_file_;
    std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace ecsd::net
