#include "journal/segments/summary.hpp"

#include <algorithm>
#include <string_view>
#include <variant>

#include <xxhash.h>

#include "base/overloaded.hpp"
#include "query/planner/needs.hpp"
#include "records/entity_list.hpp"
#include "records/origin.hpp"
#include "records/outline.hpp"

namespace ecsd::journal {
namespace {

/// Runs are merged when there are this many more than twice what the last merge left.
constexpr std::size_t unmerged_runs = 65'536;

std::uint32_t name_hash(std::string_view name) {
    return static_cast<std::uint32_t>(XXH3_64bits(name.data(), name.size()));
}

std::set<ComponentId> needs_of(const records::UpdateMatches& update) {
    const auto read = query::components_needed(update.assignments.trees);
    std::set<ComponentId> needs(read.begin(), read.end());
    needs.insert(update.filter.all_of.begin(), update.filter.all_of.end());
    return needs;
}

bool has_wanted_name(ByteReader& in, const Interest& interest) {
    const auto hashes = in.raw(in.varint() * sizeof(std::uint32_t));
    return std::ranges::any_of(interest.names, [&](const auto& name) {
        const auto wanted = name_hash(name);
        for (ByteReader each(hashes); !each.rest().empty();) {
            if (each.get<std::uint32_t>() == wanted) {
                return true;
            }
        }
        return false;
    });
}

bool has_wanted_filter(ByteReader& in, const Interest& interest) {
    for (auto filters = in.varint(); filters > 0 && in.ok(); --filters) {
        bool could_match = true;
        for (auto needs = in.varint(); needs > 0 && in.ok(); --needs) {
            could_match &= interest.components.contains(static_cast<ComponentId>(in.varint()));
        }
        if (could_match) {
            return true;
        }
    }
    return false;
}

bool has_wanted_slot(ByteReader& in, const Interest& interest) {
    auto wanted = interest.entities.begin();
    for (std::uint64_t end = 0; wanted != interest.entities.end() && !in.rest().empty();) {
        const auto gap = in.varint();
        const auto first = end + gap / 2;
        end = first + 1 + (gap % 2 == 1 ? in.varint() : 0);
        while (wanted != interest.entities.end() && wanted->slot < first) {
            ++wanted;
        }
        if (wanted != interest.entities.end() && wanted->slot < end) {
            return true;
        }
    }
    return false;
}

bool may_concern(const records::Piece& piece, const Interest& interest) {
    using Role = records::Piece::Role;
    switch (piece.role) {
        case Role::targets: {
            ByteReader in(piece.bytes.subspan(sizeof(records::Kind)));
            return !interest.entities.empty() &&
                   records::StoredEntities::read(in).has_any(interest.entities);
        }
        case Role::names:
            for (ByteReader in(piece.bytes); !in.rest().empty();) {
                if (interest.names.contains(in.text())) {
                    return true;
                }
            }
            return false;
        case Role::filter:
            return !interest.components.empty();
        case Role::unknown:
            return true;
        default:
            return false;
    }
}

}  // namespace

void Summariser::add(const Record& record) {
    if (record.kind != RecordKind::change) {
        concerns_all_ = concerns_all_ || record.kind != RecordKind::clock;
        return;
    }
    ByteReader in(record.payload);
    const auto origin = records::Origin::read(in);
    auto operation = operations_.next(in, origin);
    for (; operation && *operation != nullptr; operation = operations_.next(in, origin)) {
        add(**operation);
    }
    // Whoever reads it is then told what is wrong with it.
    concerns_all_ = concerns_all_ || !operation;
}

void Summariser::add(const records::Operation& operation) {
    std::visit(Overloaded{[&](const records::Define&) { concerns_all_ = true; },
                          [&](const records::Redefine&) { concerns_all_ = true; },
                          [&](const records::Revive&) { concerns_all_ = true; },
                          [&](const records::UpdateMatches& update) {
                              if (filters_.size() <= max_summarised_filters) {
                                  filters_.insert(needs_of(update));
                              }
                          },
                          [&](const records::Rename& rename) {
                              add(rename.entities);
                              for (const auto name : rename.names) {
                                  name_hashes_.insert(name_hash(name));
                              }
                          },
                          [&](const auto& listed) { add(listed.entities); }},
               operation);
}

void Summariser::add(records::Entities entities) {
    for (const Entity entity : entities) {
        if (!runs_.empty() && entity.slot == runs_.back().last + std::uint64_t{1}) {
            runs_.back().last = entity.slot;
        } else {
            runs_.push_back({entity.slot, entity.slot});
        }
    }
    if (runs_.size() > 2 * merged_runs_ + unmerged_runs) {
        merge_runs();
    }
}

void Summariser::merge_runs() {
    std::ranges::sort(runs_, {}, &Run::first);
    merged_runs_ = 0;
    for (const Run run : runs_) {
        if (merged_runs_ > 0 && run.first <= runs_[merged_runs_ - 1].last + std::uint64_t{1}) {
            runs_[merged_runs_ - 1].last = std::max(runs_[merged_runs_ - 1].last, run.last);
        } else {
            runs_[merged_runs_++] = run;
        }
    }
    runs_.resize(merged_runs_);
}

void Summariser::finish(ByteWriter& out) {
    if (filters_.size() > max_summarised_filters) {
        filters_ = {std::set<ComponentId>{}};
    }
    out.put(std::uint8_t{concerns_all_});
    out.varint(name_hashes_.size());
    for (const auto hash : name_hashes_) {
        out.put(hash);
    }
    out.varint(filters_.size());
    for (const auto& needs : filters_) {
        out.varint(needs.size());
        for (const auto component : needs) {
            out.varint(static_cast<std::uint32_t>(component));
        }
    }
    merge_runs();
    std::uint64_t end = 0;
    for (const auto [first, last] : runs_) {
        out.varint((first - end) * 2 + (last > first ? 1 : 0));
        if (last > first) {
            out.varint(last - first);
        }
        end = last + std::uint64_t{1};
    }
    *this = {};
}

bool may_concern(std::span<const std::byte> summary, const Interest& interest) {
    ByteReader in(summary);
    return in.flag() || has_wanted_name(in, interest) ||
           (has_wanted_filter(in, interest) && !interest.components.empty()) ||
           has_wanted_slot(in, interest) || !in.ok();
}

bool may_concern(const Record& record, const Interest& interest) {
    if (record.kind != RecordKind::change) {
        return record.kind != RecordKind::clock;
    }
    bool is_found = false;
    records::outline(record.payload, [&](const records::Piece& piece) {
        is_found = may_concern(piece, interest);
        return !is_found;
    });
    return is_found;
}

}  // namespace ecsd::journal
