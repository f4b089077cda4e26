#include "flags/cluster_flags.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "flags/etcd_flags.hpp"
#include "flags/flag_types.hpp"
#include "replication/limits.hpp"
#include "wire/address.hpp"

namespace ecsd {
namespace {

std::string check_cluster_name(const std::string& name) {
    constexpr auto most = cluster::Settings::max_name_bytes;
    const auto fits = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    };
    return !name.empty() && name.size() <= most && std::ranges::all_of(name, fits)
               ? ""
               : fmt::format("{} is not 1 to {} letters, digits, -, _ and .", in_quotes(name),
                             most);
}

Address parse_advertised(const std::string& text) {
    auto address = value_for("--advertise", parse_dialled_address(text));
    if (address.path.empty() &&
        (address.port == 0 || address.host == "0.0.0.0" || address.host == "::")) {
        throw CLI::ValidationError("--advertise",
                                   fmt::format("nobody could connect to {}", in_quotes(text)));
    }
    return address;
}

}  // namespace

void add_cluster(CLI::App& app, Options& options) {
    app.get_option("--etcd")->excludes("--memory")->excludes("--follow");
    add_text(app, "--cluster", "NAME", options.cluster.name,
             "The cluster's name, which all its members give")
        ->check(check_cluster_name)
        ->group(cluster_group);
    app.add_option_function<std::string>(
           "--advertise",
           [&options](const std::string& text) { options.advertised = parse_advertised(text); },
           "Where members and clients reach this member (default: its first --listen that is not "
           "a WebSocket)")
        ->type_name("ADDRESS")
        ->group(cluster_group);
    add_count(app, "--min-copies", options.cluster.min_copies, 1,
              replication::Limits::followers + 1,
              "Members that must have a change before it is acknowledged");
    app.get_option("--min-copies")->group(cluster_group);
}

Result<void> settle_cluster(const CLI::App& app, const Options& options) {
    constexpr auto code = ErrorCode::invalid_argument;
    if (options.etcd.urls.empty()) {
        for (const char* flag : {"--cluster", "--advertise", "--min-copies"}) {
            if (app.count(flag) > 0) {
                return failure(code, "{} would do nothing, since there is no --etcd", flag);
            }
        }
        return {};
    }
    if (options.cluster.name.empty()) {
        return failure(code, "--etcd needs --cluster NAME");
    }
    if (options.journal.sync != journal::SyncMode::always) {
        return failure(code, "a member of a cluster runs only with --sync always");
    }
    if (std::ranges::all_of(options.addresses, &Address::websocket)) {
        return failure(code, "the members need a --listen address that is not a WebSocket");
    }
    return {};
}

}  // namespace ecsd
