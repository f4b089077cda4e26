#include "records/operation_codec.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <variant>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "records/entity_list.hpp"
#include "types/description_codec.hpp"

namespace ecsd::records {
namespace {

/// In the place of an operation's kind.
constexpr std::uint8_t end_of_list = 0;

/// The form of one component's values.
constexpr unsigned uniform_bit = 1;
constexpr unsigned extents_bit = 2;

constexpr std::size_t least_part_bytes = 13;
/// A reader gives back the memory of a longer list.
constexpr std::size_t max_kept_entities = 65'536;

template <class T>
void write_numbers(ByteWriter& out, world::Numbers<T> numbers) {
    out.count(numbers.size());
    out.raw(numbers.bytes);
}

template <class T>
world::Numbers<T> read_numbers(ByteReader& in) {
    return {in.raw(in.count(sizeof(T)) * sizeof(T))};
}

void write_part(ByteWriter& out, const world::Values& part) {
    const bool has_extents =
        !part.offsets.empty() || !part.capacities.empty() || (part.size == 0 && !part.data.empty());
    out.put(part.component);
    out.put(part.offset);
    out.put(part.size);
    out.put(static_cast<std::uint8_t>((part.uniform ? uniform_bit : 0U) |
                                      (has_extents ? extents_bit : 0U)));
    if (has_extents) {
        out.blob(part.data);
        write_numbers(out, part.offsets);
        write_numbers(out, part.capacities);
    } else {
        out.raw(part.data);
    }
}

void write_values(ByteWriter& out, std::span<const world::Values> values) {
    out.count(values.size());
    for (const auto& part : values) {
        write_part(out, part);
    }
}

void write_definition(ByteWriter& out, const Component& component) {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(encode_description(builder, component));
    out.blob(std::as_bytes(std::span{builder.GetBufferPointer(), builder.GetSize()}));
}

Result<Component> read_definition(ByteReader& in) {
    const auto bytes = in.blob();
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

/// Writes what follows an operation's kind and its entities.
struct BodyWriter {
    ByteWriter& out;

    void operator()(const Define& define) const { write_definition(out, define.definition); }

    void operator()(const Redefine& redefine) const {
        out.put(redefine.id_bound);
        out.count(redefine.changes.size());
        for (const auto& [from, to] : redefine.changes) {
            out.put(from);
            out.put(std::uint8_t{to.has_value()});
            if (to) {
                write_definition(out, *to);
            }
        }
    }

    void operator()(const Spawn& spawn) const { write_values(out, spawn.values); }

    void operator()(const Set& set) const { write_values(out, set.values); }

    void operator()(const Remove& remove) const {
        write_numbers(out, world::Numbers<ComponentId>::of(remove.components));
    }

    void operator()(const Despawn& despawn) const { out.put(despawn.cause); }

    void operator()(const Rename& rename) const {
        for (const auto name : rename.names) {
            out.text(name);
        }
    }

    void operator()(const Edit& operation) const {
        out.put(operation.edit.kind);
        write_part(out, operation.edit.elements);
        write_numbers(out, operation.edit.numbers);
    }

    void operator()(const Retime& retime) const { write_numbers(out, retime.deadlines); }

    void operator()(const Revive& revive) const { write_entities(out, revive.former); }

    void operator()(const Update& update) const { update.assignments.write(out); }

    void operator()(const UpdateMatches& update) const {
        update.filter.write(out);
        out.put(update.match_count);
        update.assignments.write(out);
    }
};

Result<Operation> read_define(ByteReader& in) {
    auto definition = read_definition(in);
    ECSD_TRY(definition);
    return Operation{Define{std::move(*definition)}};
}

Result<Operation> read_redefine(ByteReader& in) {
    Redefine redefine{.id_bound = in.get<std::uint32_t>()};
    for (auto count = in.count(sizeof(ComponentId)); count > 0 && in.ok(); --count) {
        auto& change = redefine.changes.emplace_back(world::Redefinition{in.get<ComponentId>()});
        if (in.flag()) {
            auto definition = read_definition(in);
            ECSD_TRY(definition);
            change.to = std::move(*definition);
        }
    }
    return Operation{std::move(redefine)};
}

UpdateMatches read_update_matches(ByteReader& in, FormulaForm form, Parameters& room) {
    UpdateMatches update;
    update.filter = FilterSpec::read(in, form);
    update.match_count = in.get<std::uint64_t>();
    update.assignments = Assignments::read(in, form, room);
    return update;
}

/// Version 1 stores no cause. Its server despawned only what had expired, and let no client take
/// its name.
world::DespawnCause cause_in_version_1(const Origin& origin) {
    return origin.client == server_name ? world::DespawnCause::expiry
                                        : world::DespawnCause::request;
}

}  // namespace

world::Values read_part(ByteReader& in, std::size_t entities) {
    world::Values part{in.get<ComponentId>(), in.get<std::uint32_t>(), in.get<std::uint32_t>()};
    const auto form = in.get<std::uint8_t>();
    part.uniform = (form & uniform_bit) != 0;
    if ((form & extents_bit) == 0) {
        part.data = in.raw(part.size * (part.uniform ? 1 : entities));
    } else {
        part.data = in.blob();
        part.offsets = read_numbers<std::uint32_t>(in);
        part.capacities = read_numbers<std::uint32_t>(in);
    }
    return part;
}

void write_operation(ByteWriter& out, const Operation& operation) {
    std::visit(
        [&]<class T>(const T& chosen) {
            if constexpr (HasCauses<T>) {
                if (!chosen.causes.empty()) {
                    out.put(Kind::cascade);
                    write_entities(out, chosen.causes);
                }
            }
            if constexpr (ListsEntities<T>) {
                if (chosen.entities.empty()) {
                    return;
                }
                out.put(T::kind);
                write_entities(out, chosen.entities);
            } else {
                out.put(T::kind);
            }
            BodyWriter{out}(chosen);
        },
        operation);
}

void write_end_of_operations(ByteWriter& out) {
    out.put(end_of_list);
}

bool is_end_of_operations(const ByteReader& in) {
    return !in.rest().empty() && in.rest().front() == std::byte{end_of_list};
}

Result<const Operation*> OperationReader::next(ByteReader& in, const Origin& origin) {
    if (entities_.capacity() > max_kept_entities) {
        *this = {};
    }
    const auto kind = in.get<std::uint8_t>();
    if (kind == end_of_list && in.ok()) {
        return static_cast<const Operation*>(nullptr);
    }
    auto operation = read(Kind{kind}, in, origin);
    ECSD_TRY(operation);
    if (!in.ok()) {
        return failure(ErrorCode::damaged, "an operation of kind {} cannot be read", kind);
    }
    operation_ = std::move(*operation);
    return &std::as_const(operation_);
}

// Bytes that cannot be read leave `in` failed. Braces evaluate what they hold from left to right.
Result<Operation> OperationReader::read(Kind kind, ByteReader& in, const Origin& origin) {
    switch (kind) {
        case Kind::define:
            return read_define(in);
        case Kind::redefine:
            return read_redefine(in);
        case Kind::spawn:
            return Operation{Spawn{entities(in), values(in)}};
        case Kind::set:
            return Operation{Set{entities(in), values(in)}};
        case Kind::remove:
            return Operation{Remove{entities(in), components(in)}};
        case Kind::despawn:
            return Operation{Despawn{entities(in), in.get<world::DespawnCause>()}};
        case Kind::despawn_without_cause:
            return Operation{Despawn{entities(in), cause_in_version_1(origin)}};
        case Kind::rename:
            return Operation{Rename{entities(in), names(in)}};
        case Kind::edit:
            return Operation{Edit{entities(in),
                                  {in.get<world::Edit::Kind>(), read_part(in, entities_.size()),
                                   read_numbers<std::int64_t>(in)}}};
        case Kind::retime:
            return Operation{Retime{entities(in), read_numbers<world::WorldTime>(in)}};
        case Kind::update:
            return Operation{
                Update{entities(in), Assignments::read(in, FormulaForm::trees, parameters_)}};
        case Kind::version_1_update:
            return Operation{
                Update{entities(in), Assignments::read(in, FormulaForm::version_1, parameters_)}};
        case Kind::update_matches:
            return Operation{read_update_matches(in, FormulaForm::trees, parameters_)};
        case Kind::version_1_update_matches:
            return Operation{read_update_matches(in, FormulaForm::version_1, parameters_)};
        case Kind::revive:
            read_entities(in, entities_);
            read_entities(in, causes_);
            return Operation{Revive{entities_, causes_}};
        case Kind::cascade:
            return read_cascade(in, origin);
    }
    in.fail();
    return Operation{};
}

Result<Operation> OperationReader::read_cascade(ByteReader& in, const Origin& origin) {
    read_entities(in, causes_);
    const auto kind = in.get<Kind>();
    auto operation = kind != Kind::cascade ? read(kind, in, origin) : Operation{};
    ECSD_TRY(operation);
    const auto takes_causes = [&]<class T>(T& chosen) {
        if constexpr (HasCauses<T>) {
            chosen.causes = causes_;
            return causes_.size() == chosen.entities.size();
        }
        return false;
    };
    if (!std::visit(takes_causes, *operation)) {
        in.fail();
    }
    return operation;
}

Entities OperationReader::entities(ByteReader& in) {
    read_entities(in, entities_);
    return entities_;
}

std::span<const world::Values> OperationReader::values(ByteReader& in) {
    values_.clear();
    for (auto count = in.count(least_part_bytes); count > 0 && in.ok(); --count) {
        values_.push_back(read_part(in, entities_.size()));
    }
    return values_;
}

std::span<const ComponentId> OperationReader::components(ByteReader& in) {
    components_.clear();
    for (auto count = in.count(sizeof(ComponentId)); count > 0; --count) {
        components_.push_back(in.get<ComponentId>());
    }
    return components_;
}

std::span<const std::string_view> OperationReader::names(ByteReader& in) {
    names_.clear();
    while (names_.size() < entities_.size() && in.ok()) {
        names_.push_back(in.text());
    }
    return names_;
}

}  // namespace ecsd::records
