#include "commands/restore/past_family.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "commands/restore/stored_report.hpp"
#include "records/bytes.hpp"
#include "records/entity_list.hpp"

namespace ecsd::commands {
namespace {

void write_named(records::ByteWriter& out, const NamedEntity& entity) {
    out.put(entity.handle);
    out.text(entity.name);
}

NamedEntity read_named(records::ByteReader& in) {
    return {in.get<Entity>(), std::string(in.text())};
}

void write_member(records::ByteWriter& out, const PastFamily::Member& member) {
    out.put(member.past);
    out.text(member.name);
    out.put(member.ttl_us);
    out.count(member.values.size());
    for (const auto& value : member.values) {
        out.put(value.component);
        out.put(value.capacity);
        out.blob(value.bytes);
    }
    records::write_entities(out, member.anchors);
    out.put(member.holder);
    out.put(member.fate);
    out.count(member.last_holders.size());
    for (const auto& holder : member.last_holders) {
        write_named(out, holder);
    }
}

PastFamily::Member read_member(records::ByteReader& in) {
    PastFamily::Member member{in.get<Entity>(), std::string(in.text()), in.get<std::int64_t>()};
    member.values.resize(in.count(sizeof(ComponentId)));
    for (auto& value : member.values) {
        value.component = in.get<ComponentId>();
        value.capacity = in.get<std::uint32_t>();
        const auto bytes = in.blob();
        value.bytes.assign(bytes.begin(), bytes.end());
    }
    records::read_entities(in, member.anchors);
    member.holder = in.get<std::uint32_t>();
    member.fate = in.get<PastFamily::Fate>();
    for (auto count = in.count(sizeof(Entity)); count > 0; --count) {
        member.last_holders.push_back(read_named(in));
    }
    return member;
}

}  // namespace

std::vector<std::byte> FamilyQuestion::encode() const {
    records::ByteWriter out;
    write_named(out, root);
    out.text(moment);
    return {out.bytes().begin(), out.bytes().end()};
}

FamilyQuestion FamilyQuestion::decode(std::span<const std::byte> bytes) {
    records::ByteReader in(bytes);
    return {read_named(in), std::string(in.text())};
}

std::size_t PastFamily::dead_count() const {
    return members.size() - std::ranges::count(members, Fate::alive, &Member::fate);
}

std::vector<std::byte> PastFamily::encode() const {
    records::ByteWriter out;
    out.count(members.size());
    for (const Member& member : members) {
        write_member(out, member);
    }
    out.count(successors.size());
    for (const auto& [past, newest] : successors) {
        out.put(past);
        out.put(newest);
    }
    store_report(out, report);
    out.put(read_until);
    return {out.bytes().begin(), out.bytes().end()};
}

Result<PastFamily> PastFamily::decode(std::span<const std::byte> bytes) {
    records::ByteReader in(bytes);
    PastFamily family;
    for (auto count = in.count(sizeof(Entity)); count > 0; --count) {
        family.members.push_back(read_member(in));
    }
    for (auto count = in.count(2 * sizeof(Entity)); count > 0; --count) {
        const auto past = in.get<Entity>();
        family.successors[past] = in.get<Entity>();
    }
    family.report = load_report(in);
    family.read_until = in.get<Sequence>();
    if (!in.ok() || family.members.empty()) {
        return failure(ErrorCode::damaged, "the answer of the reader of the past cannot be read");
    }
    return family;
}

void add_remark(Restoration& report, RestoreRemark remark) {
    if (report.remarks.size() < max_listed_in_report) {
        report.remarks.push_back(std::move(remark));
    } else {
        ++report.unlisted;
    }
}

}  // namespace ecsd::commands
