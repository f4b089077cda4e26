#include "net/sockets/bindings.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

namespace ecsd::net {
namespace {

bool shares_port(const Address& one, const Address& other) {
    return one.path.empty() && other.path.empty() && one.port != 0 && one.port == other.port;
}

bool is_ipv4(const Address& address) {
    return address.host.find(':') == std::string::npos;
}

template <class Test>
bool any_binding(const std::vector<Bindings>& plan, Test test) {
    return std::ranges::any_of(plan, [&](const Bindings& bindings) {
        return std::ranges::any_of(bindings, test, &Binding::address);
    });
}

}  // namespace

Result<std::vector<Bindings>> plan_bindings(std::span<const Address> addresses,
                                            const Resolver& resolver) {
    std::vector<std::vector<Address>> resolved;
    std::vector<Bindings> plan;
    for (const Address& address : addresses) {
        auto found = resolver(address);
        ECSD_TRY(found);
        plan.push_back({{found->front()}});
        resolved.push_back(std::move(*found));
    }
    for (std::size_t i = 0; i < plan.size(); ++i) {
        for (const Address& further : std::span{resolved[i]}.subspan(1)) {
            const auto covers = [&](const Address& other) {
                return shares_port(further, other) &&
                       (other.host == further.host || other.host == "::" ||
                        (other.host == "0.0.0.0" && is_ipv4(further)));
            };
            if (!any_binding(plan, covers)) {
                plan[i].push_back({further});
            }
        }
    }
    for (Bindings& bindings : plan) {
        for (Binding& binding : bindings) {
            binding.is_ipv6_only =
                binding.address.host == "::" && any_binding(plan, [&](const Address& other) {
                    return shares_port(binding.address, other) && is_ipv4(other);
                });
        }
    }
    return plan;
}

}  // namespace ecsd::net
