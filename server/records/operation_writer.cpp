#include "records/entity_list.hpp"
#include "records/operation.hpp"
#include "records/operation_format.hpp"
#include "types/description_codec.hpp"

namespace ecsd::commands {
namespace {

template <class T>
void write_numbers(ByteWriter& out, world::Numbers<T> numbers) {
    out.count(numbers.size());
    out.raw(numbers.bytes);
}

}  // namespace

bool OperationWriter::begin(Operation::Kind kind, std::span<const Entity> entities) {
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
        out_->put(Operation::Kind::define);
        write(component);
    }
}

void OperationWriter::redefine(std::span<const world::Redefinition> changes, std::size_t id_bound) {
    if (out_ == nullptr) {
        return;
    }
    out_->put(Operation::Kind::redefine);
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
    if (begin(Operation::Kind::edit, entities)) {
        out_->put(edit.kind);
        write(edit.elements);
        write_numbers(*out_, edit.numbers);
    }
}

void OperationWriter::retime(std::span<const Entity> entities,
                             world::Numbers<world::WorldTime> deadlines) {
    if (begin(Operation::Kind::retime, entities)) {
        write_numbers(*out_, deadlines);
    }
}

void OperationWriter::spawn(std::span<const Entity> entities,
                            std::span<const world::Values> values) {
    if (begin(Operation::Kind::spawn, entities)) {
        write(values);
    }
}

void OperationWriter::set(std::span<const Entity> entities, std::span<const world::Values> values) {
    if (begin(Operation::Kind::set, entities)) {
        write(values);
    }
}

void OperationWriter::remove(std::span<const Entity> entities,
                             std::span<const ComponentId> components) {
    if (begin(Operation::Kind::remove, entities)) {
        out_->count(components.size());
        out_->raw(std::as_bytes(components));
    }
}

void OperationWriter::despawn(std::span<const Entity> entities) {
    begin(Operation::Kind::despawn, entities);
}

void OperationWriter::rename(std::span<const Entity> entities,
                             std::span<const std::string_view> names) {
    if (begin(Operation::Kind::rename, entities)) {
        for (const auto name : names) {
            out_->text(name);
        }
    }
}

void OperationWriter::update(std::span<const Entity> entities, const Assignments& assignments) {
    if (begin(Operation::Kind::update, entities)) {
        assignments.write(*out_);
    }
}

void OperationWriter::update_matches(const FilterSpec& filter, std::uint64_t count,
                                     const Assignments& assignments) {
    if (out_ != nullptr && count > 0) {
        out_->put(Operation::Kind::update_matches);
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

}  // namespace ecsd::commands
