#include "watch/updates/departure_rows.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

namespace ecsd::watch {
namespace {

using Entry = LastValues::Entry;
using flatbuffers::uoffset_t;

/// Gathers departures that have the same entries, and writes them as parts of a bounded size.
class DepartureRows {
public:
    DepartureRows(UpdateWriter& update, const Catalog& catalog, const View& view)
        : update_(update), catalog_(catalog), view_(view) {}

    void add(const Departure& departure) {
        constexpr std::size_t entry_overhead_bytes = 3 * sizeof(std::uint32_t);
        const auto first = entries_.size();
        entities_.push_back(departure.entity);
        departure.values.entries(entries_);
        bytes_ += sizeof(Entity);
        if (departure.cause && view_.shows_causes) {
            causes_.push_back(departure.cause);
            bytes_ += sizeof(Entity);
        }
        for (const Entry& entry : std::span{entries_}.subspan(first)) {
            bytes_ += entry.bytes.size() + entry_overhead_bytes;
        }
        if (bytes_ >= UpdateWriter::part_bytes) {
            flush();
        }
    }

    void flush() {
        if (entities_.empty()) {
            return;
        }
        const auto width = entries_.size() / entities_.size();
        FrameBuilder& frame =
            update_.prepare(bytes_ + (width + 2) * commands::RowSink::column_overhead_bytes);
        std::vector<flatbuffers::Offset<wire::Column>> columns;
        flatbuffers::Offset<wire::Strings> names;
        for (std::size_t place = 0; place < width; ++place) {
            if (entries_[place].component == LastValues::name_entry) {
                const auto text = data(frame, place);
                names = wire::CreateStrings(frame.builder(), text, offsets(frame, place));
            } else {
                columns.push_back(column(frame, place));
            }
        }
        const auto entities = handles(frame, entities_);
        const auto causes = causes_.empty() ? 0 : handles(frame, causes_);
        update_.add_part(wire::CreateRows(frame.builder(), entities,
                                          frame.builder().CreateVector(columns), names),
                         causes);
        entities_.clear();
        causes_.clear();
        entries_.clear();
        bytes_ = 0;
    }

private:
    static uoffset_t handles(FrameBuilder& frame, std::span<const Entity> list) {
        std::byte* out = nullptr;
        const auto vector = frame.add_vector(list.size(), sizeof(Entity), sizeof(Entity), out);
        std::ranges::copy(std::as_bytes(list), out);
        return vector;
    }

    template <class Visit>
    void for_each_in_column(std::size_t place, Visit visit) const {
        for (auto i = place; i < entries_.size(); i += entries_.size() / entities_.size()) {
            visit(entries_[i]);
        }
    }

    uoffset_t data(FrameBuilder& frame, std::size_t place) const {
        std::size_t total = 0;
        for_each_in_column(place, [&](const Entry& entry) { total += entry.bytes.size(); });
        std::byte* out = nullptr;
        const auto vector = frame.add_vector(total, 1, frame_alignment, out);
        for_each_in_column(
            place, [&](const Entry& entry) { out = std::ranges::copy(entry.bytes, out).out; });
        return vector;
    }

    template <class Number>
    uoffset_t numbers(FrameBuilder& frame, std::size_t place, std::vector<std::uint32_t> list,
                      Number number) const {
        for_each_in_column(place,
                           [&](const Entry& entry) { list.push_back(std::invoke(number, entry)); });
        return frame.builder().CreateVector(list).o;
    }

    uoffset_t offsets(FrameBuilder& frame, std::size_t place) const {
        std::uint32_t end = 0;
        return numbers(frame, place, {0}, [&](const Entry& entry) {
            return end += static_cast<std::uint32_t>(entry.bytes.size());
        });
    }

    flatbuffers::Offset<wire::Column> column(FrameBuilder& frame, std::size_t place) const {
        const Component& component = catalog_[entries_[place].component];
        const auto bytes = data(frame, place);
        const auto ends = component.is_variable() ? offsets(frame, place) : 0;
        const auto capacities = component.is(CollectionKind::array_ring)
                                    ? numbers(frame, place, {}, &Entry::capacity)
                                    : 0;
        const auto sizes = view_.selection.range_of(component.id) != nullptr
                               ? numbers(frame, place, {}, &Entry::size)
                               : 0;
        const auto ref = commands::ref_of(component);
        return wire::CreateColumn(frame.builder(), &ref, bytes, {}, false, {}, ends, capacities,
                                  sizes);
    }

    UpdateWriter& update_;
    const Catalog& catalog_;
    const View& view_;
    std::vector<Entity> entities_;
    /// One for each entity, or none.
    std::vector<Entity> causes_;
    /// Row after row.
    std::vector<Entry> entries_;
    std::size_t bytes_ = 0;
};

}  // namespace

void write_departures(UpdateWriter& update, const Catalog& catalog, const View& view,
                      std::span<const Departure> departures) {
    if (departures.empty()) {
        return;
    }
    struct Likeness {
        wire::WatchEvent why;
        bool has_cause;
        std::vector<ComponentId> components;

        auto operator<=>(const Likeness&) const = default;
    };
    std::map<Likeness, std::vector<const Departure*>> groups;
    Likeness likeness{};
    std::vector<Entry> entries;
    for (const Departure& departure : departures) {
        entries.clear();
        departure.values.entries(entries);
        likeness.why = departure.why;
        likeness.has_cause = departure.cause && view.shows_causes;
        likeness.components.resize(entries.size());
        std::ranges::transform(entries, likeness.components.begin(), &Entry::component);
        groups[likeness].push_back(&departure);
    }
    DepartureRows rows(update, catalog, view);
    for (const auto& [shared, group] : groups) {
        update.begin({shared.why});
        for (const Departure* departure : group) {
            rows.add(*departure);
        }
        rows.flush();
    }
}

}  // namespace ecsd::watch
