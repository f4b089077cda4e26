#include "commands/receipts.hpp"

#include <algorithm>
#include <new>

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
        forgotten_ = sequence;
        return;
    }
    try {
        Client& entry = entry_for(client, number);
        keep(entry, {number, sequence, {results.begin(), results.end()}});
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
        forgotten_ = sequence;
    }
}

Receipts::Client& Receipts::entry_for(Sender sender, std::uint64_t number) {
    if (const auto* found = by_sender_.find(sender)) {
        if ((*found)->receipts.back().number < number) {
            clients_.splice(clients_.end(), clients_, *found);
            return clients_.back();
        }
        // Its numbers have started again, so the old ones no longer say anything.
        forget(sender);
    }
    Clients fresh(1, Client{sender.id, forgotten_, number});
    fresh.front().token = sender.token;
    by_sender_.try_emplace(fresh.front().sender(), fresh.begin());
    clients_.splice(clients_.end(), fresh);
    return clients_.back();
}

void Receipts::keep(Client& client, Receipt receipt) {
    bytes_ += cost_of(client.receipts.emplace_back(std::move(receipt)));
}

void Receipts::drop_oldest(Client& client) noexcept {
    client.dropped_number = client.receipts.front().number;
    bytes_ -= cost_of(client.receipts.front());
    client.receipts.pop_front();
}

void Receipts::forget(Sender sender) noexcept {
    const auto* found = by_sender_.find(sender);
    if (found == nullptr) {
        return;
    }
    const auto client = *found;
    for (; !client->receipts.empty(); drop_oldest(*client)) {
        forgotten_ = std::max(forgotten_, client->receipts.front().sequence);
    }
    by_sender_.erase(sender);
    clients_.erase(client);
}

Receipts::Recollection Receipts::recall(Sender client, std::uint64_t number, Sequence seen) const {
    const auto* found = by_sender_.find(as_kept(client));
    if (found == nullptr) {
        return {forgotten_ > seen ? Verdict::unknown : Verdict::still_to_run};
    }
    const Client& entry = **found;
    if (number > entry.receipts.back().number) {
        return {Verdict::still_to_run};
    }
    const auto receipt = std::ranges::find(entry.receipts, number, &Receipt::number);
    if (receipt != entry.receipts.end()) {
        return {Verdict::applied, &*receipt};
    }
    const bool may_be_lost = number < entry.first_number ? entry.forgotten_before > seen
                                                         : number <= entry.dropped_number;
    return {may_be_lost ? Verdict::unknown : Verdict::overtaken};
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
        if (client->receipts.empty() || !by_sender_.try_emplace(client->sender(), client).second) {
            in.fail();
        }
    }
}

}  // namespace ecsd::commands
