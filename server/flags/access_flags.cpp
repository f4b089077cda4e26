#include "flags/access_flags.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ranges>
#include <string>
#include <utility>

#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "listening/bindings.hpp"
#include "listening/resolve.hpp"
#include "wire/token.hpp"

namespace ecsd {
namespace {

constexpr const char* access_group = "Access";
constexpr const char* token_variable = "ECSD_TOKEN";
constexpr const char* read_token_variable = "ECSD_READ_TOKEN";

std::string check_file(const std::string& path) {
    return path.empty() ? "name a file" : "";
}

void add_token_file(CLI::App& app, const std::string& flag, std::string& token,
                    const std::string& help) {
    const auto read = [flag, &token](const std::string& file) {
        auto found = find_token(file, {});
        if (!found) {
            throw CLI::ValidationError(flag, found.error().message);
        }
        token = std::move(*found);
    };
    app.add_option_function<std::string>(flag, read, help)
        ->check(check_file)
        ->type_name("FILE")
        ->group(access_group);
}

Result<void> take_token_from(std::string& token, const char* variable) {
    if (token.empty() && !environment_value(variable).empty()) {
        auto found = find_token({}, variable);
        ECSD_TRY(found);
        token = std::move(*found);
    }
    return {};
}

Result<void> check_tokens(const net::Tokens& tokens) {
    if (!tokens.read_only.empty() && tokens.full.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "a read-only token needs a main one (--token-file or ECSD_TOKEN), or any "
                       "client could write");
    }
    if (!tokens.read_only.empty() && tokens.read_only == tokens.full) {
        return failure(ErrorCode::invalid_argument,
                       "the read-only token is the same as the main one; make another");
    }
    return {};
}

Result<void> settle_tls(Options& options) {
    const auto& flags = options.access;
    if (std::ranges::none_of(options.addresses, &Address::tls)) {
        if (flags.tls_chain_file.empty() && flags.tls_key_file.empty()) {
            return {};
        }
        return failure(ErrorCode::invalid_argument,
                       "--tls-cert and --tls-key (ECSD_TLS_CERT, ECSD_TLS_KEY) would do nothing, "
                       "since no address is tls:HOST:PORT");
    }
    if (flags.tls_chain_file.empty() || flags.tls_key_file.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "a tls: address needs both --tls-cert and --tls-key");
    }
    auto identity = net::TlsIdentity::load(flags.tls_chain_file, flags.tls_key_file);
    ECSD_TRY(identity);
    options.tls = std::move(*identity);
    return {};
}

}  // namespace

void add_access(CLI::App& app, Options& options) {
    add_token_file(app, "--token-file", options.tokens.full,
                   "Admit only clients that have the token in this file");
    add_token_file(app, "--read-token-file", options.tokens.read_only,
                   "A second token, whose clients may only query, watch and read the log");
    app.add_flag("--insecure", options.access.insecure,
                 "With no token, admit other users too, and listen beyond loopback")
        ->group(access_group);
    add_text(app, "--tls-cert", "FILE", options.access.tls_chain_file,
             "The certificate chain for tls: addresses, in PEM; SIGHUP reads it again")
        ->check(check_file)
        ->group(access_group);
    add_text(app, "--tls-key", "FILE", options.access.tls_key_file, "Its private key, in PEM")
        ->check(check_file)
        ->group(access_group);
}

Result<void> read_token_variables(net::Tokens& tokens) {
    ECSD_TRY(take_token_from(tokens.full, token_variable));
    return take_token_from(tokens.read_only, read_token_variable);
}

// /proc/PID/environ shows the memory that the program started with, which unsetenv leaves as it is.
void erase_token_variables() {
    for (const char* variable : {token_variable, read_token_variable}) {
        if (char* value = std::getenv(variable)) {  // NOLINT(concurrency-mt-unsafe)
            explicit_bzero(value, std::strlen(value));
        }
    }
}

Result<void> settle_access(Options& options) {
    ECSD_TRY(check_tokens(options.tokens));
    auto plan = listening::plan_bindings(options.addresses);
    ECSD_TRY(plan);
    for (const auto& binding : *plan | std::views::join) {
        if (listening::is_beyond_loopback(binding.address) && options.tokens.full.empty() &&
            !options.access.insecure) {
            return failure(
                ErrorCode::invalid_argument,
                "{} is beyond loopback, so it needs a token (--token-file or ECSD_TOKEN; "
                "`openssl rand -hex 16` makes one), or --insecure to admit anyone",
                to_string(binding.address));
        }
    }
    options.bindings = std::move(*plan);
    return settle_tls(options);
}

}  // namespace ecsd
