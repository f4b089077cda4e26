#include "records/entity_list.hpp"

#include "base/raw_bytes.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::records {
namespace {

enum class Form : std::uint8_t { plain = 0, runs = 1 };

struct StoredRun {
    Entity first;
    std::uint32_t count;
};

/// So that a few bad bytes cannot ask for gigabytes.
constexpr std::uint32_t max_run = 65'536;

/// A run also ends at each multiple of `max_run`.
bool follows(Entity previous, Entity next) {
    return next.slot == previous.slot + 1 && next.slot % max_run != 0 &&
           next.generation == previous.generation;
}

}  // namespace

void write_entities(ByteWriter& out, std::span<const Entity> entities) {
    std::size_t runs = entities.size();
    for (std::size_t i = 1; i < entities.size(); ++i) {
        runs -= follows(entities[i - 1], entities[i]) ? 1 : 0;
    }
    if (runs * sizeof(StoredRun) >= entities.size_bytes()) {
        out.put(Form::plain);
        out.count(entities.size());
        out.raw(std::as_bytes(entities));
        return;
    }
    out.put(Form::runs);
    out.count(runs);
    for (std::size_t begin = 0, end = 1; begin < entities.size(); begin = end++) {
        while (end < entities.size() && follows(entities[end - 1], entities[end])) {
            ++end;
        }
        out.put(StoredRun{entities[begin], static_cast<std::uint32_t>(end - begin)});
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
