#include "listening/bindings.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "base/failure.hpp"

namespace ecsd::listening {
namespace {

bool shares_port(const Address& one, const Address& other) {
    return one.path.empty() && other.path.empty() && one.port != 0 && one.port == other.port;
}

bool is_ipv4(const Address& address) {
    return address.host.find(':') == std::string::npos;
}

/// No socket stands in for one with another protocol. Both are planned, and the second is refused.
bool covers(const Address& one, const Address& other) {
    return shares_port(one, other) && one.tls == other.tls && one.websocket == other.websocket &&
           (one.host == other.host || one.host == "::" ||
            (one.host == "0.0.0.0" && is_ipv4(other)));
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
    std::vector<Bindings> plan;
    // The addresses of each name, which yield to those that flags give alone.
    std::vector<std::vector<Address>> choices;
    for (const Address& address : addresses) {
        auto found = resolver(address);
        ECSD_TRY(found);
        plan.emplace_back();
        if (found->size() == 1) {
            plan.back().push_back({found->front()});
            found->clear();
        }
        choices.push_back(std::move(*found));
    }
    const auto is_free = [&](const Address& address) {
        return !any_binding(plan, [&](const Address& other) { return covers(other, address); });
    };
    // Every name gets one address before any gets a second.
    for (std::size_t i = 0; i < plan.size(); ++i) {
        if (auto& left = choices[i]; !left.empty()) {
            const auto unused = std::ranges::find_if(left, is_free);
            const auto first = unused != left.end() ? unused : left.begin();
            plan[i].push_back({*first});
            left.erase(first);
        }
    }
    for (std::size_t i = 0; i < plan.size(); ++i) {
        for (const Address& further : choices[i]) {
            if (is_free(further)) {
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

}  // namespace ecsd::listening
