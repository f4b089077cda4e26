#include "cli/remote_world.hpp"

#include <chrono>
#include <utility>

#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/flags/flag_values.hpp"
#include "cli/terminal/output.hpp"
#include "json/value_reader.hpp"
#include "wire/address.hpp"
#include "wire/token.hpp"

namespace ecsd::cli {
namespace {

bool names_several(const Options& options) {
    const auto text = options.address.empty() ? environment_value("ECSD_SERVER") : options.address;
    return split_addresses(text).size() > 1;
}

}  // namespace

Result<void> read_token(Arguments& arguments) {
    const auto token = find_token(arguments.token_file, "ECSD_TOKEN");
    ECSD_TRY(token);
    arguments.token = *token;
    return {};
}

Options client_options(const Arguments& arguments) {
    Options options{.address = arguments.server,
                    .name = arguments.client_name.empty() ? "ecsctl" : arguments.client_name,
                    .token = arguments.token};
    options.at = arguments.at;
    options.position = arguments.wait_for;
    options.tls_ca = arguments.tls_ca;
    options.tls_insecure = arguments.tls_insecure;
    options.timeout = arguments.timeout.value_or(options.timeout);
    options.connect_timeout = arguments.timeout.value_or(options.connect_timeout);
    // Whoever follows one server's log wants to know when that stops.
    options.reconnect_timeout = arguments.follow && !names_several(options)
                                    ? std::chrono::milliseconds{}
                                    : options.connect_timeout;
    return options;
}

void warn_if_samples_gone(const Moment& moment) {
    if (moment.samples_gone) {
        print_message(fmt::format(
            "warning: the samples of sequence {} are gone, so sampled values may be older "
            "than it",
            number(moment.sequence)));
    }
}

Result<Client> connect_to_server(const Arguments& arguments) {
    return connect_to_server(arguments, client_options(arguments));
}

Result<Client> connect_to_server(const Arguments& arguments, const Options& options) {
    auto client = connect(options);
    ECSD_TRY(client);
    if (const auto& at = client->server().at) {
        warn_if_samples_gone(*at);
    }
    ECSD_TRY(client->note(arguments.note));
    client->journal_all(arguments.journal_all);
    return client;
}

Options brief_options(const Arguments& arguments) {
    constexpr std::chrono::seconds default_timeout{3};
    auto options = client_options(arguments);
    options.timeout = options.connect_timeout = arguments.timeout.value_or(default_timeout);
    options.reconnect_timeout = {};
    return options;
}

Options for_one_member(Options options) {
    options.status_only = !names_several(options);
    return options;
}

Result<RemoteWorld> open_world(const Arguments& arguments) {
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    auto catalog = fetch_catalog(*client);
    ECSD_TRY(catalog);
    return RemoteWorld{*std::move(client), *std::move(catalog)};
}

}  // namespace ecsd::cli
