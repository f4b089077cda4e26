#include "world/storage/table.hpp"

#include <new>
#include <utility>

#include "base/raw_bytes.hpp"

namespace ecsd::world {
namespace {

constexpr std::size_t max_pages = (std::size_t{1} << 32U) / chunk_rows;

std::size_t pages_for(std::size_t rows) {
    return (rows + chunk_rows - 1) / chunk_rows;
}

}  // namespace

Table::Table(BitSet mask, const CollectionStore& shapes, Directory& directory,
             std::pmr::memory_resource* memory)
    : mask_(std::move(mask)), directory_(directory), slots_(sizeof(std::uint32_t), memory) {
    mask_.for_each([&](std::size_t bit) {
        const auto component = static_cast<ComponentId>(bit);
        if (const auto cell_bytes = shapes.shape(component).cell_bytes; cell_bytes > 0) {
            members_.push_back({component, Column(cell_bytes, memory)});
            row_bytes_ += cell_bytes;
        }
    });
}

Table::~Table() {
    for (const auto page : pages_) {
        directory_.pages.release(page);
    }
}

std::size_t Table::memory_bytes() const noexcept {
    std::size_t bytes = sizeof(Table) + mask_.memory_bytes() + slots_.memory_bytes();
    for (const auto& member : members_) {
        bytes += member.column.memory_bytes();
    }
    return bytes;
}

void Table::reserve(std::uint32_t rows) {
    slots_.reserve(rows);
    for (auto& member : members_) {
        member.column.reserve(rows);
    }
    while (pages_.size() < pages_for(rows)) {
        if (directory_.pages.size() == max_pages) {
            throw std::bad_alloc();
        }
        if (pages_.size() == pages_.capacity()) {
            pages_.reserve(2 * pages_.size());
        }
        const auto first_row = static_cast<std::uint32_t>(pages_.size() * chunk_rows);
        pages_.push_back(directory_.pages.insert({this, first_row}));
    }
}

void Table::shrink_to_fit() noexcept {
    slots_.shrink_to_fit();
    for (auto& member : members_) {
        member.column.shrink_to_fit();
    }
    while (pages_.size() > pages_for(size())) {
        directory_.pages.release(pages_.back());
        pages_.pop_back();
    }
}

std::size_t Table::spare_bytes() const noexcept {
    std::size_t bytes = slots_.spare_bytes();
    for (const auto& member : members_) {
        bytes += member.column.spare_bytes();
    }
    return bytes;
}

void Table::tighten() {
    slots_.tighten();
    for (auto& member : members_) {
        member.column.tighten();
    }
}

void Table::append(std::span<const Entity> entities) noexcept {
    const auto first = size();
    const auto count = static_cast<std::uint32_t>(entities.size());
    resize(first + count);
    for_each_piece(first, count, [&](std::uint32_t row, std::uint32_t rows, std::uint32_t done) {
        std::byte* slots = slots_.at(row);
        for (std::size_t i = 0; i < rows; ++i) {
            store(slots + i * sizeof(std::uint32_t), entities[done + i].slot);
        }
    });
    locate(first, count);
}

void Table::append(const Run& source) noexcept {
    const auto first = size();
    resize(first + source.count);
    slots_.copy(first, source.count, source.table->slots_, source.row);
    const auto* theirs = source.table->members_.begin();
    const auto* const end = source.table->members_.end();
    for (auto& [component, column] : members_) {
        while (theirs != end && theirs->component < component) {
            ++theirs;
        }
        if (theirs != end && theirs->component == component) {
            column.copy(first, source.count, theirs->column, source.row);
        } else {
            column.zero(first, source.count);
        }
    }
    locate(first, source.count);
}

void Table::remove(std::uint32_t row, std::uint32_t count, std::byte* saved) noexcept {
    slots_.read(row, count, saved);
    saved += std::size_t{count} * slots_.value_bytes();
    for (const auto& member : members_) {
        member.column.read(row, count, saved);
        saved += std::size_t{count} * member.column.value_bytes();
    }
    const auto moved = std::min(count, size() - row - count);
    move_rows(row, size() - moved, moved);
    truncate(count);
}

void Table::restore(std::uint32_t row, std::uint32_t count, const std::byte* saved) noexcept {
    resize(size() + count);
    const auto moved = std::min(count, size() - row - count);
    move_rows(size() - moved, row, moved);
    slots_.write(row, count, saved);
    saved += std::size_t{count} * slots_.value_bytes();
    for (auto& member : members_) {
        member.column.write(row, count, saved);
        saved += std::size_t{count} * member.column.value_bytes();
    }
    locate(row, count);
}

void Table::resize(std::uint32_t rows) noexcept {
    slots_.resize(rows);
    for (auto& member : members_) {
        member.column.resize(rows);
    }
}

void Table::move_rows(std::uint32_t to, std::uint32_t from, std::uint32_t count) noexcept {
    slots_.copy(to, count, slots_, from);
    for (auto& member : members_) {
        member.column.copy(to, count, member.column, from);
    }
    locate(to, count);
}

void Table::locate(std::uint32_t row, std::uint32_t count) noexcept {
    for_each_piece(row, count, [&](std::uint32_t first, std::uint32_t rows, std::uint32_t) {
        const auto* slot = slots(first);
        const auto start = static_cast<std::uint32_t>(location(first));
        for (std::uint32_t i = 0; i < rows; ++i) {
            directory_.entities.at_slot(slot[i]) = Location{start + i};
        }
    });
}

void Table::validate() const {
    invariant(pages_.size() >= pages_for(size()), "every row has a page");
    for (std::size_t i = 0; i < pages_.size(); ++i) {
        const Page& page = directory_.pages[pages_[i]];
        invariant(page.table == this && page.first_row == i * chunk_rows, "a page knows its place");
    }
    for (const auto& member : members_) {
        invariant(member.column.size() == size(), "a table's columns are equally long");
    }
    for (std::uint32_t row = 0; row < size(); ++row) {
        const auto slot = *slots(row);
        const auto* found = directory_.entities.find({slot, directory_.entities.generation(slot)});
        invariant(found != nullptr && *found == location(row), "a row's entity points at it");
    }
}

}  // namespace ecsd::world
