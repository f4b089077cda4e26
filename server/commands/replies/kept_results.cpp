#include "commands/replies/kept_results.hpp"

#include <algorithm>
#include <vector>

#include "base/failure.hpp"
#include "commands/actions/actions.hpp"
#include "commands/replies/handle_rows.hpp"
#include "commands/restore/stored_report.hpp"
#include "records/entity_list.hpp"
#include "wire/restoration_codec.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::commands {
namespace {

enum class PartForm : std::uint8_t {
    count = 0,
    spawned = 1,
    skipped = 2,
    defined = 3,
    popped = 4,
    restored = 5
};

void write_part(records::ByteWriter& out, const wire::ResultPart& part) {
    out.put(part.command());
    out.put(part.count());
    const auto* rows = part.output_as_Rows();
    if (rows != nullptr && rows->columns() != nullptr) {
        out.put(PartForm::popped);
        records::write_entities(out, view(rows->handles()));
        const wire::Column& column = *rows->columns()->Get(0);
        out.put(column.component()->id());
        out.put(column.component()->revision());
        out.blob(view(column.data()));
    } else if (rows != nullptr) {
        out.put(PartForm::spawned);
        records::write_entities(out, view(rows->handles()));
    } else if (const auto* skipped = part.output_as_Skipped()) {
        out.put(PartForm::skipped);
        out.count(skipped->targets()->size());
        out.raw(std::as_bytes(std::span{skipped->targets()->Data(),
                                        skipped->targets()->size() * sizeof(wire::Skip)}));
    } else if (const auto* defined = part.output_as_Descriptions()) {
        out.put(PartForm::defined);
        out.count(defined->components()->size());
        for (const auto* component : *defined->components()) {
            out.put(component->ref()->id());
        }
    } else if (const auto* report = part.output_as_Restoration()) {
        out.put(PartForm::restored);
        store_report(out, decode_restoration(*report));
    } else {
        out.put(PartForm::count);
    }
}

void recall_skipped(records::ByteReader& in, ReplyWriter& reply) {
    std::vector<wire::Skip> targets(in.count(sizeof(wire::Skip)));
    for (auto& target : targets) {
        target = in.get<wire::Skip>();
    }
    auto& builder = reply.prepare(targets.size() * sizeof(wire::Skip)).builder();
    reply.add(0, wire::CreateSkippedDirect(builder, &targets));
}

void recall_defined(records::ByteReader& in, const Catalog& catalog, std::uint64_t count,
                    ReplyWriter& reply) {
    std::vector<const Component*> components;
    for (auto left = in.count(sizeof(ComponentId)); left > 0; --left) {
        const auto id = in.get<std::uint32_t>();
        // One that has been migrated since can no longer be described.
        if (catalog.contains(ComponentId{id})) {
            components.push_back(&catalog[ComponentId{id}]);
        }
    }
    write_descriptions(reply, components, count);
}

}  // namespace

void write_results(records::ByteWriter& out, const Frames& reply,
                   std::span<const std::uint32_t> kept) {
    for (const Frame& frame : reply) {
        for (const auto* part : *frame.message().body_as_Reply()->results()) {
            if (std::ranges::binary_search(kept, part->command())) {
                write_part(out, *part);
            }
        }
    }
}

Result<void> recall_results(std::span<const std::byte> results, const Sight& sight,
                            ReplyWriter& reply) {
    records::ByteReader in(results);
    std::vector<Entity> entities;
    bool is_readable = true;
    while (!in.rest().empty()) {
        reply.begin_command(in.get<std::uint32_t>());
        const auto count = in.get<std::uint64_t>();
        switch (in.get<PartForm>()) {
            case PartForm::count:
                reply.add(count);
                break;
            case PartForm::spawned:
                records::read_entities(in, entities);
                write_handles(reply, entities);
                break;
            case PartForm::skipped:
                recall_skipped(in, reply);
                break;
            case PartForm::defined:
                recall_defined(in, sight.catalog(), count, reply);
                break;
            case PartForm::popped: {
                records::read_entities(in, entities);
                const auto component = in.get<wire::ComponentRef>();
                write_popped(reply, component, entities, in.blob());
                is_readable = is_readable && sight.reads(ComponentId{component.id()});
                break;
            }
            case PartForm::restored:
                write_report(reply, load_report(in));
                is_readable = is_readable && sight.rights()->sees_all();
                break;
            default:
                in.fail();
        }
    }
    if (!in.ok() || !is_readable) {
        return failure(ErrorCode::outcome_unknown,
                       "the request was applied, but its results cannot be read");
    }
    return {};
}

}  // namespace ecsd::commands
