#include "base/failure.hpp"
#include "records/entity_list.hpp"
#include "records/operation.hpp"
#include "records/operation_format.hpp"
#include "types/description_codec.hpp"

namespace ecsd::commands {
namespace {

constexpr std::size_t least_values_bytes = 13;

Result<Component> read_definition(std::span<const std::byte> bytes) {
    // A copy, because FlatBuffers needs it aligned.
    std::vector<std::uint64_t> aligned(bytes.size() / sizeof(std::uint64_t) + 1);
    auto* const data = reinterpret_cast<std::uint8_t*>(aligned.data());
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(data));
    if (bytes.size() > max_frame_bytes ||
        !flatbuffers::Verifier(data, bytes.size()).VerifyBuffer<wire::Component>(nullptr)) {
        return failure(ErrorCode::damaged, "a definition is not a valid FlatBuffer");
    }
    return decode_description(*flatbuffers::GetRoot<wire::Component>(data));
}

template <class T>
world::Numbers<T> read_stored_numbers(ByteReader& in) {
    return {in.raw(in.count(sizeof(T)) * sizeof(T))};
}

world::Values read_part(ByteReader& in, std::size_t entities) {
    world::Values part{in.get<ComponentId>(), in.get<std::uint32_t>(), in.get<std::uint32_t>()};
    const auto form = in.get<std::uint8_t>();
    part.uniform = (form & uniform_bit) != 0;
    if ((form & extents_bit) == 0) {
        part.data = in.raw(part.size * (part.uniform ? 1 : entities));
    } else {
        part.data = in.blob();
        part.offsets = read_stored_numbers<std::uint32_t>(in);
        part.capacities = read_stored_numbers<std::uint32_t>(in);
    }
    return part;
}

void read_values(ByteReader& in, Operation& operation) {
    for (auto count = in.count(least_values_bytes); count > 0 && in.ok(); --count) {
        operation.values.push_back(read_part(in, operation.entities.size()));
    }
}

Result<void> read_redefinitions(ByteReader& in, Operation& operation) {
    operation.id_bound = in.get<std::uint32_t>();
    for (auto count = in.count(sizeof(ComponentId)); count > 0 && in.ok(); --count) {
        auto& change =
            operation.redefinitions.emplace_back(world::Redefinition{in.get<ComponentId>()});
        if (in.flag()) {
            auto definition = read_definition(in.blob());
            ECSD_TRY(definition);
            change.to = std::move(*definition);
        }
    }
    return {};
}

void clear_lists(Operation& operation) {
    operation.entities.clear();
    operation.values.clear();
    operation.components.clear();
    operation.names.clear();
    operation.redefinitions.clear();
}

/// All that follows the kind. Bytes that cannot be read leave `in` failed.
Result<void> read_body(ByteReader& in, Operation& operation) {
    using Kind = Operation::Kind;
    if (operation.kind != Kind::define && operation.kind != Kind::redefine &&
        operation.kind != Kind::update_matches) {
        read_entities(in, operation.entities);
    }
    switch (operation.kind) {
        case Kind::define: {
            auto definition = read_definition(in.blob());
            ECSD_TRY(definition);
            operation.definition = std::move(*definition);
            break;
        }
        case Kind::spawn:
        case Kind::set:
            read_values(in, operation);
            break;
        case Kind::remove:
            for (auto count = in.count(sizeof(ComponentId)); count > 0; --count) {
                operation.components.push_back(in.get<ComponentId>());
            }
            break;
        case Kind::despawn:
            break;
        case Kind::rename:
            while (operation.names.size() < operation.entities.size() && in.ok()) {
                operation.names.push_back(in.text());
            }
            break;
        case Kind::edit:
            operation.edit = {world::Edit::Kind{in.get<std::uint8_t>()},
                              read_part(in, operation.entities.size()),
                              read_stored_numbers<std::int64_t>(in)};
            break;
        case Kind::retime:
            operation.deadlines = read_stored_numbers<world::WorldTime>(in);
            break;
        case Kind::redefine:
            ECSD_TRY(read_redefinitions(in, operation));
            break;
        case Kind::update_matches:
            operation.filter = FilterSpec::read(in);
            operation.match_count = in.get<std::uint64_t>();
            [[fallthrough]];
        case Kind::update:
            operation.assignments = Assignments::read(in);
            break;
        default:
            in.fail();
    }
    return {};
}

}  // namespace

bool is_end_of_operations(const ByteReader& in) {
    return !in.rest().empty() && in.rest().front() == std::byte{end_of_list};
}

Result<bool> read_operation(ByteReader& in, Operation& operation) {
    const auto kind = in.get<std::uint8_t>();
    if (kind == end_of_list && in.ok()) {
        return false;
    }
    operation.kind = Operation::Kind{kind};
    clear_lists(operation);
    ECSD_TRY(read_body(in, operation));
    if (!in.ok()) {
        return failure(ErrorCode::damaged, "an operation of kind {} cannot be read", kind);
    }
    return true;
}

}  // namespace ecsd::commands
