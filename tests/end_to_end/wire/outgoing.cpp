#include "end_to_end/wire/outgoing.hpp"

#include <bit>

#include <protocol_generated.h>

namespace ecsd::test {

struct Draft {
    template <class Action>
    void add(flatbuffers::Offset<Action> action) {
        commands.push_back(
            wire::CreateCommand(builder, wire::ActionTraits<Action>::enum_value, action.Union()));
    }

    template <class Body>
    std::string finish(flatbuffers::Offset<Body> body) {
        builder.FinishSizePrefixed(
            wire::CreateMessage(builder, wire::BodyTraits<Body>::enum_value, body.Union()), "ECSD");
        return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
    }

    flatbuffers::FlatBufferBuilder builder;
    std::vector<flatbuffers::Offset<wire::Command>> commands;
};

namespace {

auto one_column(Draft& draft, Counter counter, const std::vector<std::uint64_t>& values,
                bool uniform) {
    const wire::ComponentRef ref{counter.id, counter.revision};
    const auto data = draft.builder.CreateVector(
        reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(values[0]));
    const auto column = wire::CreateColumn(draft.builder, &ref, data, 0, uniform);
    return draft.builder.CreateVector(&column, 1);
}

template <class Struct>
const Struct* if_given(const std::optional<Pair>& pair, Struct& storage) {
    if (!pair) {
        return nullptr;
    }
    storage = {(*pair)[0], (*pair)[1]};
    return &storage;
}

}  // namespace

std::string hello_frame(const Hello& hello) {
    Draft draft;
    wire::Id id;
    wire::Id world;
    wire::Position position;
    const auto name = draft.builder.CreateString(hello.name);
    const auto token = draft.builder.CreateString(hello.token);
    flatbuffers::Offset<wire::Search> search;
    if (hello.search != Hello::Search::none) {
        wire::SearchBuilder journal(draft.builder);
        journal.add_kind(wire::SearchKind::Journal);
        journal.add_follow(hello.search == Hello::Search::feed);
        search = journal.Finish();
    }
    flatbuffers::Offset<wire::Past> past;
    if (hello.at || !search.IsNull()) {
        past =
            wire::CreatePastDirect(draft.builder, hello.at ? hello.at->c_str() : nullptr, search);
    }
    return draft.finish(wire::CreateHello(
        draft.builder, hello.version, name, if_given(hello.id, id), token,
        if_given(hello.world, world), if_given(hello.position, position), {}, past));
}

std::string request_frame(std::uint64_t number, const Commands& commands,
                          const Envelope& envelope) {
    Draft draft;
    for (const Command& command : commands) {
        command(draft);
    }
    const auto list = commands.empty() ? 0 : draft.builder.CreateVector(draft.commands);
    const auto features =
        envelope.features.empty() ? 0 : draft.builder.CreateVectorOfStrings(envelope.features);
    return draft.finish(wire::CreateRequest(draft.builder, number, list, envelope.more, features, 0,
                                            envelope.retry));
}

std::string size_prefix(std::uint64_t frame_bytes) {
    const auto bytes =
        std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(frame_bytes - 4));
    return {bytes.begin(), bytes.end()};
}

Command Counter::spawn(std::uint32_t count, std::uint64_t value) const {
    return [=, *this](Draft& draft) {
        draft.add(wire::CreateSpawn(draft.builder, count, one_column(draft, *this, {value}, true)));
    };
}

Command Counter::spawn_column(std::uint32_t count, const std::vector<std::uint64_t>& values) const {
    return [=, *this](Draft& draft) {
        draft.add(wire::CreateSpawn(draft.builder, count, one_column(draft, *this, values, false)));
    };
}

Command Counter::set_all(std::uint64_t value) const {
    return [=, *this](Draft& draft) {
        const auto all = wire::CreateFilter(draft.builder);
        draft.add(wire::CreateSet(draft.builder, wire::Target::Filter, all.Union(),
                                  one_column(draft, *this, {value}, true)));
    };
}

Command Counter::query() const {
    return [*this](Draft& draft) {
        const std::vector<wire::ComponentRef> wanted{{id, revision}};
        draft.add(wire::CreateQuery(draft.builder, 0,
                                    wire::CreateSelectionDirect(draft.builder, &wanted)));
    };
}

Command define_counter(const std::string& name) {
    return [=](Draft& draft) {
        auto& builder = draft.builder;
        const std::vector fields{
            wire::CreateFieldDirect(builder, "value", wire::FieldType::Uint64)};
        const std::vector structs{
            wire::CreateStructTypeDirect(builder, name.c_str(), 8, 8, &fields)};
        const std::vector components{wire::CreateComponentDirect(
            builder, name.c_str(), wire::ComponentKind::Value, false, &structs)};
        draft.add(wire::CreateDefineDirect(builder, &components));
    };
}

Command despawn(std::uint64_t handle, bool skip) {
    return [=](Draft& draft) {
        const std::vector<wire::Handle> handles{
            {static_cast<std::uint32_t>(handle), static_cast<std::uint32_t>(handle >> 32U)}};
        const auto target = wire::CreateHandleListDirect(draft.builder, &handles);
        draft.add(
            wire::CreateDespawn(draft.builder, wire::Target::HandleList, target.Union(), skip));
    };
}

Command despawn_all() {
    return [](Draft& draft) {
        const auto all = wire::CreateFilter(draft.builder);
        draft.add(wire::CreateDespawn(draft.builder, wire::Target::Filter, all.Union()));
    };
}

Command count_entities() {
    return [](Draft& draft) { draft.add(wire::CreateQuery(draft.builder)); };
}

Command expect_count(std::uint64_t at_least) {
    return [=](Draft& draft) { draft.add(wire::CreateExpectCount(draft.builder, 0, at_least)); };
}

Command hash() {
    return [](Draft& draft) { draft.add(wire::CreateHash(draft.builder)); };
}

Command stats() {
    return [](Draft& draft) { draft.add(wire::CreateStats(draft.builder)); };
}

Command write_log(const std::string& text, Level level) {
    return [=](Draft& draft) {
        draft.add(wire::CreateWriteLog(draft.builder, static_cast<wire::LogLevel>(level),
                                       draft.builder.CreateString(text)));
    };
}

Command unknown_command() {
    return [](Draft& draft) {
        const auto empty = wire::CreateHash(draft.builder);
        draft.commands.push_back(
            wire::CreateCommand(draft.builder, wire::Action{200}, empty.Union()));
    };
}

Command watch_all(std::optional<Pair> resume) {
    return [=](Draft& draft) {
        const auto all = wire::CreateFilter(draft.builder);
        const auto selection = wire::CreateSelection(draft.builder);
        wire::Position position;
        draft.add(wire::CreateWatch(draft.builder, 1, wire::Target::Filter, all.Union(), selection,
                                    false, false, 0, 0, if_given(resume, position)));
    };
}

std::map<std::string, Command> bare_commands() {
    std::map<std::string, Command> commands;
    for (const auto action : wire::EnumValuesAction()) {
        commands[wire::EnumNameAction(action)] = [action](Draft& draft) {
            const auto empty = wire::CreateHash(draft.builder);
            draft.commands.push_back(wire::CreateCommand(draft.builder, action, empty.Union()));
        };
    }
    return commands;
}

Command read_log(const LogQuery& query) {
    return [=](Draft& draft) {
        draft.add(wire::CreateReadLog(draft.builder, query.first, query.tail,
                                      static_cast<wire::LogLevel>(query.level), query.follow));
    };
}

}  // namespace ecsd::test
