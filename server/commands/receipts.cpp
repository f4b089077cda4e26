#include "commands/receipts.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "access/rights.hpp"

namespace ecsd::commands {
namespace {

constexpr std::size_t overhead_bytes = 96;

std::size_t cost_of(const Receipts::Receipt& receipt) {
    return overhead_bytes + receipt.results.size();
}

/// Format 1 has no tokens' names, and its changes were all made with the main token or with none.
Receipts::Sender as_kept(Receipts::Sender sender) {
    return {sender.id, sender.token == access::main_token ? std::string_view{} : sender.token};
}

}  // namespace

void Receipts::add(Sender client, std::uint64_t number, Sequence sequence,
                   std::span<const std::byte> results) noexcept {
    client = as_kept(client);
    // One that could never fit must not push out those of other clients.
    if (overhead_bytes + results.size() > most_bytes_) {
        forget(client);
        note_forgotten(client.id, sequence);
        return;
    }
    try {
        Client& entry = entry_for(client, number);
        if (entry.receipts.size() == max_per_client &&
            entry.receipts.front().results.size() == results.size()) {
            reuse_oldest(entry, number, sequence, results);
        } else {
            keep(entry, {number, sequence, {results.begin(), results.end()}});
        }
        if (entry.receipts.size() > max_per_client) {
            drop_oldest(entry);
        }
        while (clients_.size() > 1 && (clients_.size() > max_clients || bytes_ > most_bytes_)) {
            forget(clients_.front().sender());
        }
        while (bytes_ > most_bytes_ && entry.receipts.size() > 1) {
            drop_oldest(entry);
        }
    } catch (const std::bad_alloc&) {
        forget(client);
        note_forgotten(client.id, sequence);
    }
}

std::span<const Receipts::Clients::iterator> Receipts::entries_of(Id id) const noexcept {
    const auto* entries = by_id_.find(id);
    return entries != nullptr ? std::span{*entries} : std::span<const Clients::iterator>{};
}

std::optional<Receipts::Clients::iterator> Receipts::find(Sender sender) const noexcept {
    for (const auto entry : entries_of(sender.id)) {
        if (entry->token == sender.token) {
            return entry;
        }
    }
    return std::nullopt;
}

Receipts::Client& Receipts::entry_for(Sender sender, std::uint64_t number) {
    if (const auto found = find(sender)) {
        if ((*found)->receipts.back().number < number) {
            clients_.splice(clients_.end(), clients_, *found);
            return clients_.back();
        }
        // Its numbers have started again, so the old ones no longer say anything.
        forget(sender);
    }
    Clients fresh(1, Client{sender.id, forgotten_, number});
    fresh.front().token = sender.token;
    if (auto* entries = by_id_.find(sender.id)) {
        entries->push_back(fresh.begin());
    } else {
        by_id_.try_emplace(sender.id, std::vector{fresh.begin()});
    }
    clients_.splice(clients_.end(), fresh);
    return clients_.back();
}

void Receipts::keep(Client& client, Receipt receipt) {
    bytes_ += cost_of(client.receipts.emplace_back(std::move(receipt)));
}

// Its memory has left the cache by now, and to free it would mean waiting for its neighbours too.
void Receipts::reuse_oldest(Client& client, std::uint64_t number, Sequence sequence,
                            std::span<const std::byte> results) noexcept {
    client.receipts.splice(client.receipts.end(), client.receipts, client.receipts.begin());
    Receipt& receipt = client.receipts.back();
    client.dropped_number = std::exchange(receipt.number, number);
    receipt.sequence = sequence;
    std::ranges::copy(results, receipt.results.begin());
}

void Receipts::drop_oldest(Client& client) noexcept {
    client.dropped_number = client.receipts.front().number;
    bytes_ -= cost_of(client.receipts.front());
    client.receipts.pop_front();
}

void Receipts::forget(Sender sender) noexcept {
    const auto found = find(sender);
    if (!found) {
        return;
    }
    const auto client = *found;
    auto& entries = *by_id_.find(sender.id);
    std::erase(entries, client);
    if (entries.empty()) {
        by_id_.erase(sender.id);
    }
    for (; !client->receipts.empty(); drop_oldest(*client)) {
        note_forgotten(sender.id, client->receipts.front().sequence);
    }
    clients_.erase(client);
}

void Receipts::note_forgotten(Id id, Sequence sequence) noexcept {
    forgotten_ = std::max(forgotten_, sequence);
    for (const auto entry : entries_of(id)) {
        entry->forgotten_before = std::max(entry->forgotten_before, sequence);
    }
}

bool Receipts::has_later(Sender client, std::uint64_t number) const {
    const auto own = find(as_kept(client));
    return own && (*own)->receipts.back().number > number;
}

Receipts::Recollection Receipts::recall(Sender client, std::uint64_t number, Sequence seen) const {
    const auto own = find(as_kept(client));
    const bool is_newer = !own || number > (*own)->receipts.back().number;
    if (!is_newer) {
        const auto& receipts = (*own)->receipts;
        if (const auto receipt = std::ranges::find(receipts, number, &Receipt::number);
            receipt != receipts.end()) {
            return {Verdict::applied, &*receipt};
        }
    }
    for (const auto entry : entries_of(client.id)) {
        const Receipt& latest = entry->receipts.back();
        if (entry != own && latest.number >= number && latest.sequence > seen) {
            return {Verdict::unknown};
        }
    }
    if (!own) {
        return {forgotten_ > seen ? Verdict::unknown : Verdict::still_to_run};
    }
    const Client& entry = **own;
    const bool is_earlier = number < entry.first_number;
    // What is forgotten came before this entry, unless it was under another token.
    const bool may_be_forgotten =
        entry.forgotten_before > seen &&
        (is_earlier || entry.forgotten_before > entry.receipts.front().sequence);
    if (may_be_forgotten || (!is_earlier && number <= entry.dropped_number)) {
        return {Verdict::unknown};
    }
    return {is_newer ? Verdict::still_to_run : Verdict::overtaken};
}

void Receipts::write(records::ByteWriter& out) const {
    out.put(forgotten_);
    out.count(clients_.size());
    for (const Client& client : clients_) {
        out.put(client.id);
        out.put(client.forgotten_before);
        out.put(client.first_number);
        out.put(client.dropped_number);
        out.count(client.receipts.size());
        for (const Receipt& receipt : client.receipts) {
            out.put(receipt.number);
            out.put(receipt.sequence);
            out.blob(receipt.results);
        }
    }
    // Format 1 ends here.
    if (std::ranges::any_of(clients_, [](const Client& client) { return !client.token.empty(); })) {
        for (const Client& client : clients_) {
            out.text(client.token);
        }
    }
}

void Receipts::read(records::ByteReader& in) {
    forgotten_ = in.get<Sequence>();
    for (auto clients = in.count(sizeof(Id)); clients > 0 && in.ok(); --clients) {
        Client& client = clients_.emplace_back(Client{
            in.get<Id>(), in.get<Sequence>(), in.get<std::uint64_t>(), in.get<std::uint64_t>()});
        for (auto receipts = in.count(sizeof(Sequence)); receipts > 0; --receipts) {
            const auto number = in.get<std::uint64_t>();
            const auto sequence = in.get<Sequence>();
            const auto results = in.blob();
            keep(client, {number, sequence, {results.begin(), results.end()}});
        }
    }
    const bool has_tokens = !in.rest().empty();
    for (auto client = clients_.begin(); client != clients_.end(); ++client) {
        client->token = has_tokens ? in.text() : "";
        if (client->receipts.empty() || find(client->sender())) {
            in.fail();
        } else {
            by_id_[client->id].push_back(client);
        }
    }
}

}  // namespace ecsd::commands
