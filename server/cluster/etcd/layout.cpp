#include "cluster/etcd/layout.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::cluster {
namespace {

using nlohmann::json;

/// It rises when a member that ignored a change could do harm.
constexpr std::uint64_t record_format = 1;
constexpr std::array<std::string_view, 3> activity_names{"waiting", "following", "leading"};

std::string text_of(const json& value) {
    return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

json seat_json(const Seat& seat) {
    return {{"id", to_string(seat.id)}, {"address", seat.address}};
}

// These throw `json::exception` or `std::invalid_argument`.

void require_field(bool is_right, const char* name) {
    if (!is_right) {
        throw std::invalid_argument(
            fmt::format("its \"{}\" is not one that this ecsd knows", name));
    }
}

std::uint64_t count_in(const json& object, const char* name) {
    require_field(object.at(name).is_number_unsigned(), name);
    return object.at(name).get<std::uint64_t>();
}

Id id_in(const json& object, const char* name) {
    const auto id = parse_id(object.at(name).get<std::string>());
    require_field(id.has_value(), name);
    return id.value_or(Id{});
}

Seat seat_from(const json& object) {
    return {id_in(object, "id"), object.at("address").get<std::string>()};
}

ClusterRecord record_from(const json& object) {
    require_field(count_in(object, "format") == record_format, "format");
    require_field(object.at("in_sync").is_array(), "in_sync");
    std::vector<Seat> in_sync;
    for (const auto& seat : object.at("in_sync")) {
        in_sync.push_back(seat_from(seat));
    }
    ClusterRecord record;
    record.world = id_in(object, "world");
    record.term = count_in(object, "term");
    record.leader = seat_from(object.at("leader"));
    record.in_sync = in_sync;
    record.successor = id_in(object, "successor");
    record.recovery_term = count_in(object, "recovery_term");
    record.may_have_lost_handles = object.at("may_have_lost_handles").get<bool>();
    record.committed = Sequence{count_in(object, "committed")};
    return record;
}

Presence presence_from(const json& object) {
    const auto* const activity =
        std::ranges::find(activity_names, object.at("activity").get<std::string>());
    require_field(activity != activity_names.end(), "activity");
    Presence presence;
    presence.id = id_in(object, "id");
    presence.address = object.at("address").get<std::string>();
    presence.world = id_in(object, "world");
    presence.term = count_in(object, "term");
    presence.revision = count_in(object, "revision");
    presence.activity = static_cast<Activity>(activity - activity_names.begin());
    presence.is_fit = object.at("is_fit").get<bool>();
    presence.end = {count_in(object, "epoch_term"), count_in(object, "index")};
    presence.sequence = Sequence{count_in(object, "sequence")};
    presence.is_busy = object.at("is_busy").get<bool>();
    presence.doubt = count_in(object, "doubt");
    for (const auto& answer : object.at("answers")) {
        require_field(answer.is_number_unsigned(), "answers");
        presence.answers.push_back(answer.get<std::uint64_t>());
    }
    return presence;
}

template <class Value>
Result<Value> read_entry(const Etcd::Entry& entry, Value (*from)(const json&)) {
    try {
        return from(json::parse(entry.value));
    } catch (const json::exception& error) {
        return Error{ErrorCode::damaged, in_quotes(error.what())};
    } catch (const std::invalid_argument& error) {
        return Error{ErrorCode::damaged, error.what()};
    }
}

}  // namespace

Keys::Keys(std::string_view cluster_name)
    : prefix(fmt::format("/ecsd/{}/", cluster_name)),
      record(prefix + "record"),
      leader(prefix + "leader"),
      members(prefix + "members/") {}

std::string stored_form(const ClusterRecord& record) {
    // Naming every field here stops the build when there is a new one.
    const auto& [world, term, leader, in_sync, successor, recovery_term, lost_handles, committed] =
        record;
    auto seats = json::array();
    for (const auto& seat : in_sync) {
        seats.push_back(seat_json(seat));
    }
    return text_of({{"format", record_format},
                    {"world", to_string(world)},
                    {"term", term},
                    {"leader", seat_json(leader)},
                    {"in_sync", seats},
                    {"successor", to_string(successor)},
                    {"recovery_term", recovery_term},
                    {"may_have_lost_handles", lost_handles},
                    {"committed", number(committed)}});
}

std::string stored_form(const Presence& presence) {
    const auto& [id, address, world, term, revision, activity, is_fit, end, sequence, is_busy,
                 doubt, answers] = presence;
    return text_of({{"id", to_string(id)},
                    {"address", address},
                    {"world", to_string(world)},
                    {"term", term},
                    {"revision", revision},
                    {"activity", activity_names.at(static_cast<std::size_t>(activity))},
                    {"is_fit", is_fit},
                    {"epoch_term", end.term},
                    {"index", end.index},
                    {"sequence", number(sequence)},
                    {"is_busy", is_busy},
                    {"doubt", doubt},
                    {"answers", answers}});
}

Result<View> view_of(const Keys& keys, const Etcd::Entries& entries) {
    View view;
    for (const auto& entry : entries) {
        if (entry.key == keys.record) {
            const auto record = read_entry(entry, record_from);
            if (!record) {
                return failure(ErrorCode::damaged, "cannot understand the record {} in etcd: {}",
                               keys.record, record.error().message);
            }
            view.record = *record;
            view.revision = entry.revision;
        } else if (entry.key == keys.leader) {
            view.is_leased = true;
        } else if (entry.key.starts_with(keys.members)) {
            if (const auto presence = read_entry(entry, presence_from)) {
                view.present.push_back(*presence);
            }
        }
    }
    return view;
}

}  // namespace ecsd::cluster
