#include "support/model/model_request.hpp"

#include <algorithm>

#include "types/description_codec.hpp"
#include "types/parameters.hpp"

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
        return wire::CreateCommand(builder_, wire::ActionTraits<Action>::enum_value, action.Union(),
                                   parameters_.empty() ? 0 : builder_.CreateVector(parameters_));
    }

    /// Keeps its parameters for the command.
    Offset<flatbuffers::String> passage(const std::string& text, const Parameters& parameters) {
        for (const Parameter& parameter : parameters) {
            parameters_.push_back(encode_parameter(builder_, parameter));
        }
        return builder_.CreateString(text);
    }

    Offset<flatbuffers::String> passage(const Terms& terms) {
        return terms.text.empty() ? 0 : passage(terms.text, terms.parameters);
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

    static wire::ComponentRef wire_ref(Ref ref) { return {ref.id, ref.revision}; }

    template <class T>
    static const std::vector<T>* unless_empty(const std::vector<T>& list) {
        return list.empty() ? nullptr : &list;
    }

    Offset<flatbuffers::Vector<std::int64_t>> numbers(const Numbers& list) {
        return list.empty() ? 0 : builder_.CreateVector(list);
    }

    Offset<wire::Column> table(const Column& column) {
        const auto ref = wire_ref(column.component);
        return wire::CreateColumnDirect(builder_, &ref, unless_empty(column.data),
                                        column.field.empty() ? nullptr : column.field.c_str(),
                                        column.uniform, nullptr, unless_empty(column.offsets),
                                        unless_empty(column.capacities));
    }

    auto columns(const std::vector<Column>& list) {
        std::vector<Offset<wire::Column>> tables;
        tables.reserve(list.size());
        for (const auto& column : list) {
            tables.push_back(table(column));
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
                                  passage(filter.condition, filter.parameters));
    }

    Offset<flatbuffers::Vector<Offset<wire::ElementRange>>> ranges(
        const std::vector<ElementRange>& list) {
        std::vector<Offset<wire::ElementRange>> tables;
        for (const auto& range : list) {
            const auto ref = wire_ref(range.component);
            tables.push_back(wire::CreateElementRange(builder_, &ref, range.first, range.count));
        }
        return tables.empty() ? 0 : builder_.CreateVector(tables);
    }

    Offset<wire::Selection> table(const Selection& selection) {
        const auto components = refs(selection.components);
        const auto optional = refs(selection.optional);
        return wire::CreateSelection(builder_, components, optional, selection.others,
                                     selection.names, selection.ttls, ranges(selection.ranges));
    }

    Offset<wire::Define> table(const Define& define) {
        std::vector<Offset<wire::Component>> tables;
        tables.reserve(define.components.size());
        for (const auto& component : define.components) {
            tables.push_back(encode_description(builder_, component));
        }
        return wire::CreateDefineDirect(builder_, &tables);
    }

    Offset<wire::Migrate> table(const Migrate& migrate) {
        const std::vector tables{encode_description(builder_, migrate.component)};
        return wire::CreateMigrateDirect(builder_, &tables, 0, migrate.allow_loss, migrate.dry_run);
    }

    Offset<wire::Describe> table(const Describe& describe) {
        return wire::CreateDescribe(builder_, table(describe.names));
    }

    Offset<wire::Spawn> table(const Spawn& spawn) {
        const auto names = spawn.names ? table(*spawn.names) : 0;
        const auto ttls = numbers(spawn.ttls_us);
        const auto recipe = wire_ref(spawn.from_template.value_or(Ref{}));
        return wire::CreateSpawn(builder_, spawn.count, columns(spawn.columns), names,
                                 spawn.from_template ? &recipe : nullptr, ttls);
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
        return wire::CreateGet(builder_, type, whom, table(get.selection), get.skip,
                               get.dependents);
    }

    Offset<wire::Query> table(const Query& query) {
        const auto selection = query.selection ? table(*query.selection) : 0;
        const auto order = passage(query.order);
        return wire::CreateQuery(builder_, table(query.filter), selection, query.offset,
                                 query.limit, order, query.explain, true);
    }

    Offset<wire::Expect> table(const Expect& expect) {
        const auto [type, whom] = target(expect.target);
        const auto values = expect.columns.empty() ? 0 : columns(expect.columns);
        const auto parts = ranges(expect.ranges);
        const auto names = expect.names ? table(*expect.names) : 0;
        return wire::CreateExpect(builder_, type, whom, table(expect.filter), values, parts, names);
    }

    Offset<wire::ExpectCount> table(const ExpectCount& expect) {
        return wire::CreateExpectCount(builder_, table(expect.filter), expect.at_least,
                                       expect.at_most);
    }

    Offset<wire::Hash> table(const Hash& /*hash*/) { return wire::CreateHash(builder_); }

    Offset<wire::SetTtl> table(const SetTtl& set) {
        const auto [type, whom] = target(set.target);
        return wire::CreateSetTtl(builder_, type, whom, numbers(set.ttls_us), set.skip);
    }

    Offset<wire::Push> table(const Push& push) {
        const auto [type, whom] = target(push.target);
        return wire::CreatePush(builder_, type, whom, table(push.column), push.keep, push.skip);
    }

    Offset<wire::Pop> table(const Pop& pop) {
        const auto [type, whom] = target(pop.target);
        const auto ref = wire_ref(pop.component);
        return wire::CreatePop(builder_, type, whom, &ref, pop.count, pop.newest, pop.skip);
    }

    Offset<wire::Trim> table(const Trim& trim) {
        const auto [type, whom] = target(trim.target);
        const auto ref = wire_ref(trim.component);
        return wire::CreateTrim(builder_, type, whom, &ref, numbers(trim.lengths), trim.skip);
    }

    Offset<wire::SetAt> table(const SetAt& set) {
        const auto [type, whom] = target(set.target);
        const auto column = table(set.column);
        return wire::CreateSetAt(builder_, type, whom, column, numbers(set.indexes), set.skip);
    }

    Offset<wire::Insert> table(const Insert& insert) {
        const auto [type, whom] = target(insert.target);
        const auto column = table(insert.column);
        return wire::CreateInsert(builder_, type, whom, column, numbers(insert.indexes),
                                  insert.skip);
    }

    Offset<wire::EraseAt> table(const EraseAt& erase) {
        const auto [type, whom] = target(erase.target);
        const auto ref = wire_ref(erase.component);
        return wire::CreateEraseAt(builder_, type, whom, &ref, numbers(erase.indexes), erase.skip);
    }

    Offset<wire::EraseValue> table(const EraseValue& erase) {
        const auto [type, whom] = target(erase.target);
        return wire::CreateEraseValue(builder_, type, whom, table(erase.column), erase.skip);
    }

    Offset<wire::Update> table(const Update& update) {
        const auto [type, whom] = target(update.target);
        return wire::CreateUpdate(builder_, type, whom,
                                  passage(update.assignments, update.parameters), update.skip);
    }

    Offset<wire::Aggregate> table(const Aggregate& aggregate) {
        const auto filter = table(aggregate.filter);
        const auto by = passage(aggregate.by);
        return wire::CreateAggregate(builder_, filter, by, passage(aggregate.aggregates),
                                     aggregate.explain);
    }

    flatbuffers::FlatBufferBuilder& builder_;
    std::vector<Offset<wire::Parameter>> parameters_;
};

}  // namespace

std::vector<Frame> encode(std::span<const Command> request, std::uint64_t number,
                          std::size_t commands_per_frame, bool retry, bool allows_samples) {
    std::vector<Frame> frames;
    FrameBuilder frame(std::pmr::new_delete_resource());
    do {
        std::vector<Offset<wire::Command>> commands;
        for (const auto& command : request.first(std::min(request.size(), commands_per_frame))) {
            commands.push_back(Encoder(frame.builder()).command(command));
        }
        request = request.subspan(commands.size());
        frames.push_back(frame.finish(wire::CreateRequestDirect(
            frame.builder(), number, &commands, !request.empty(), nullptr, nullptr,
            retry && request.empty(), !allows_samples && request.empty())));
    } while (!request.empty());
    return frames;
}

Column column_of(Ref component, const std::vector<Bytes>& values) {
    Column column{.component = component, .offsets = {0}};
    for (const auto& value : values) {
        column.data.insert(column.data.end(), value.begin(), value.end());
        column.offsets.push_back(static_cast<std::uint32_t>(column.data.size()));
    }
    return column;
}

}  // namespace ecsd::model
