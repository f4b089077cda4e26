#include "operation.hpp"

#include "description_codec.hpp"
#include "entity_list.hpp"
#include "failure.hpp"

namespace ecsd::commands {
namespace {

using Kind = Operation::Kind;

constexpr std::uint8_t end_of_list = 0;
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

void read_values(ByteReader& in, Operation& operation) {
    for (auto count = in.count(least_values_bytes); count > 0 && in.ok(); --count) {
        world::Values values{in.get<ComponentId>(), in.get<std::uint32_t>(),
                             in.get<std::uint32_t>(), in.flag()};
        values.data = in.raw(values.size * (values.uniform ? 1 : operation.entities.size()));
        operation.values.push_back(values);
    }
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
        out_->put(part.component);
        out_->put(part.offset);
        out_->put(part.size);
        out_->put(std::uint8_t{part.uniform});
        out_->raw(part.data);
    }
}

void OperationWriter::define(const Component& component) {
    if (out_ != nullptr) {
        flatbuffers::FlatBufferBuilder builder;
        builder.Finish(encode_description(builder, component));
        out_->put(Kind::define);
        out_->blob(std::as_bytes(std::span{builder.GetBufferPointer(), builder.GetSize()}));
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

void OperationWriter::finish() {
    if (out_ != nullptr) {
        out_->put(end_of_list);
    }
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
    if (operation.kind != Kind::define) {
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
        default:
            in.fail();
    }
    if (!in.ok()) {
        return failure(ErrorCode::damaged, "an operation of kind {} cannot be read", kind);
    }
    return true;
}

}  // namespace ecsd::commands
