#include "bench/peers/wire_peer.hpp"

#include <optional>
#include <string>
#include <vector>

#include "bench/harness/script.hpp"
#include "bench/peers/wire/messages.hpp"
#include "support/daemon/process.hpp"

namespace bench {
namespace {

template <class Value>
void append_column(std::string& out, Indexes indexes, const Value& value_of) {
    auto place = out.size();
    out.resize(place + indexes.size() * sizeof value_of(0));
    for (const auto index : indexes) {
        const auto value = value_of(index);
        std::copy_n(reinterpret_cast<const char*>(&value), sizeof value, &out[place]);
        place += sizeof value;
    }
}

void append_handles(std::string& out, Indexes indexes) {
    append_column(out, indexes, [](std::uint32_t index) { return wire::Handle{index, 1}; });
}

void append_bodies(std::string& out, Indexes indexes, const Model& model) {
    append_column(out, indexes, [&](std::uint32_t index) { return model[index].position; });
    append_column(out, indexes, [&](std::uint32_t index) { return model[index].velocity; });
}

void append_request(std::string& out, wire::Verb verb, Indexes indexes) {
    const wire::Header header{verb, static_cast<std::uint32_t>(indexes.size())};
    out.append(reinterpret_cast<const char*>(&header), sizeof header);
    append_handles(out, indexes);
}

class WirePeer final : public Peer {
public:
    WirePeer(const Cores& cores, std::size_t entities, Durability durability) : Peer(entities) {
        std::vector<std::string> command{ECSD_BENCH_WIRE, std::to_string(entities)};
        if (durability == Durability::synced) {
            command.push_back(directory_.path() / "journal");
        }
        pin_to(cores.servers);
        const auto port = server_.emplace(command).read_line();
        pin_to(cores.client);
        if (!port) {
            throw std::runtime_error("the bare server did not start: " + server_->errors());
        }
        player_.emplace(the_wire, static_cast<std::uint16_t>(std::stoi(*port)));
    }

    std::string name() const override { return the_wire; }

    void load() override { set(consecutive(0, model().size()), {.depth = 32}); }

    std::string tune_read_all() override { return "one request"; }

    Seconds read_all() override {
        const auto append = [&](Script& script, Indexes all) {
            append_request(script.requests, wire::Verb::read_all, {});
            script.replies.reserve(all.size() * (sizeof(wire::Handle) + sizeof(Body)));
            append_handles(script.replies, all);
            append_bodies(script.replies, all, model());
        };
        const auto size = model().size();
        return player_->play(Script::of(consecutive(0, size), size, append), {});
    }

    Seconds get(Indexes indexes, const Pace& pace) override {
        const auto append = [&](Script& script, Indexes some) {
            append_request(script.requests, wire::Verb::get, some);
            append_bodies(script.replies, some, model());
        };
        return player_->play(Script::of(indexes, pace.per_request, append), pace);
    }

    Seconds set(Indexes indexes, const Pace& pace) override {
        const auto append = [&](Script& script, Indexes some) {
            append_request(script.requests, wire::Verb::set, some);
            append_bodies(script.requests, some, model());
            script.replies.append(wire::acknowledgement, sizeof wire::acknowledgement);
        };
        return player_->play(Script::of(indexes, pace.per_request, append), pace);
    }

private:
    ecsd::test::TemporaryDirectory directory_;
    std::optional<ecsd::test::Process> server_;
    std::optional<ScriptPlayer> player_;
};

}  // namespace

std::unique_ptr<Peer> start_wire(const Cores& cores, std::size_t entities, Durability durability) {
    return std::make_unique<WirePeer>(cores, entities, durability);
}

}  // namespace bench
