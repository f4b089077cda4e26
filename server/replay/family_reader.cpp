#include "replay/family_reader.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "base/failure.hpp"
#include "base/overloaded.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "canonical/document.hpp"
#include "commands/restore/belongings.hpp"
#include "commands/rules/cascade.hpp"
#include "journal/files/interest.hpp"
#include "migration/conversion.hpp"
#include "records/operation_codec.hpp"
#include "replay/moment.hpp"
#include "replay/player.hpp"
#include "values/value_handles.hpp"

namespace ecsd::replay {
namespace {

using commands::PastFamily;

/// Replays only to the moment, and to just before each member's despawn. The rest of the journal
/// is read without a world.
class FamilyReader {
public:
    FamilyReader(const Recording& recording, Sequence moment)
        : recording_(recording), player_(recording, store_), moment_(moment) {}

    Result<PastFamily> read(const NamedEntity& root) && {
        ECSD_TRY(player_.seek(moment_));
        const auto found =
            root.name.empty() ? find_by_handle(root.handle) : find_by_name(root.name);
        ECSD_TRY(found);
        ECSD_TRY(collect(*found));
        ECSD_TRY(follow());
        ECSD_TRY(judge_despawned());
        ECSD_TRY(finish_values());
        return std::move(family_);
    }

private:
    using Kind = RestoreRemark::Kind;
    using Visit = std::function<Result<void>(const records::Operation&, Sequence)>;

    struct Revival {
        Entity as;
        Sequence sequence{};
    };

    /// Every revival is among the operations that it visits, whatever the interest.
    Result<void> for_each_later_operation(const journal::Interest& interest, const Visit& visit) {
        records::OperationReader operations;
        const auto read = [&](const journal::Record& record) -> Result<void> {
            records::ByteReader in(record.payload);
            const auto origin = records::Origin::read(in);
            while (true) {
                const auto operation = operations.next(in, origin);
                ECSD_TRY(operation);
                if (*operation == nullptr) {
                    return {};
                }
                ECSD_TRY(visit(**operation, record.sequence));
            }
        };
        Result<void> visited;
        const auto take = [&](const journal::Record& record) {
            visited = record.kind == journal::RecordKind::change ? read(record) : Result<void>{};
            return visited.has_value();
        };
        ECSD_TRY(recording_.read_after(moment_, take, &interest));
        return visited;
    }

    Result<Entity> find_by_name(const std::string& name) const {
        if (const auto slot = player_.world().names().find(name)) {
            return player_.world().entities().handle_at(*slot);
        }
        return failure(ErrorCode::unknown_name, "no entity was named {} at sequence {}",
                       in_quotes(name), number(moment_));
    }

    /// A handle that a later restore issued means the entity that came back under it.
    Result<Entity> find_by_handle(Entity handle) {
        const auto& entities = player_.world().entities();
        if (!handle) {
            return failure(ErrorCode::null_handle, "null handle: 0v0 is never an entity");
        }
        FlatHashMap<Entity, Entity> former;
        const auto note = [&](const records::Operation& operation, Sequence) {
            if (const auto* revive = std::get_if<records::Revive>(&operation)) {
                for (std::size_t i = 0;
                     i < std::min(revive->entities.size(), revive->former.size()); ++i) {
                    former[revive->entities[i]] = revive->former[i];
                }
            }
            return Result<void>{};
        };
        ECSD_TRY(entities.contains(handle) ? Result<void>{} : for_each_later_operation({}, note));
        Entity first = handle;
        for (auto left = former.size(); left > 0 && former.contains(first); --left) {
            first = former[first];
        }
        if (entities.contains(first)) {
            return first;
        }
        const bool was_dead = first.generation < entities.generation(first.slot);
        return failure(was_dead ? ErrorCode::stale_handle : ErrorCode::unissued_handle,
                       "{} {} at sequence {}; `ecsctl history {}` shows when it lived",
                       to_string(handle), was_dead ? "was already dead" : "did not exist yet",
                       number(moment_), to_string(first));
    }

    Result<void> collect(Entity root) {
        const world::World& world = player_.world();
        const auto entities = commands::with_dependents(world, {&root, 1}, work_);
        if (entities.size() > commands::max_restored_entities) {
            return failure(ErrorCode::limit_exceeded,
                           "{} had {} dependents, and a restore takes at most {} entities",
                           to_string(root), entities.size() - 1, commands::max_restored_entities);
        }
        auto catalog = world::redefined(world.catalog(), {}, world.catalog().id_bound());
        ECSD_TRY(catalog);
        catalog_ = std::move(*catalog);
        family_.report.sequence = moment_;
        family_.report.time = player_.ledger().time;
        family_.read_until = recording_.end();

        const commands::Anchors anchors(world);
        for (const Entity entity : entities) {
            auto& member = family_.members.emplace_back(PastFamily::Member{
                entity, std::string(world.names().of(entity.slot)),
                world::ttl_us(world.deadlines().of(entity.slot), player_.ledger().world_time)});
            member.anchors = anchors.of(entity);
            const auto holder = std::ranges::find_if(
                member.anchors, [&](Entity anchor) { return places_.contains(anchor); });
            member.holder = holder != member.anchors.end() ? places_[*holder] : 0;
            places_[entity] = static_cast<std::uint32_t>(family_.members.size() - 1);
            ECSD_TRY(collect_values(member));
        }
        return {};
    }

    Result<void> collect_values(PastFamily::Member& member) {
        const world::World& world = player_.world();
        world.for_each_component(member.past.slot,
                                 [&](ComponentId id) { member.values.push_back({id}); });
        std::ranges::sort(member.values, {}, &PastFamily::Value::component);
        for (auto& value : member.values) {
            OwnedValue stored;
            world.read(member.past.slot, value.component, stored);
            value.capacity = stored.capacity;
            value.bytes = std::move(stored.bytes);
            ECSD_TRY(weigh(sizeof value + value.bytes.size()));
            if (catalog_.is_sampled(value.component) && player_.lacks_samples()) {
                remark(Kind::old_sample, member, catalog_[value.component],
                       "gets an older value, since the samples of that moment are gone");
            }
        }
        return weigh(member.name.size());
    }

    Result<void> weigh(std::size_t bytes) {
        bytes_ += bytes;
        if (bytes_ > commands::max_restored_bytes) {
            return failure(ErrorCode::limit_exceeded,
                           "{} and its dependents hold more than the {} that a restore takes",
                           to_string(family_.members.front().past),
                           byte_size(commands::max_restored_bytes));
        }
        return {};
    }

    void remark(Kind kind, const PastFamily::Member& member, const Component& component,
                const std::string& text) {
        commands::add_remark(family_.report, {kind, member.past, component.name, Entity{},
                                              component.name + ' ' + text});
    }

    Result<void> follow() {
        journal::Interest interest;
        for (const auto& member : family_.members) {
            interest.entities.insert(member.past);
        }
        return for_each_later_operation(interest, [&](const auto& operation, Sequence sequence) {
            const Overloaded take{
                [&](const records::Define& define) -> Result<void> {
                    ECSD_TRY(catalog_.adopt(define.definition));
                    return {};
                },
                [&](const records::Redefine& redefine) { return migrate(redefine, sequence); },
                [&](const records::Despawn& despawn) {
                    for (const Entity entity : despawn.entities) {
                        if (places_.contains(entity)) {
                            despawned_at_[places_[entity]] = sequence;
                        }
                    }
                    return Result<void>{};
                },
                [&](const records::Revive& revive) -> Result<void> {
                    ECSD_TRY(records::check_operation(operation, catalog_));
                    note_revivals(revive, sequence, interest);
                    return {};
                },
                [](const auto&) { return Result<void>{}; }};
            return std::visit(take, operation);
        });
    }

    void note_revivals(const records::Revive& revive, Sequence sequence,
                       journal::Interest& interest) {
        for (std::size_t i = 0; i < revive.entities.size(); ++i) {
            revivals_[revive.former[i]] = {revive.entities[i], sequence};
            if (places_.contains(revive.former[i])) {
                const auto place = places_[revive.former[i]];
                places_[revive.entities[i]] = place;
                despawned_at_.erase(place);
                interest.entities.insert(revive.entities[i]);
            }
        }
    }

    /// The handle that an entity had after the change `until`, or last had.
    Entity handle_at(Entity entity, Sequence until) const {
        Sequence since{};
        for (const auto* next = revivals_.find(entity);
             next != nullptr && since < next->sequence && next->sequence <= until;
             next = revivals_.find(entity)) {
            entity = next->as;
            since = next->sequence;
        }
        return entity;
    }

    Result<void> migrate(const records::Redefine& redefine, Sequence sequence) {
        auto next = world::redefined(catalog_, redefine.changes, redefine.id_bound);
        ECSD_TRY(next);
        for (const auto& change : redefine.changes) {
            if (!change.to) {
                undefine(catalog_[change.from]);
            } else if (change.to->id != change.from) {
                ECSD_TRY(convert(catalog_[change.from], *change.to, sequence));
            }
        }
        catalog_ = std::move(*next);
        return {};
    }

    void undefine(const Component& component) {
        const auto is_its = [&](const auto& value) { return value.component == component.id; };
        for (auto& member : family_.members) {
            if (std::erase_if(member.values, is_its) > 0) {
                remark(Kind::undefined, member, component, "is left out: it is no longer defined");
            }
        }
    }

    Result<void> convert(const Component& from, const Component& to, Sequence sequence) {
        const auto conversion = Conversion::plan(from, to);
        ECSD_TRY(conversion);
        for (auto& member : family_.members) {
            const auto value =
                std::ranges::find(member.values, from.id, &PastFamily::Value::component);
            if (value == member.values.end()) {
                continue;
            }
            OwnedValue converted{&to};
            const auto loss =
                conversion->convert({&from, value->bytes, value->capacity}, converted);
            if (!loss) {
                return failure(ErrorCode::definition_conflict,
                               "the {} of {} cannot pass the migration at sequence {}: {}",
                               from.name, to_string(member.past), number(sequence),
                               loss.error().message);
            }
            if (!loss->empty()) {
                remark(Kind::loss, member, to,
                       fmt::format("loses data in the migration at sequence {}: {}",
                                   number(sequence), *loss));
            }
            bytes_ -= value->bytes.size();
            *value = {to.id, converted.capacity, std::move(converted.bytes)};
            ECSD_TRY(weigh(value->bytes.size()));
        }
        return {};
    }

    /// Whether a dead member had changed hands shows in the world just before its despawn.
    Result<void> judge_despawned() {
        std::map<Sequence, std::vector<std::uint32_t>> places_by_change;
        for (const auto& [place, sequence] : despawned_at_) {
            places_by_change[sequence].push_back(place);
        }
        for (const auto& [sequence, places] : places_by_change) {
            const Sequence before{number(sequence) - 1};
            ECSD_TRY(player_.seek(before));
            const auto follow = [&](Entity past) { return handle_at(past, before); };
            const commands::Belongings belongings(player_.world(), family_.members, follow, work_);
            for (const auto place : places) {
                auto& member = family_.members[place];
                const Entity entity = follow(member.past);
                member.fate = PastFamily::Fate::despawned;
                if (player_.world().entities().contains(entity) &&
                    belongings.has_changed_hands(entity)) {
                    member.fate = PastFamily::Fate::strayed;
                    member.last_holders = belongings.holders_of(entity);
                }
            }
        }
        return {};
    }

    void note_successor(Entity past) {
        if (revivals_.contains(past)) {
            family_.successors[past] = handle_at(past, family_.read_until);
        }
    }

    Result<void> finish_values() {
        for (auto& member : family_.members) {
            note_successor(member.past);
            for (const Entity anchor : member.anchors) {
                note_successor(anchor);
            }
            for (auto& value : member.values) {
                const Component& component = catalog_[value.component];
                ECSD_TRY(sort_keys(member, component, value));
                for_each_handle(component, value.bytes,
                                [&](const std::byte* at) { note_successor(load<Entity>(at)); });
            }
        }
        return {};
    }

    /// A vector may have got its key since, which converts nothing.
    static Result<void> sort_keys(const PastFamily::Member& member, const Component& component,
                                  PastFamily::Value& value) {
        if (!component.document) {
            return {};
        }
        std::vector<std::byte> sorted;
        if (const auto done = append_canonical(*component.document, value.bytes, {}, sorted);
            !done) {
            return failure(ErrorCode::definition_conflict, "the {} of {} no longer fits: {}",
                           component.name, to_string(member.past), done.error().message);
        }
        value.bytes = std::move(sorted);
        return {};
    }

    const Recording& recording_;
    OfflineStore store_;
    Player player_;
    Sequence moment_;
    world::Budget work_ = world::Budget::unlimited();

    PastFamily family_;
    std::size_t bytes_ = 0;
    /// As far as the journal has been read.
    Catalog catalog_;
    /// Of the members, by every handle that they have had.
    FlatHashMap<Entity, std::uint32_t> places_;
    /// By the places of the members that are dead.
    std::map<std::uint32_t, Sequence> despawned_at_;
    /// All since the moment, by their former handles.
    FlatHashMap<Entity, Revival> revivals_;
};

}  // namespace

Result<PastFamily> read_family(const Recording& recording,
                               const commands::FamilyQuestion& question) {
    const auto moment = find_moment(recording, question.moment);
    ECSD_TRY(moment);
    if (recording.damage()) {
        return *recording.damage();
    }
    if (*moment < recording.oldest().sequence) {
        return failure(ErrorCode::history_lost,
                       "sequence {} is kept, but the changes after it are {}, so a restore cannot "
                       "tell what has changed hands or come back; read it with `get --at`, or "
                       "choose sequence {} or later",
                       number(*moment), recording.describe_loss(),
                       number(recording.oldest().sequence));
    }
    return FamilyReader(recording, *moment).read(question.root);
}

}  // namespace ecsd::replay
