#include "flags/replica_flags.hpp"

#include <cstdint>
#include <string>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "flags/access_flags.hpp"
#include "flags/flag_types.hpp"
#include "flags/limit_flags.hpp"
#include "net/sockets/leader.hpp"
#include "wire/address.hpp"

namespace ecsd {
namespace {

constexpr const char* replica_group = "Replicas";
constexpr std::int64_t most_replicas = 1024;

}  // namespace

void add_replication(CLI::App& app, Options& options) {
    const auto parse = [&leaders = options.leaders](const std::string& list) {
        const auto texts = split(list, ",");
        for (const auto text : texts.empty() ? decltype(texts){list} : texts) {
            leaders.push_back(value_for("--follow", parse_dialled_address(trimmed(text))));
        }
    };
    app.add_option_function<std::string>(
           "--follow", parse,
           "Keep a copy of the world of the ecsd at this address, and serve it for reading; for a "
           "cluster, list its members with commas")
        ->type_name("ADDRESS")
        ->group(replica_group)
        ->excludes("--memory")
        ->excludes("--sync");
    add_token_file(
        app, "--follow-token-file", options.access.follow_token,
        "The token that a replica or a member follows its leader with; it must allow a backup")
        ->group(replica_group);
    add_text(app, "--follow-tls-ca", "FILE", options.credentials.ca_file,
             "The certificates to trust for a tls: leader, in PEM (default: ECSD_TLS_CA, else the "
             "system's)")
        ->check(check_file)
        ->group(replica_group);
    add_count(app, "--max-replicas", options.replication.replicas, 0, most_replicas,
              "Replicas that follow this server at one time");
    add_time(app, "--max-lag-wait", options.client_limits.lag_wait,
             "How long a replica holds a request for a position that it has yet to reach");
}

Result<void> settle_leader(Options& options) {
    auto& token = options.credentials.token;
    const auto& ca_file = options.credentials.ca_file;
    token = options.access.follow_token;
    const bool is_member = !options.etcd.urls.empty();
    if (options.leaders.empty() && !is_member && (!token.empty() || !ca_file.empty())) {
        return failure(ErrorCode::invalid_argument,
                       "{} would do nothing, since there is no --follow or --etcd",
                       token.empty()
                           ? "--follow-tls-ca (ECSD_FOLLOW_TLS_CA)"
                           : "--follow-token-file (ECSD_FOLLOW_TOKEN_FILE) or ECSD_FOLLOW_TOKEN");
    }
    if (is_member && token.empty()) {
        token = options.access.main_token;
    }
    if (is_member && token.empty() && !options.access.access_file.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "the members need a token to bring to each other; give --follow-token-file "
                       "one from the access file that allows a backup");
    }
    if (is_member && !ca_file.empty()) {
        ECSD_TRY(net::Leader::at({.tls = true}, ca_file));
    }
    for (const Address& address : options.leaders) {
        ECSD_TRY(net::Leader::at(address, ca_file));
    }
    return {};
}

}  // namespace ecsd
