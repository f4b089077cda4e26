#include "server/commands/test_store.hpp"

namespace ecsd::model::odd_frames_test {

using flatbuffers::Offset;
using test::contains;

/// Builds requests that the model's encoder cannot.
struct RawRequest {
    FrameBuilder frame{std::pmr::new_delete_resource()};
    flatbuffers::FlatBufferBuilder& builder = frame.builder();

    Reply send(TestStore& store, wire::Action type, Offset<void> action, std::size_t times = 1) {
        const std::vector commands(times, wire::CreateCommand(builder, type, action));
        return finish(store, wire::CreateRequestDirect(builder, 1, &commands));
    }

    template <class Action>
    Reply send(TestStore& store, Offset<Action> action, std::size_t times = 1) {
        return send(store, wire::ActionTraits<Action>::enum_value, action.Union(), times);
    }

    Reply finish(TestStore& store, Offset<wire::Request> request) {
        const Frame finished = frame.finish(request);
        REQUIRE(finished.verify());
        return decode(store.execute({&finished, 1}).reply);
    }

    Offset<void> empty_table() { return builder.EndTable(builder.StartTable()); }
};

ErrorCode code_of(const Reply& reply) {
    REQUIRE(reply.error);
    return reply.error->code;
}

TEST_CASE("a command with every field absent does nothing or asks for a target") {
    using enum wire::Action;
    TestStore store;
    RawRequest raw;
    for (const auto type : {Define, Describe, Spawn, Query, ExpectCount, Hash}) {
        const auto reply = raw.send(store, type, raw.empty_table());
        CHECK(reply.answers.at(0).count == 0);
        CHECK(reply.sequence == 0);
    }
    for (const auto type : {Despawn, Set, Remove, Rename, Get, Expect}) {
        CHECK(raw.send(store, type, raw.empty_table()).error.value().message ==
              "the command has no target");
    }
    CHECK_FALSE(raw.finish(store, wire::CreateRequest(raw.builder)).error);
}

TEST_CASE("a target with every field absent is empty or matches everything") {
    using enum wire::Target;
    TestStore store;
    store.answer(Spawn{3});
    RawRequest raw;
    for (const auto type : {HandleList, Strings, SpawnRange, Filter}) {
        const auto reply = raw.send(store, wire::CreateGet(raw.builder, type, raw.empty_table()));
        CHECK(reply.answers.at(0).count == (type == Filter ? 3U : 0U));
    }
}

TEST_CASE("unknown and valueless unions and unknown features are refused") {
    TestStore store;
    RawRequest raw;
    auto& builder = raw.builder;
    const auto get = [&](wire::Target type, Offset<void> target) {
        return code_of(raw.send(store, wire::CreateGet(builder, type, target)));
    };
    using enum ErrorCode;

    CHECK(code_of(raw.send(store, wire::Action::Spawn, {})) == invalid_argument);
    CHECK(code_of(raw.send(store, wire::Action{200}, raw.empty_table())) == unsupported_feature);
    CHECK(get(wire::Target::Filter, {}) == invalid_argument);
    CHECK(get(wire::Target::NONE, raw.empty_table()) == invalid_argument);
    CHECK(get(wire::Target{200}, raw.empty_table()) == unsupported_feature);

    const std::vector features{builder.CreateString("teleport")};
    const auto reply =
        raw.finish(store, wire::CreateRequestDirect(builder, 1, nullptr, false, &features));
    CHECK(code_of(reply) == unsupported_feature);
    CHECK_FALSE(reply.error->command);
}

TEST_CASE("a request runs only if the server has every feature that it lists") {
    TestStore store;
    RawRequest raw;
    const auto needing = [&](const std::vector<std::string>& features) {
        const auto listed = raw.builder.CreateVectorOfStrings(features);
        return raw.finish(store, wire::CreateRequest(raw.builder, 1, 0, false, listed)).error;
    };

    CHECK_FALSE(needing({"enum_renames", "field_attributes"}));
    CHECK_THAT(needing({"enum_renames", "teleport"}).value().message, contains("\"teleport\""));
    CHECK_THAT(needing({"enum_renames", "journal"}).value().message, contains("ecsd --data DIR"));
    CHECK(needing({""}));
}

TEST_CASE("a request's column needs a component and may have `present` only if that is empty") {
    TestStore store;
    store.define_samples();
    RawRequest raw;
    const auto spawn = [&](const wire::ComponentRef* ref, const Bytes& present) {
        const std::vector columns{
            wire::CreateColumnDirect(raw.builder, ref, nullptr, "", false, &present)};
        return raw.send(store, wire::CreateSpawnDirect(raw.builder, 1, &columns));
    };
    const wire::ComponentRef ref{enemy, 1};

    CHECK(code_of(spawn(nullptr, {})) == ErrorCode::invalid_argument);
    CHECK(code_of(spawn(&ref, {1})) == ErrorCode::invalid_argument);
    CHECK_FALSE(spawn(&ref, {}).error);
}

TEST_CASE("strings whose offsets do not rise through their data are refused") {
    using Offsets = std::vector<std::uint32_t>;
    TestStore store;
    RawRequest raw;
    const Bytes data{'a', 'b'};
    for (const auto& offsets : {Offsets{}, Offsets{0, 3}, Offsets{1, 2}, Offsets{0, 9, 2}}) {
        const auto names = wire::CreateStringsDirect(raw.builder, &data, &offsets);
        CHECK_THAT(raw.send(store, wire::CreateDescribe(raw.builder, names)).error.value().message,
                   contains("must rise from 0"));
    }
}

TEST_CASE("bytes that commands share count against the limit each time") {
    TestStore store({.request_bytes = 100 * kibibyte});
    store.define_samples();
    store.answer(Spawn{1});
    RawRequest raw;
    auto& builder = raw.builder;
    const auto expect = [&](wire::Target type, Offset<void> target) {
        return wire::CreateExpect(builder, type, target);
    };
    Reply reply;
    // Each of these refers to 8 KB fifty times.
    SECTION("handles") {
        const std::vector handles(1001, wire::Handle{0, 1});
        const auto list = wire::CreateHandleListDirect(builder, &handles);
        reply = raw.send(store, expect(wire::Target::HandleList, list.Union()), 50);
    }
    SECTION("components") {
        const std::vector refs(1001, wire::ComponentRef{enemy, 1});
        const auto filter = wire::CreateFilterDirect(builder, &refs);
        reply = raw.send(store, expect(wire::Target::Filter, filter.Union()), 50);
    }
    SECTION("names") {
        const std::vector<std::uint32_t> offsets(2001);
        const auto names = wire::CreateStringsDirect(builder, nullptr, &offsets);
        reply = raw.send(
            store, wire::CreateDespawn(builder, wire::Target::Strings, names.Union(), true), 50);
    }
    SECTION("columns") {
        const wire::ComponentRef ref{position, 1};
        const Bytes data(8000);
        const std::vector columns(50, wire::CreateColumnDirect(builder, &ref, &data));
        reply = raw.send(store, wire::CreateSpawnDirect(builder, 500, &columns));
    }
    CHECK_THAT(reply.error.value().message, contains("refers to more than 100 KiB"));
}

TEST_CASE("a corrupted request gets a reply and leaves a sound world") {
    TestStore store({.entities = 500, .request_bytes = mebibyte});
    TestStore clean;
    Player player(21, 30);
    test::Random random(22);
    std::size_t accepted = 0;
    std::size_t refused = 0;
    for (int i = 0; i < 400; ++i) {
        clean.pass_tick(player);
        store.pass_tick(player);
        const auto frames = player.next();
        require_predicted(player, clean.execute(frames).reply);
        store.execute(frames);
        player.expire();
        clean.expire();
        store.expire();
        for (int round = 0; round < 25; ++round) {
            auto corrupt = encode(player.request(), 1);
            const auto bytes = corrupt.front().bytes();
            for (int left = 1 + random.below(3); left > 0; --left) {
                auto& byte = bytes[random.below(bytes.size())];
                byte = random.one_in(2) ? byte ^ std::byte(1U << random.below(8U))
                                        : std::byte(random.pick("\xFF\x01\x04.[("));
            }
            const auto message = corrupt.front().verify();
            if (!message || (*message)->body_as_Request() == nullptr) {
                continue;
            }
            // This keeps the two worlds alike, so that later requests still fit.
            corrupt.push_back(std::move(encode(Request{doomed()}, 1).front()));
            const auto error = decode(store.execute(corrupt).reply).error;
            REQUIRE(error);
            ++(error->command == player.request().size() ? accepted : refused);
        }
        store.world().validate();
    }
    CHECK((store.fingerprint() == clean.fingerprint()));
    CHECK(accepted > 500);
    CHECK(refused > 500);
}

}  // namespace ecsd::model::odd_frames_test
