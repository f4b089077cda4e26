#include "model_request.hpp"

#include <algorithm>

#include "description_codec.hpp"

namespace ecsd::model {
namespace {

using flatbuffers::Offset;

// Each part is built in a statement of its own, so that the bytes do not depend on the order in
// which a compiler evaluates arguments.
class Encoder {
public:
    explicit Encoder(flatbuffers::FlatBufferBuilder& builder) : builder_(builder) {}

    Offset<wire::Command> command(const Command& command) {
        return std::visit([&](const auto& action) { return wrap(table(action)); }, command);
    }

private:
    struct WireTarget {
        wire::Target type;
        Offset<void> table;
    };

    template <class Action>
    Offset<wire::Command> wrap(Offset<Action> action) {
        return wire::CreateCommand(builder_, wire::ActionTraits<Action>::enum_value,
                                   action.Union());
    }

    template <class Table>
    static WireTarget as_target(Offset<Table> table) {
        return {wire::TargetTraits<Table>::enum_value, table.Union()};
    }

    WireTarget target(const Target& target) {
        return std::visit([&](const auto& kind) { return as_target(table(kind)); }, target);
    }

    Offset<flatbuffers::Vector<const wire::ComponentRef*>> refs(const Refs& list) {
        std::vector<wire::ComponentRef> structs;
        for (const auto ref : list) {
            structs.emplace_back(ref.id, ref.revision);
        }
        return list.empty() ? 0 : builder_.CreateVectorOfStructs(structs);
    }

    auto columns(const std::vector<Column>& list) {
        std::vector<Offset<wire::Column>> tables;
        for (const auto& column : list) {
            const wire::ComponentRef ref{column.component.id, column.component.revision};
            tables.push_back(wire::CreateColumnDirect(
                builder_, &ref, column.data.empty() ? nullptr : &column.data,
                column.field.empty() ? nullptr : column.field.c_str(), column.uniform));
        }
        return builder_.CreateVector(tables);
    }

    Offset<wire::HandleList> table(const Handles& handles) {
        std::vector<wire::Handle> structs;
        for (const auto entity : handles) {
            structs.emplace_back(entity.slot, entity.generation);
        }
        return wire::CreateHandleListDirect(builder_, handles.empty() ? nullptr : &structs);
    }

    Offset<wire::Strings> table(const Names& names) {
        Bytes data;
        std::vector<std::uint32_t> offsets{0};
        for (const auto& name : names) {
            data.insert(data.end(), name.begin(), name.end());
            offsets.push_back(static_cast<std::uint32_t>(data.size()));
        }
        return wire::CreateStringsDirect(builder_, &data, &offsets);
    }

    Offset<wire::SpawnRange> table(const SpawnRange& range) {
        return wire::CreateSpawnRange(builder_, range.first, range.count);
    }

    Offset<wire::Filter> table(const Filter& filter) {
        const auto all_of = refs(filter.all_of);
        const auto none_of = refs(filter.none_of);
        return wire::CreateFilter(builder_, all_of, none_of,
                                  builder_.CreateString(filter.condition));
    }

    Offset<wire::Selection> table(const Selection& selection) {
        const auto components = refs(selection.components);
        return wire::CreateSelection(builder_, components, refs(selection.optional),
                                     selection.others, selection.names);
    }

    Offset<wire::Define> table(const Define& define) {
        std::vector<Offset<wire::Component>> tables;
        tables.reserve(define.components.size());
        for (const auto& component : define.components) {
            tables.push_back(encode_description(builder_, component));
        }
        return wire::CreateDefineDirect(builder_, &tables);
    }

    Offset<wire::Describe> table(const Describe& describe) {
        return wire::CreateDescribe(builder_, table(describe.names));
    }

    Offset<wire::Spawn> table(const Spawn& spawn) {
        const auto names = spawn.names ? table(*spawn.names) : 0;
        return wire::CreateSpawn(builder_, spawn.count, columns(spawn.columns), names);
    }

    Offset<wire::Despawn> table(const Despawn& despawn) {
        const auto [type, whom] = target(despawn.target);
        return wire::CreateDespawn(builder_, type, whom, despawn.skip);
    }

    Offset<wire::Set> table(const Set& set) {
        const auto [type, whom] = target(set.target);
        return wire::CreateSet(builder_, type, whom, columns(set.columns), set.skip);
    }

    Offset<wire::Remove> table(const Remove& remove) {
        const auto [type, whom] = target(remove.target);
        return wire::CreateRemove(builder_, type, whom, refs(remove.components), remove.skip);
    }

    Offset<wire::Rename> table(const Rename& rename) {
        const auto [type, whom] = target(rename.target);
        return wire::CreateRename(builder_, type, whom, table(rename.names), rename.skip);
    }

    Offset<wire::Get> table(const Get& get) {
        const auto [type, whom] = target(get.target);
        return wire::CreateGet(builder_, type, whom, table(get.selection), get.skip);
    }

    Offset<wire::Query> table(const Query& query) {
        const auto selection = query.selection ? table(*query.selection) : 0;
        return wire::CreateQuery(builder_, table(query.filter), selection, query.offset,
                                 query.limit);
    }

    Offset<wire::Expect> table(const Expect& expect) {
        const auto [type, whom] = target(expect.target);
        return wire::CreateExpect(builder_, type, whom, table(expect.filter));
    }

    Offset<wire::ExpectCount> table(const ExpectCount& expect) {
        return wire::CreateExpectCount(builder_, table(expect.filter), expect.at_least,
                                       expect.at_most);
    }

    Offset<wire::Hash> table(const Hash& /*hash*/) { return wire::CreateHash(builder_); }

    flatbuffers::FlatBufferBuilder& builder_;
};

}  // namespace

std::vector<Frame> encode(std::span<const Command> request, std::uint64_t number,
                          std::size_t commands_per_frame) {
    std::vector<Frame> frames;
    FrameBuilder frame(std::pmr::new_delete_resource());
    do {
        std::vector<Offset<wire::Command>> commands;
        for (const auto& command : request.first(std::min(request.size(), commands_per_frame))) {
            commands.push_back(Encoder(frame.builder()).command(command));
        }
        request = request.subspan(commands.size());
        frames.push_back(frame.finish(
            wire::CreateRequestDirect(frame.builder(), number, &commands, !request.empty())));
    } while (!request.empty());
    return frames;
}

}  // namespace ecsd::model
