#include "fuzz/mutation/message_tree.hpp"

#include <algorithm>
#include <memory>

#include <flatbuffers/idl.h>
#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "support/daemon/process.hpp"

namespace ecsd::fuzz {
namespace {

using flatbuffers::Offset;
using flatbuffers::Table;

std::unique_ptr<flatbuffers::Parser> protocol_parser() {
    auto parser = std::make_unique<flatbuffers::Parser>();
    invariant(parser->Parse(test::read_file(ECSD_SOURCE_DIR "/schema/protocol.fbs").c_str()),
              "the protocol's schema can be read");
    return parser;
}

const reflection::Schema& protocol() {
    static const auto parser = [] {
        auto parsed = protocol_parser();
        parsed->Serialize();
        return parsed;
    }();
    return *reflection::GetSchema(parser->builder_.GetBufferPointer());
}

/// A union's tag is the field before it.
flatbuffers::voffset_t tag_of(const reflection::Field& field) {
    return static_cast<flatbuffers::voffset_t>(field.offset() - sizeof(flatbuffers::voffset_t));
}

Frame aligned_copy(std::string_view bytes) {
    Frame frame(bytes.size(), std::pmr::new_delete_resource());
    std::ranges::copy(as_bytes(bytes), frame.bytes().begin());
    return frame;
}

Tree read_tree(const reflection::Object* type, const Table& table);

void read_vector(Slot& slot, const flatbuffers::VectorOfAny& vector) {
    if (slot.table_type() == nullptr && !slot.holds_strings()) {
        slot.bytes.assign(vector.Data(), vector.Data() + vector.size() * slot.element_bytes());
        return;
    }
    for (std::size_t i = 0; i < vector.size(); ++i) {
        if (slot.holds_strings()) {
            slot.strings.push_back(
                flatbuffers::GetAnyVectorElemPointer<const flatbuffers::String>(&vector, i)->str());
        } else {
            slot.tables.push_back(read_tree(
                slot.table_type(), *flatbuffers::GetAnyVectorElemPointer<const Table>(&vector, i)));
        }
    }
}

Tree read_tree(const reflection::Object* type, const Table& table) {
    auto tree = Tree::empty(type);
    for (Slot& slot : tree.slots) {
        const auto place = slot.field->offset();
        slot.is_present = table.CheckField(place);
        if (!slot.is_present) {
            continue;
        }
        if (slot.type() == reflection::Union) {
            slot.bytes.assign(1, table.GetField<char>(tag_of(*slot.field), 0));
        }
        if (slot.is_vector()) {
            read_vector(slot, *table.GetPointer<const flatbuffers::VectorOfAny*>(place));
        } else if (slot.type() == reflection::String) {
            slot.bytes = table.GetPointer<const flatbuffers::String*>(place)->str();
        } else if (const auto* inner = slot.table_type()) {
            slot.tables.push_back(read_tree(inner, *table.GetPointer<const Table*>(place)));
        } else if (slot.type() != reflection::Union) {
            const auto* start = table.GetAddressOf(place);
            slot.bytes.assign(start, start + slot.element_bytes());
        }
    }
    return tree;
}

Offset<void> write_tree(FrameBuilder& frame, const Tree& tree);

/// Null for what lies within its table.
Offset<void> write_outside(FrameBuilder& frame, const Slot& slot) {
    auto& builder = frame.builder();
    if (slot.type() == reflection::String) {
        return builder.CreateString(slot.bytes).Union();
    }
    if (!slot.is_vector()) {
        return slot.tables.empty() ? 0 : write_tree(frame, slot.tables.front());
    }
    if (slot.holds_strings()) {
        return builder.CreateVectorOfStrings(slot.strings).Union();
    }
    if (slot.table_type() != nullptr) {
        std::vector<Offset<void>> tables;
        tables.reserve(slot.tables.size());
        for (const Tree& table : slot.tables) {
            tables.push_back(write_tree(frame, table));
        }
        return builder.CreateVector(tables).Union();
    }
    const auto stride = slot.element_bytes();
    const auto count = slot.bytes.size() / stride;
    std::byte* data = nullptr;
    const auto vector =
        frame.add_vector(count, stride, stride == 1 ? frame_alignment : sizeof(double), data);
    slot.bytes.copy(reinterpret_cast<char*>(data), count * stride);
    return vector;
}

Offset<void> write_tree(FrameBuilder& frame, const Tree& tree) {
    auto& builder = frame.builder();
    std::vector<Offset<void>> outside;
    outside.reserve(tree.slots.size());
    for (const Slot& slot : tree.slots) {
        outside.push_back(slot.is_present ? write_outside(frame, slot) : 0);
    }
    const auto start = builder.StartTable();
    for (std::size_t i = 0; i < outside.size(); ++i) {
        const Slot& slot = tree.slots[i];
        const bool is_union = slot.type() == reflection::Union;
        builder.AddOffset(slot.field->offset(), outside[i]);
        if (slot.is_present && !slot.bytes.empty() && (is_union || outside[i].IsNull())) {
            builder.Align(std::min(slot.bytes.size(), sizeof(double)));
            builder.PushBytes(reinterpret_cast<const std::uint8_t*>(slot.bytes.data()),
                              slot.bytes.size());
            builder.TrackField(is_union ? tag_of(*slot.field) : slot.field->offset(),
                               builder.GetSize());
        }
    }
    return builder.EndTable(start);
}

std::string finished_bytes(const flatbuffers::FlatBufferBuilder& builder) {
    return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

}  // namespace

Tree Tree::empty(const reflection::Object* type) {
    Tree tree{type};
    for (const auto* field : *type->fields()) {
        if (field->type()->base_type() != reflection::UType) {
            tree.slots.push_back({field});
        }
    }
    return tree;
}

std::optional<Tree> Tree::of_frame(std::string_view bytes) {
    const auto frame = verified_frame(bytes);
    if (!frame) {
        return std::nullopt;
    }
    return read_tree(protocol().root_table(), reinterpret_cast<const Table&>(frame->message()));
}

std::optional<Tree> Tree::of_description(std::string_view bytes) {
    const auto copy = aligned_copy(bytes);
    const auto* data = reinterpret_cast<const std::uint8_t*>(copy.bytes().data());
    if (!flatbuffers::Verifier(data, copy.size()).VerifyBuffer<wire::Component>(nullptr)) {
        return std::nullopt;
    }
    return read_tree(protocol().objects()->LookupByKey("ecsd.wire.Component"),
                     *flatbuffers::GetAnyRoot(data));
}

std::string Tree::encode() const {
    FrameBuilder frame(std::pmr::new_delete_resource());
    const auto root = write_tree(frame, *this);
    if (type == protocol().root_table()) {
        frame.builder().FinishSizePrefixed(root, wire::MessageIdentifier());
    } else {
        frame.builder().Finish(root);
    }
    return finished_bytes(frame.builder());
}

const reflection::Object* Slot::table_type() const {
    const auto* held = field->type();
    if (type() == reflection::Union) {
        const auto* members = protocol().enums()->Get(held->index())->values();
        const std::uint8_t tag = bytes.empty() ? 0 : bytes.front();
        if (tag == 0 || tag >= members->size()) {
            return nullptr;
        }
        held = members->Get(tag)->union_type();
    }
    if (held->base_type() != reflection::Obj && held->element() != reflection::Obj) {
        return nullptr;
    }
    const auto* object = protocol().objects()->Get(held->index());
    return object->is_struct() ? nullptr : object;
}

std::size_t Slot::element_bytes() const {
    return flatbuffers::GetTypeSizeInline(is_vector() ? field->type()->element() : type(),
                                          field->type()->index(), protocol());
}

Inputs split_frames(std::string_view stream) {
    Inputs frames;
    for (; !stream.empty(); stream.remove_prefix(frames.back().size())) {
        const std::size_t size =
            stream.size() < size_prefix_bytes ? 0 : load<std::uint32_t>(as_bytes(stream).data());
        frames.emplace_back(stream.substr(0, size_prefix_bytes + size));
    }
    return frames;
}

std::optional<Frame> verified_frame(std::string_view bytes) {
    auto frame = aligned_copy(bytes);
    return frame.verify() ? std::optional{std::move(frame)} : std::nullopt;
}

std::string frame_of(std::string_view body_type, std::string_view json) {
    static const auto parser = protocol_parser();
    parser->opts.size_prefixed = true;
    if (!parser->ParseJson(fmt::format("{{body_type: {}, body: {}}}", body_type, json).c_str())) {
        broken_invariant(parser->error_.c_str());
    }
    return finished_bytes(parser->builder_);
}

std::string stream_of(std::span<const Frame> frames) {
    std::string stream;
    for (const Frame& frame : frames) {
        stream += as_text(frame.bytes());
    }
    return stream;
}

}  // namespace ecsd::fuzz
