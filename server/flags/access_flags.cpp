#include "flags/access_flags.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "access/rights.hpp"
#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "flags/etcd_flags.hpp"
#include "listening/bindings.hpp"
#include "listening/resolve.hpp"
#include "net/websocket/origin.hpp"
#include "wire/token.hpp"

namespace ecsd {
namespace {

constexpr const char* access_group = "Access";
constexpr const char* token_variable = "ECSD_TOKEN";
constexpr const char* read_token_variable = "ECSD_READ_TOKEN";
constexpr const char* follow_token_variable = "ECSD_FOLLOW_TOKEN";

void add_origins(CLI::App& app, net::Origins& origins) {
    const auto parse = [&origins](const std::vector<std::string>& urls) {
        for (const auto& url : urls) {
            origins.insert(value_for("--allow-origin", net::parse_origin(url)));
        }
    };
    app.add_option_function<std::vector<std::string>>(
           "--allow-origin", parse,
           "Let web pages from this site, such as http://localhost:8080, use ws: and wss: "
           "addresses; may be repeated")
        ->type_name("URL")
        ->allow_extra_args(false)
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

Result<void> settle_tokens(const AccessFlags& flags, net::Tokens& tokens) {
    if (!flags.main_token.empty()) {
        ECSD_TRY(tokens.add(flags.main_token, access::all_rights(std::string(access::main_token))));
    }
    if (!flags.read_only_token.empty()) {
        if (flags.main_token.empty() && flags.access_file.empty()) {
            return failure(ErrorCode::invalid_argument,
                           "a read-only token needs a main one (--token-file or ECSD_TOKEN) or "
                           "--access, or no client could write");
        }
        if (!tokens.add(flags.read_only_token, access::read_only_rights())) {
            return failure(ErrorCode::invalid_argument,
                           "the read-only token is the same as the main one; make another");
        }
    }
    if (flags.access_file.empty()) {
        return {};
    }
    const auto read = tokens.read(flags.access_file);
    return read ? read : at_place("--access (ECSD_ACCESS)", read.error());
}

Result<void> settle_tls(Options& options) {
    const auto& flags = options.access;
    if (std::ranges::none_of(options.addresses, &Address::tls)) {
        if (flags.tls_chain_file.empty() && flags.tls_key_file.empty()) {
            return {};
        }
        return failure(ErrorCode::invalid_argument,
                       "--tls-cert and --tls-key (ECSD_TLS_CERT, ECSD_TLS_KEY) would do nothing, "
                       "since no address is tls:HOST:PORT or wss:HOST:PORT");
    }
    if (flags.tls_chain_file.empty() || flags.tls_key_file.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "a tls: or wss: address needs both --tls-cert and --tls-key");
    }
    auto identity = net::TlsIdentity::load(flags.tls_chain_file, flags.tls_key_file);
    ECSD_TRY(identity);
    options.tls = std::move(*identity);
    return {};
}

}  // namespace

std::string check_file(const std::string& path) {
    return path.empty() ? "name a file" : "";
}

CLI::Option* add_token_file(CLI::App& app, const std::string& flag, std::string& token,
                            const std::string& help) {
    const auto read = [flag, &token](const std::string& file) {
        token = value_for(flag, find_token(file, {}));
    };
    return app.add_option_function<std::string>(flag, read, help)
        ->check(check_file)
        ->type_name("FILE")
        ->group(access_group);
}

void add_access(CLI::App& app, Options& options) {
    add_text(app, "--access", "FILE", options.access.access_file,
             "Admit the tokens that `ecsctl token add` has put here; SIGHUP reads it again")
        ->check(check_file)
        ->group(access_group);
    add_token_file(app, "--token-file", options.access.main_token,
                   "Admit the token in this file, whose clients may do everything");
    add_token_file(app, "--read-token-file", options.access.read_only_token,
                   "A second token, whose clients may only query, watch and read the log");
    app.add_flag("--insecure", options.access.insecure,
                 "With no token, admit other users too, and listen beyond loopback")
        ->group(access_group);
    add_text(app, "--tls-cert", "FILE", options.access.tls_chain_file,
             "The certificate chain for tls: and wss: addresses, in PEM; SIGHUP reads it again")
        ->check(check_file)
        ->group(access_group);
    add_text(app, "--tls-key", "FILE", options.access.tls_key_file, "Its private key, in PEM")
        ->check(check_file)
        ->group(access_group);
    add_origins(app, options.origins);
}

Result<void> read_token_variables(AccessFlags& flags) {
    ECSD_TRY(take_token_from(flags.main_token, token_variable));
    ECSD_TRY(take_token_from(flags.follow_token, follow_token_variable));
    return take_token_from(flags.read_only_token, read_token_variable);
}

// /proc/PID/environ shows the memory that the program started with, which unsetenv leaves as it is.
void erase_token_variables() {
    for (const char* variable :
         {token_variable, read_token_variable, follow_token_variable, etcd_password_variable}) {
        if (char* value = std::getenv(variable)) {  // NOLINT(concurrency-mt-unsafe)
            explicit_bzero(value, std::strlen(value));
        }
    }
}

Result<void> settle_access(Options& options) {
    ECSD_TRY(settle_tokens(options.access, options.tokens));
    if (!options.origins.empty() && std::ranges::none_of(options.addresses, &Address::websocket)) {
        return failure(ErrorCode::invalid_argument,
                       "--allow-origin (ECSD_ALLOW_ORIGIN) would do nothing, since no address is "
                       "ws:HOST:PORT or wss:HOST:PORT");
    }
    auto plan = listening::plan_bindings(options.addresses);
    ECSD_TRY(plan);
    for (const auto& binding : *plan | std::views::join) {
        if (listening::is_beyond_loopback(binding.address) && !options.tokens.are_required() &&
            !options.access.insecure) {
            return failure(ErrorCode::invalid_argument,
                           "{} is beyond loopback, so it needs a token (--access, or --token-file "
                           "or ECSD_TOKEN; "
                           "`openssl rand -hex 16` makes one), or --insecure to admit anyone",
                           to_string(binding.address));
        }
    }
    options.bindings = std::move(*plan);
    return settle_tls(options);
}

}  // namespace ecsd
