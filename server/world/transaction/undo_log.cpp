#include "world/transaction/undo_log.hpp"

#include <utility>

#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"

namespace ecsd::world {
namespace {

constexpr std::size_t block_bytes = 256 * kibibyte;

}  // namespace

UndoLog::~UndoLog() {
    for (const auto block : blocks_) {
        world_.memory()->deallocate(block.data(), block.size());
    }
}

void UndoLog::add_block(std::size_t least_bytes) {
    // Large pieces tend to come many of a size, and then leave nothing over.
    const auto bytes = least_bytes <= block_bytes / 16
                           ? block_bytes
                           : (block_bytes + least_bytes - 1) / least_bytes * least_bytes;
    if (blocks_.size() == blocks_.capacity()) {
        blocks_.reserve(2 * blocks_.size());
    }
    room_ = {static_cast<std::byte*>(world_.memory()->allocate(bytes)), bytes};
    blocks_.push_back(room_);
}

std::byte* UndoLog::add_leaving(SavedMember member, std::size_t value_bytes) {
    const auto bytes = value_bytes + sizeof member;
    std::byte* const saved = prepare(bytes);
    if (empty() || last().kind != Step::Kind::left || last().saved != saved) {
        add({.kind = Step::Kind::left});
    }
    store(saved + value_bytes, member);
    ++last().count;
    last().saved = saved + bytes;
    return saved;
}

void UndoLog::unname(std::uint32_t slot) {
    prepare();
    names_.reserve(names_.size() + 1);
    const auto row = world_.names_.row_of(slot);
    names_.push_back(world_.names_.take(slot));
    growth_.remove(names_.back().size + Names::overhead_bytes);
    add({.kind = Step::Kind::unnamed, .row = row, .slot = slot});
}

BlockRef UndoLog::allocate(ComponentId component, std::uint32_t count) {
    constexpr std::size_t block_overhead_bytes = 64;
    bytes_.spend(std::size_t{count} * world_.shape(component).element_bytes + block_overhead_bytes);
    allocated_.reserve(allocated_.size() + 1);
    growth_.add(world_.collections_.block_bytes(world_.shape(component), count),
                [&] { allocated_.push_back(world_.collections_.allocate(component, count)); });
    return allocated_.back();
}

const Catalog& UndoLog::replace_catalog(Catalog catalog) {
    prepare();
    std::swap(catalogs_.emplace_back(std::move(catalog)), world_.catalog_);
    add({.kind = Step::Kind::redefined});
    return catalogs_.back();
}

void UndoLog::roll_back() noexcept {
    for (; !steps_.empty(); steps_.pop_back()) {
        reverse(steps_.back());
    }
    for (; !allocated_.empty(); allocated_.pop_back()) {
        world_.collections_.free(allocated_.back());
    }
    retired_.clear();
}

void UndoLog::commit() noexcept {
    for (; !names_.empty(); names_.pop_back()) {
        world_.names_.discard(names_.back());
    }
    for (; !retired_.empty(); retired_.pop_back()) {
        world_.collections_.free(retired_.back());
    }
    for (const Catalog& catalog : catalogs_) {
        world_.drop_storage(catalog);
    }
}

void UndoLog::reverse_splices(const Step& step) noexcept {
    const Shape& shape = world_.shape(ComponentId{step.offset});
    const std::byte* saved = step.saved;
    for (auto left = step.count; left > 0; --left) {
        const auto [splice, row] = load<SavedSplice>(saved -= sizeof(SavedSplice));
        saved -= std::size_t{splice.removed} * shape.element_bytes;
        splice.reverse(world_.collections_.elements(shape, step.column->at(row)), saved);
    }
}

// Newest first, since an entity may have been written twice.
void UndoLog::reverse_scattered(const Step& step) noexcept {
    ColumnFinder columns(world_, step.component);
    for (auto i = step.count; i-- > 0;) {
        const std::byte* saved = step.saved + i * (sizeof(std::uint32_t) + step.size);
        const Run run = world_.row_of(load<std::uint32_t>(saved));
        std::memcpy(columns.in(*run.table)->at(run.row) + step.offset,
                    saved + sizeof(std::uint32_t), step.size);
    }
}

void UndoLog::reverse_leavings(const Step& step) noexcept {
    const std::byte* saved = step.saved;
    for (auto left = step.count; left > 0; --left) {
        const auto [component, slot, row] = load<SavedMember>(saved -= sizeof(SavedMember));
        saved -= world_.sparse_.find(component)->value_bytes();
        world_.sparse_.restore(component, slot, row, saved);
    }
}

void UndoLog::reverse(const Step& step) noexcept {
    auto& entities = world_.directory_.entities;
    switch (step.kind) {
        case Step::Kind::defined:
            world_.undo_define();
            break;
        case Step::Kind::redefined:
            std::swap(catalogs_.back(), world_.catalog_);
            world_.drop_storage(catalogs_.back());
            catalogs_.pop_back();
            break;
        case Step::Kind::spawned:
            for (std::uint32_t i = 1; i <= step.count; ++i) {
                const auto entity = entities.handle_at(*step.table->slots(step.table->size() - i));
                entities.undo_insert(
                    entity, step.saved == nullptr
                                ? entity.generation - 1
                                : load<std::uint32_t>(step.saved +
                                                      (step.count - i) * sizeof(std::uint32_t)));
            }
            step.table->truncate(step.count);
            break;
        case Step::Kind::arrived:
            step.table->truncate(step.count);
            break;
        case Step::Kind::despawned:
            for (std::size_t i = 0; i < step.count; ++i) {
                entities.undo_erase(despawned_entity(step, i), Location{});
            }
            [[fallthrough]];
        case Step::Kind::departed:
            step.table->restore(step.row, step.count, step.saved);
            break;
        case Step::Kind::overwritten:
            copy_strided(step.column->at(step.row) + step.offset, step.column->value_bytes(),
                         step.saved, step.size, step.size, step.count);
            break;
        case Step::Kind::scattered:
            reverse_scattered(step);
            break;
        case Step::Kind::spliced:
            reverse_splices(step);
            break;
        case Step::Kind::retimed:
            for (auto i = step.count; i-- > 0;) {
                const auto saved = load<SavedDeadline>(step.saved + i * sizeof(SavedDeadline));
                world_.deadlines_.set(saved.slot, saved.deadline);
            }
            break;
        case Step::Kind::joined:
            world_.sparse_.remove(step.component, step.slot, nullptr);
            break;
        case Step::Kind::left:
            reverse_leavings(step);
            break;
        case Step::Kind::named:
            world_.names_.discard(world_.names_.take(step.slot));
            break;
        case Step::Kind::unnamed:
            world_.names_.restore(step.slot, step.row, names_.back());
            names_.pop_back();
            break;
    }
}

}  // namespace ecsd::world
