#include "journal/admin/spending.hpp"

#include <algorithm>
#include <new>
#include <tuple>
#include <utility>

namespace ecsd::journal {
namespace {

using commands::JournalShare;

std::vector<JournalShare> largest_first(std::vector<JournalShare> shares) {
    std::ranges::sort(shares, [](const JournalShare& left, const JournalShare& right) {
        return std::tie(right.bytes, left.name) < std::tie(left.bytes, right.name);
    });
    return shares;
}

}  // namespace

std::uint64_t& Spending::bytes_of(std::string_view client) {
    if (auto* bytes = clients_.find(client)) {
        return *bytes;
    }
    return clients_[std::string(clients_.size() < max_clients ? client : other_clients)];
}

void Spending::charge(std::string_view client, const records::Shares& shares,
                      std::uint64_t stored_bytes) noexcept {
    total_ += stored_bytes;
    try {
        bytes_of(client) += stored_bytes;
        for (const auto& [component, bytes] : shares.list()) {
            components_.resize(std::max<std::size_t>(components_.size(), index_of(component) + 1));
            components_[index_of(component)] += static_cast<std::uint64_t>(
                static_cast<double>(stored_bytes) * static_cast<double>(bytes) /
                static_cast<double>(shares.total()));
        }
    } catch (const std::bad_alloc&) {
        return;  // Only a statistic is short.
    }
}

std::vector<JournalShare> Spending::by_component(const Catalog& catalog) const {
    std::vector<JournalShare> shares;
    for (const Component* component : catalog.all()) {
        if (const auto id = index_of(component->id);
            id < components_.size() && components_[id] > 0) {
            shares.push_back({component->name, components_[id]});
        }
    }
    return largest_first(std::move(shares));
}

std::vector<JournalShare> Spending::by_client() const {
    std::vector<JournalShare> shares;
    for (const auto& [name, bytes] : clients_) {
        shares.push_back({name, bytes});
    }
    return largest_first(std::move(shares));
}

}  // namespace ecsd::journal
