#include <algorithm>
#include <vector>

#include "journal/files/snapshot.hpp"
#include "records/operation_codec.hpp"

namespace ecsd::journal {
namespace {

/// Small enough to stay in the cache between being read and being loaded.
constexpr std::size_t content_record_bytes = 256 * kibibyte;

class SnapshotWriter {
public:
    SnapshotWriter(File& file, const world::World& world, const FileHeader& header)
        : file_(file), world_(world), salt_(header.salt) {
        file.write(0, encode(header));
    }

    ByteWriter& payload() { return payload_; }

    void end_record(RecordKind kind) {
        stored_.clear();
        write_record(stored_, {.kind = kind, .index = ++records_, .payload = payload_.bytes()},
                     salt_);
        file_.write(offset_, stored_.bytes());
        offset_ += stored_.size();
        payload_.clear();
    }

    void write_content() {
        const auto components = world_.catalog().all();
        for (const auto* component : components) {
            write(records::Define{*component});
            end_content_if_full();
        }
        if (components.size() < world_.catalog().id_bound()) {
            write(records::Redefine{{}, static_cast<std::uint32_t>(world_.catalog().id_bound())});
        }
        write_dead_slots();
        std::vector<const world::Table*> tables;
        world_.tables().for_each(
            [&](std::uint32_t, const auto& table) { tables.push_back(table.get()); });
        std::ranges::sort(tables, {}, &world::Table::serial);
        for (const auto* table : tables) {
            write_table(*table);
        }
        for (const auto* component : components) {
            if (const auto* column = world_.sparse().find(component->id)) {
                write_sparse(component->id, *column);
            }
        }
        write_names();
        write_deadlines();
        records::write_end_of_operations(payload_);
        end_record(RecordKind::content);
    }

private:
    void write(const records::Operation& operation) {
        records::write_operation(payload_, operation);
    }

    void end_content_if_full() {
        if (payload_.size() >= content_record_bytes) {
            records::write_end_of_operations(payload_);
            end_record(RecordKind::content);
        }
    }

    std::span<const Entity> handles_of(std::span<const std::uint32_t> slots) {
        entities_.clear();
        for (const auto slot : slots) {
            entities_.push_back(world_.entities().handle_at(slot));
        }
        return entities_;
    }

    template <class Visit>
    void in_chunks(std::size_t rows, Visit visit) {
        world::for_each_piece(0, static_cast<std::uint32_t>(rows),
                              [&](std::uint32_t row, std::uint32_t count, std::uint32_t) {
                                  visit(row, count);
                                  end_content_if_full();
                              });
    }

    /// Values of variable size start empty, for `write_contents` to fill.
    world::Values values_of(ComponentId component, const world::Column* column, std::uint32_t row,
                            std::size_t count) const {
        if (column == nullptr || world_.shape(component).is_variable()) {
            return {.component = component, .uniform = true};
        }
        return {component,
                0,
                column->value_bytes(),
                false,
                {column->at(row), count * column->value_bytes()}};
    }

    // A free slot gets its generation back by spawning and despawning the last entity that it had.
    void write_dead_slots() {
        in_chunks(world_.entities().slot_count(), [&](std::uint32_t first, std::uint32_t count) {
            entities_.clear();
            for (auto slot = first; slot < first + count; ++slot) {
                if (const auto generation = world_.entities().generation(slot);
                    generation % 2 == 0 && generation > 0) {
                    entities_.push_back({slot, generation - 1});
                }
            }
            write(records::Spawn{entities_, {}});
            write(records::Despawn{entities_});
        });
    }

    void write_table(const world::Table& table) {
        std::vector<world::Values> values;
        in_chunks(table.size(), [&](std::uint32_t row, std::uint32_t count) {
            values.clear();
            table.mask().for_each([&](std::size_t bit) {
                const auto component = static_cast<ComponentId>(bit);
                values.push_back(values_of(
                    component, world::ColumnFinder(world_, component).in(table), row, count));
            });
            write(records::Spawn{handles_of({table.slots(row), count}), values});
            for (const auto& [component, column] : table.members()) {
                write_contents(component, column, row, count);
            }
        });
    }

    /// For the rows whose handles are in `entities_`.
    void write_contents(ComponentId component, const world::Column& column, std::uint32_t row,
                        std::uint32_t count) {
        using Numbers = world::Numbers<std::uint32_t>;
        const auto& shape = world_.shape(component);
        for (std::uint32_t done = 0; shape.is_variable() && done < count;) {
            const auto first = done;
            std::vector<std::uint32_t> offsets{0};
            std::vector<std::uint32_t> capacities;
            for (contents_.clear(); done < count && contents_.size() < content_record_bytes;
                 ++done) {
                const std::byte* cell = column.at(row + done);
                const auto elements = world_.collections().elements(shape, cell);
                elements.read(0, elements.size(), contents_.extend(elements.size_bytes()));
                offsets.push_back(static_cast<std::uint32_t>(contents_.size()));
                if (shape.storage == world::Shape::Storage::array_ring) {
                    capacities.push_back(world::CollectionStore::length_of(shape, cell));
                }
            }
            const world::Values values{.component = component,
                                       .data = contents_.bytes(),
                                       .offsets = Numbers::of(offsets),
                                       .capacities = Numbers::of(capacities)};
            if (!values.data.empty() || !capacities.empty()) {
                write(
                    records::Set{std::span{entities_}.subspan(first, done - first), {&values, 1}});
                end_content_if_full();
            }
        }
    }

    void write_sparse(ComponentId component, const world::SparseColumn& column) {
        in_chunks(column.size(), [&](std::uint32_t row, std::uint32_t count) {
            const auto values = values_of(component, column.values(), row, count);
            write(records::Set{handles_of(column.slots().subspan(row, count)), {&values, 1}});
            if (column.values() != nullptr) {
                write_contents(component, *column.values(), row, count);
            }
        });
    }

    void write_deadlines() {
        std::vector<WorldTime> deadlines;
        const world::Deadlines& all = world_.deadlines();
        in_chunks(all.size(), [&](std::uint32_t row, std::uint32_t count) {
            entities_.clear();
            deadlines.clear();
            for (auto place = row; place < row + count; ++place) {
                entities_.push_back(world_.entities().handle_at(all.slot_at(place)));
                deadlines.push_back(all.of(entities_.back().slot));
            }
            write(records::Retime{entities_, world::Numbers<WorldTime>::of(deadlines)});
        });
    }

    void write_names() {
        std::vector<std::string_view> names;
        in_chunks(world_.names().size(), [&](std::uint32_t row, std::uint32_t count) {
            const auto slots = world_.names().slots().subspan(row, count);
            names.clear();
            for (const auto slot : slots) {
                names.push_back(world_.names().of(slot));
            }
            write(records::Rename{handles_of(slots), names});
        });
    }

    File& file_;
    const world::World& world_;
    std::uint64_t salt_;
    std::uint64_t offset_ = file_header_bytes;
    std::uint64_t records_ = 0;
    ByteWriter payload_;
    ByteWriter stored_;
    ByteWriter contents_;
    std::vector<Entity> entities_;
};

}  // namespace

void write_snapshot(File& file, const commands::Store& store, const Ledger& ledger, Id lineage,
                    std::uint64_t salt) {
    invariant(ledger.sequence == store.sequence(),
              "a snapshot's ledger and world are of one moment");
    SnapshotWriter writer(file, store.world(),
                          {FileKind::snapshot, lineage, ledger.index, ledger.sequence, salt});
    ledger.write(writer.payload());
    writer.end_record(RecordKind::ledger);
    store.receipts().write(writer.payload());
    writer.end_record(RecordKind::receipts);
    writer.write_content();
    writer.end_record(RecordKind::end);
    file.sync();
}

}  // namespace ecsd::journal
