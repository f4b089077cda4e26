#include "server/migration/migrating_server.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/name_match.hpp"
#include "json/json_parser.hpp"
#include "json/value_reader.hpp"
#include "json/value_writer.hpp"
#include "schema_file/schema_reader.hpp"
#include "types/description_codec.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::test {
namespace {

OwnedValue value_from(const Component& component, const std::string& json) {
    OwnedValue value{&component};
    const auto tape = parse_json(json).value();
    ValueReader{}.read(tape.root(), value).value();
    return value;
}

std::string json_of(ComponentValue value) {
    std::string json;
    write_json(json, value);
    return json;
}

}  // namespace

std::vector<Component> parsed(const std::string& fbs) {
    const auto declarations = cli::parse_schema("s.fbs", fbs).value();
    std::vector<Component> components(declarations.size());
    std::ranges::transform(declarations, components.begin(), &cli::Declaration::component);
    return components;
}

void require_accepted(const std::optional<Error>& refusal) {
    if (refusal) {
        FAIL(refusal->message);
    }
}

std::vector<Frame> Migration::encode(std::uint64_t number, bool is_retry) const {
    FrameBuilder frame(std::pmr::new_delete_resource());
    auto& builder = frame.builder();
    std::vector<flatbuffers::Offset<wire::Component>> tables;
    tables.reserve(components.size());
    for (const auto& component : components) {
        tables.push_back(encode_description(builder, component));
    }
    model::Bytes data;
    std::vector<std::uint32_t> offsets{0};
    for (const auto& name : undefine) {
        data.insert(data.end(), name.begin(), name.end());
        offsets.push_back(static_cast<std::uint32_t>(data.size()));
    }
    const auto action = wire::CreateMigrateDirect(
        builder, &tables, wire::CreateStringsDirect(builder, &data, &offsets), allow_loss, dry_run);
    const std::vector list{wire::CreateCommand(builder, wire::Action::Migrate, action.Union())};
    // The last frame of these ends the request, so it gives way to the migration's.
    auto earlier = first;
    earlier.emplace_back(model::Hash{});
    auto frames = model::encode(earlier, number, 1);
    frames.back() = frame.finish(wire::CreateRequestDirect(builder, number, &list, true));
    std::ranges::move(model::encode(then, number, SIZE_MAX, is_retry), std::back_inserter(frames));
    return frames;
}

MigrationReply MigratingServer::migrate(const Migration& migration) {
    const auto frames = execute(migration.encode(++last_number_));
    MigrationReply reply{model::decode(frames)};
    for (const Frame& frame : frames) {
        for (const auto* part : elements(frame.message().body_as_Reply()->results())) {
            const auto* plan = part->output_as_Plan();
            for (const auto* change : elements(plan != nullptr ? plan->changes() : nullptr)) {
                const auto* first_lossy = change->first_lossy_entity();
                reply.plan[std::string(without_namespace(view(change->component())))] = {
                    change->entities(),
                    change->lossy_entities(),
                    {first_lossy->slot(), first_lossy->generation()}};
            }
        }
    }
    return reply;
}

model::Reply MigratingServer::must_run(const model::Request& request) {
    auto reply = model::decode(execute(model::encode(request, ++last_number_)));
    require_accepted(reply.error);
    return reply;
}

const Component& MigratingServer::component(const std::string& name) const {
    return *store.world().catalog().find(name).value();
}

model::Ref MigratingServer::ref(const std::string& name) const {
    return {static_cast<std::uint32_t>(component(name).id), component(name).revision};
}

model::Column MigratingServer::column(const std::string& name, const std::string& json) const {
    const auto value = value_from(component(name), json);
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(value.bytes.data());
    auto result = model::uniform(ref(name), {bytes, bytes + value.bytes.size()});
    if (value.capacity != 0) {
        result.capacities = {value.capacity};
    }
    return result;
}

std::map<std::string, std::string> MigratingServer::values(Entity entity) const {
    std::map<std::string, std::string> found;
    OwnedValue value;
    store.world().for_each_component(entity.slot, [&](ComponentId held) {
        store.world().read(entity.slot, held, value);
        found[value.component->short_name] = json_of(value);
    });
    return found;
}

std::string MigratingServer::respelled(const std::string& name, const std::string& json) const {
    return json_of(value_from(component(name), json));
}

std::string MigratingServer::fingerprint() {
    const auto& world = store.world();
    world.validate();
    auto text = fmt::format("{} {} {}", hash(), sequence(), world.catalog().id_bound());
    for (const auto* defined : world.catalog().all()) {
        text += fmt::format("\n{} {} {}.{}", defined->name, defined->short_name,
                            static_cast<std::uint32_t>(defined->id), defined->revision);
        for (const Entity owner : world.owners(defined->id)) {
            text += " " + to_string(owner);
        }
    }
    return text;
}

}  // namespace ecsd::test
