#include "operation.hpp"

#include "description_codec.hpp"
#include "entity_list.hpp"
#include "failure.hpp"

namespace ecsd::commands {
namespace {

using Kind = Operation::Kind;

constexpr std::uint8_t end_of_list = 0;
constexpr std::size_t least_values_bytes = 13;
constexpr unsigned uniform_bit = 1;
constexpr unsigned extents_bit = 2;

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

template <class T>
void write_numbers(ByteWriter& out, world::Numbers<T> numbers) {
    out.count(numbers.size());
    out.raw(numbers.bytes);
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

}  // namespace

bool OperationWriter::begin(Kind kind, std::span<const Entity> entities) {
    if (out_ == nullptr || entities.empty()) {
        return false;
    }
    out_->put(kind);
    write_entities(*out_, entities);
    return true;
}

void OperationWriter::write(std::span<const world::Values> values) {
    out_->count(values.size());
    for (const auto& part : values) {
        write(part);
    }
}

void OperationWriter::write(const world::Values& part) {
    const bool has_extents =
        !part.offsets.empty() || !part.capacities.empty() || (part.size == 0 && !part.data.empty());
    out_->put(part.component);
    out_->put(part.offset);
    out_->put(part.size);
    out_->put(static_cast<std::uint8_t>((part.uniform ? uniform_bit : 0U) |
                                        (has_extents ? extents_bit : 0U)));
    if (has_extents) {
        out_->blob(part.data);
        write_numbers(*out_, part.offsets);
        write_numbers(*out_, part.capacities);
    } else {
        out_->raw(part.data);
    }
}

void OperationWriter::write(const Component& component) {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(encode_description(builder, component));
    out_->blob(std::as_bytes(std::span{builder.GetBufferPointer(), builder.GetSize()}));
}

void OperationWriter::define(const Component& component) {
    if (out_ != nullptr) {
        out_->put(Kind::define);
        write(component);
    }
}

void OperationWriter::redefine(std::span<const world::Redefinition> changes, std::size_t id_bound) {
    if (out_ == nullptr) {
        return;
    }
    out_->put(Kind::redefine);
    out_->count(id_bound);
    out_->count(changes.size());
    for (const auto& [from, to] : changes) {
        out_->put(from);
        out_->put(std::uint8_t{to.has_value()});
        if (to) {
            write(*to);
        }
    }
}

void OperationWriter::edit(std::span<const Entity> entities, const world::Edit& edit) {
    if (begin(Kind::edit, entities)) {
        out_->put(edit.kind);
        write(edit.elements);
        write_numbers(*out_, edit.numbers);
    }
}

void OperationWriter::retime(std::span<const Entity> entities,
                             world::Numbers<world::WorldTime> deadlines) {
    if (begin(Kind::retime, entities)) {
        write_numbers(*out_, deadlines);
    }
}

void OperationWriter::spawn(std::span<const Entity> entities,
                            std::span<const world::Values> values) {
    if (begin(Kind::spawn, entities)) {
        write(values);
    }
}

void OperationWriter::set(std::span<const Entity> entities, std::span<const world::Values> values) {
    if (begin(Kind::set, entities)) {
        write(values);
    }
}

void OperationWriter::remove(std::span<const Entity> entities,
                             std::span<const ComponentId> components) {
    if (begin(Kind::remove, entities)) {
        out_->count(components.size());
        out_->raw(std::as_bytes(components));
    }
}

void OperationWriter::despawn(std::span<const Entity> entities) {
    begin(Kind::despawn, entities);
}

void OperationWriter::rename(std::span<const Entity> entities,
                             std::span<const std::string_view> names) {
    if (begin(Kind::rename, entities)) {
        for (const auto name : names) {
            out_->text(name);
        }
    }
}

void OperationWriter::update(std::span<const Entity> entities, const Assignments& assignments) {
    if (begin(Kind::update, entities)) {
        assignments.write(*out_);
    }
}

void OperationWriter::update_matches(const FilterSpec& filter, std::uint64_t count,
                                     const Assignments& assignments) {
    if (out_ != nullptr && count > 0) {
        out_->put(Kind::update_matches);
        filter.write(*out_);
        out_->put(count);
        assignments.write(*out_);
    }
}

void OperationWriter::finish() {
    if (out_ != nullptr) {
        out_->put(end_of_list);
    }
}

bool is_end_of_operations(const ByteReader& in) {
    return !in.rest().empty() && in.rest().front() == std::byte{end_of_list};
}

Result<bool> read_operation(ByteReader& in, Operation& operation) {
    const auto kind = in.get<std::uint8_t>();
    if (kind == end_of_list && in.ok()) {
        return false;
    }
    operation.kind = Kind{kind};
    operation.entities.clear();
    operation.values.clear();
    operation.components.clear();
    operation.names.clear();
    operation.redefinitions.clear();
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
    if (!in.ok()) {
        return failure(ErrorCode::damaged, "an operation of kind {} cannot be read", kind);
    }
    return true;
}

}  // namespace ecsd::commands
