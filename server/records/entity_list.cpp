#include "records/entity_list.hpp"

#include <algorithm>

#include "base/raw_bytes.hpp"
#include "world/transaction/transaction.hpp"
#include "world/world.hpp"

namespace ecsd::records {
namespace {

enum class Form : std::uint8_t { plain = 0, runs = 1 };

struct StoredRun {
    Entity first;
    std::uint32_t count;
};

/// So that a few bad bytes cannot ask for gigabytes.
constexpr std::uint32_t max_run = 65'536;

/// How many of the first entities make a run, which also ends at each multiple of `max_run`.
std::size_t first_stored_run(std::span<const Entity> entities) {
    if (entities.size() == 1 || entities[1].slot != entities[0].slot + 1) {
        return 1;
    }
    const std::size_t room = max_run - entities.front().slot % max_run;
    return world::consecutive_handles(entities.first(std::min(entities.size(), room)));
}

}  // namespace

void write_entities(ByteWriter& out, std::span<const Entity> entities) {
    std::size_t runs = 0;
    for (auto rest = entities; !rest.empty(); ++runs) {
        rest = rest.subspan(first_stored_run(rest));
    }
    if (runs * sizeof(StoredRun) >= entities.size_bytes()) {
        out.put(Form::plain);
        out.count(entities.size());
        out.raw(std::as_bytes(entities));
        return;
    }
    out.put(Form::runs);
    out.count(runs);
    while (!entities.empty()) {
        const auto count = first_stored_run(entities);
        out.put(StoredRun{entities.front(), static_cast<std::uint32_t>(count)});
        entities = entities.subspan(count);
    }
}

void read_entities(ByteReader& in, std::vector<Entity>& entities) {
    entities.clear();
    const auto form = in.get<Form>();
    if (form == Form::plain) {
        const auto bytes = in.raw(in.count(sizeof(Entity)) * sizeof(Entity));
        entities.resize(bytes.size() / sizeof(Entity));
        std::ranges::copy(bytes, reinterpret_cast<std::byte*>(entities.data()));
        return;
    }
    if (form != Form::runs) {
        in.fail();
    }
    for (auto runs = in.count(sizeof(StoredRun)); runs > 0; --runs) {
        auto [entity, count] = in.get<StoredRun>();
        if (count > max_run || entities.size() + count > world::Limits::most_entities) {
            in.fail();
            return;
        }
        entities.resize(entities.size() + count);
        for (Entity& next : std::span{entities}.last(count)) {
            next = {entity.slot++, entity.generation};
        }
    }
}

StoredEntities StoredEntities::read(ByteReader& in) {
    StoredEntities list;
    const auto form = in.get<Form>();
    if (form == Form::plain) {
        list.handles_ = in.raw(in.count(sizeof(Entity)) * sizeof(Entity));
    } else if (form == Form::runs) {
        list.runs_ = in.raw(in.count(sizeof(StoredRun)) * sizeof(StoredRun));
    } else {
        in.fail();
    }
    return list;
}

std::uint64_t StoredEntities::size() const {
    std::uint64_t count = handles_.size() / sizeof(Entity);
    for (std::size_t at = 0; at < runs_.size(); at += sizeof(StoredRun)) {
        count += load<StoredRun>(&runs_[at]).count;
    }
    return count;
}

bool StoredEntities::has_any(const std::set<Entity>& wanted) const {
    for (std::size_t at = 0; at < handles_.size(); at += sizeof(Entity)) {
        if (wanted.contains(load<Entity>(&handles_[at]))) {
            return true;
        }
    }
    for (std::size_t at = 0; at < runs_.size(); at += sizeof(StoredRun)) {
        const auto [first, count] = load<StoredRun>(&runs_[at]);
        for (auto next = wanted.lower_bound(first);
             next != wanted.end() && next->slot - first.slot < count; ++next) {
            if (next->generation == first.generation) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace ecsd::records
