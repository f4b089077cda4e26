// The input is tried as each kind of reply from etcd, and as each value that a cluster keeps there.

#include <string>
#include <string_view>

#include <ecsd/invariant.hpp>

#include "base/text.hpp"
#include "cluster/coordinator.hpp"
#include "cluster/etcd/gateway_messages.hpp"
#include "cluster/etcd/layout.hpp"
#include "fuzz/mutation/mutation.hpp"

namespace ecsd::fuzz {
namespace {

bool run_etcd(std::string_view input) {
    using namespace cluster;
    const auto is_accepted = [](const auto& result) {
        invariant(result || printable(result.error().message) == result.error().message,
                  "an error is safe in a log");
        return result.has_value();
    };
    const Keys keys("fuzz");
    const auto view_with = [&](const std::string& key, std::string_view value) {
        return view_of(keys, {{key, std::string(value)}});
    };

    const auto view = view_with(keys.record, input);
    if (is_accepted(view)) {
        const auto& record = view->record;
        invariant(record && view_with(keys.record, stored_form(*record))->record == record,
                  "a record is never passed over, and is stored as it was read");
    }
    const auto present = view_with(keys.member({}), input).value().present;
    invariant(present.empty() ||
                  view_with(keys.member({}), stored_form(present.front()))->present == present,
              "a presence is stored as it was read");

    is_accepted(gateway::read_grant(input));
    is_accepted(gateway::read_renewal(input));
    is_accepted(gateway::read_login(input));
    is_accepted(gateway::read_transaction(input));
    return is_accepted(gateway::read_revocation(input)) || view || !present.empty();
}

Inputs etcd_seeds() {
    const cluster::Seat seat{{1, 2}, "tls:one:7340"};
    const std::string pair = R"({"key":"YQ==","mod_revision":"2","value":"e30=","lease":"5"})";
    return {
        stored_form(cluster::ClusterRecord{{3, 4}, 5, seat, {seat, {{6, 7}, "two:7340"}}}),
        stored_form(cluster::Presence{.id = seat.id, .address = seat.address, .term = 5}),
        R"({"header":{},"responses":[{"response_range":{"count":"1","kvs":[)" + pair + "]}}]}",
        R"({"result":{"header":{},"ID":"5","TTL":"2"}})",
        R"({"header":{},"token":"abc.14"})",
    };
}

}  // namespace

Target etcd_target() {
    return {"etcd", etcd_seeds, mutate_text, run_etcd};
}

}  // namespace ecsd::fuzz
