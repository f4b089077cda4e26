#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/raw_socket.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/redis_server.hpp"
#include "bench/peers/resp_script.hpp"
#include "bench/workloads/accounts.hpp"
#include "bench/workloads/components.hpp"

namespace bench {

struct Wallet {
    std::int64_t gold;
};

namespace {

/// Each connection in turn takes all of its replies, and then sends as many requests at once.
constexpr std::size_t tellers = 16;
constexpr std::size_t transfers_in_flight = 40;
constexpr std::size_t transfers_per_sample = 80 * tellers * transfers_in_flight;

class EcsdBank {
public:
    EcsdBank(const Cores& cores, std::size_t accounts)
        : world_(cores, Durability::synced), model_(accounts) {
        const auto wallet =
            one_field("bench.Wallet", "gold", ecsd::FieldType::int64, {{"ecsd_min", "0"}});
        world_.client().define({wallet}).value();
        entities_ = world_.client().spawn(accounts, Wallet{Accounts::opening_balance}).value();
        for (std::size_t i = 0; i < tellers; ++i) {
            batches_.push_back(clients_.emplace_back(world_.connect()).batch());
        }
    }

    Seconds transfer(std::size_t count) {
        const auto transfers = model_.transfer(count);
        std::vector<std::vector<ecsd::Ticket>> tickets(tellers);
        return time_of([&] {
            std::span rest{transfers};
            for (std::size_t turn = 0, answered = 0; answered < count;
                 turn = (turn + 1) % tellers) {
                for (auto& ticket : tickets[turn]) {
                    ticket.receive().value();
                    ++answered;
                }
                tickets[turn].clear();
                for (; !rest.empty() && tickets[turn].size() < transfers_in_flight;
                     rest = rest.subspan(1)) {
                    tickets[turn].push_back(queue(batches_[turn], rest.front()));
                }
                clients_[turn].flush().value();
            }
        });
    }

    void check() {
        const auto refused = queue(batches_.front(), model_.overdraft()).receive();
        check_answer(!refused && refused.error().code == ecsd::ErrorCode::out_of_bounds, "ecsd");
        std::vector<std::int64_t> balances;
        for (const auto [entity, wallet] : world_.client().get<Wallet>(entities_).value()) {
            balances.push_back(wallet.gold);
        }
        const auto gold = std::accumulate(balances.begin(), balances.end(), std::int64_t{0});
        check_answer(gold == Accounts::opening_balance * std::ssize(entities_) &&
                         std::ranges::equal(balances, model_.balances()),
                     "ecsd");
    }

private:
    ecsd::Ticket queue(ecsd::Batch& batch, const Transfer& transfer) const {
        const ecsd::Parameters price{{"price", transfer.amount}};
        batch.update(entities_[transfer.payer], "Wallet.gold -= $price", price);
        batch.update(entities_[transfer.payee], "Wallet.gold += $price", price);
        return batch.queue();
    }

    EcsdWorld world_;
    Accounts model_;
    std::vector<ecsd::Entity> entities_;
    std::vector<ecsd::Client> clients_;
    std::vector<ecsd::Batch> batches_;
};

class RedisBank {
public:
    RedisBank(const Program& program, const Cores& cores, std::size_t accounts)
        : server_(program, cores, Durability::synced),
          model_(accounts),
          digest_(resp::load_transfer_script(RawSocket(server_.port()))) {
        server_.play(resp::new_accounts(model_), {});
    }

    const std::string& name() const { return server_.name(); }

    Seconds transfer(std::size_t count) {
        return server_.play(
            resp::transfers(digest_, model_.transfer(count), transfers_in_flight, true),
            {.connections = tellers});
    }

    /// The model's transfers conserve gold, so equal balances show that these did.
    void check() {
        const Transfer overdraft = model_.overdraft();
        server_.play(resp::transfers(digest_, {&overdraft, 1}, 1, false), {});
        server_.play(resp::balances(model_), {});
    }

private:
    RedisServer server_;
    Accounts model_;
    std::string digest_;
};

template <class Bank>
Variant transfers_of(const std::string& name, Bank& bank) {
    return {name, [&bank] {
                return thousands_a_second(transfers_per_sample,
                                          bank.transfer(transfers_per_sample));
            }};
}

}  // namespace

void measure_transfers(Session& session) {
    session.stop_peers();
    const auto accounts = session.characters();
    EcsdBank ours(session.cores, accounts);
    std::deque<RedisBank> theirs;
    std::vector variants{transfers_of("ecsd", ours)};
    for (const Program& program : session.redises) {
        RedisBank& bank = theirs.emplace_back(program, session.cores, accounts);
        variants.push_back(transfers_of(bank.name(), bank));
    }
    const auto series = alternate(session.repetitions, variants);
    ours.check();
    std::ranges::for_each(theirs, &RedisBank::check);
    session.add_rows("Durable transfers", "k requests/s", series, {{session.valkey(), times(2)}});
    session.report.notes.push_back(
        fmt::format("Transfers: among {} accounts, on {} connections with {} in flight each. Two "
                    "updates under an ecsd_min, beside a Lua script and appendfsync always.",
                    accounts, tellers, transfers_in_flight));
}

}  // namespace bench
