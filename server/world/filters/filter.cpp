#include "world/filters/filter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ecsd::world {
namespace {

/// Looking a row up from a sparse set costs about as much as sweeping this many.
constexpr std::size_t lookup_cost_in_rows = 4;

std::uint32_t find_mark(const RowMarks& marks, std::uint32_t from, std::uint32_t end, int mark) {
    const auto* found =
        static_cast<const std::uint8_t*>(std::memchr(marks.data() + from, mark, end - from));
    return found != nullptr ? static_cast<std::uint32_t>(found - marks.data()) : end;
}

}  // namespace

void Filter::require(ComponentId component) {
    if (const auto* column = world_.sparse().find(component)) {
        sparse_all_of_.push_back(column);
    } else {
        all_of_.set(index_of(component));
    }
}

void Filter::exclude(ComponentId component) {
    if (const auto* column = world_.sparse().find(component)) {
        sparse_none_of_.push_back(column);
    } else {
        none_of_.set(index_of(component));
    }
}

void Filter::set_condition(Condition condition) {
    require_what_is_read(condition);
    condition_size_ = size_of(condition);
    condition_ = std::move(condition);
}

// This changes no answer. It lets whole tables be passed over.
void Filter::require_what_is_read(const Condition& condition) {
    switch (condition.kind) {
        case Condition::Kind::compare:
            require(condition.right.component);
            [[fallthrough]];
        case Condition::Kind::has:
        case Condition::Kind::within:
        case Condition::Kind::text:
        case Condition::Kind::contains:
            require(condition.left.component);
            break;
        case Condition::Kind::all:
            for (const auto& child : condition.children) {
                require_what_is_read(child);
            }
            break;
        case Condition::Kind::any:
        case Condition::Kind::negation:
            break;
    }
}

bool Filter::matches_table(const Table& table) const noexcept {
    return table.mask().contains(all_of_) && !table.mask().intersects(none_of_);
}

bool Filter::tests_rows() const noexcept {
    return condition_ || !sparse_all_of_.empty() || !sparse_none_of_.empty();
}

SmallList<Table*, 8> Filter::matching_tables(Budget& work) const {
    const SparseSet<Holder>* fewest = nullptr;
    all_of_.for_each([&](std::size_t bit) {
        const auto& holders = world_.holders(static_cast<ComponentId>(bit));
        if (fewest == nullptr || holders.size() < fewest->size()) {
            fewest = &holders;
        }
    });

    SmallList<Table*, 8> tables;
    const auto consider = [&](Table* table) {
        work.spend(1 + all_of_.words().size() + none_of_.words().size());
        if (matches_table(*table)) {
            tables.push_back(table);
        }
    };
    if (fewest != nullptr) {
        for (const Holder& holder : fewest->values()) {
            consider(holder.table);
        }
    } else {
        world_.tables().for_each([&](std::uint32_t, const auto& table) { consider(table.get()); });
    }
    std::ranges::sort(tables, {}, &Table::serial);
    return tables;
}

const SparseColumn* Filter::smallest_sparse_set() const noexcept {
    return sparse_all_of_.empty()
               ? nullptr
               : *std::ranges::min_element(sparse_all_of_, {}, &SparseColumn::size);
}

void Filter::for_each_run(Budget& work, const std::function<bool(const Run&)>& visit) const {
    const auto tables = matching_tables(work);
    std::size_t rows = 0;
    for (const Table* table : tables) {
        rows += table->size();
    }

    const auto* sparse = smallest_sparse_set();
    if (sparse != nullptr && sparse->size() * lookup_cost_in_rows < rows) {
        for (const auto slot : sparse->slots()) {
            if (!visit_matches(world_.row_of(slot), work, visit)) {
                return;
            }
        }
        return;
    }
    for (Table* table : tables) {
        for (std::uint32_t row = 0; row < table->size(); row += chunk_rows) {
            if (!visit_matches({table, row, std::min(chunk_rows, table->size() - row)}, work,
                               visit)) {
                return;
            }
        }
    }
}

bool Filter::visit_matches(const Run& run, Budget& work,
                           const std::function<bool(const Run&)>& visit) const {
    if (!tests_rows()) {
        work.spend(1);
        return visit(run);
    }
    RowMarks marks;
    test(run, work, marks);
    for (auto begin = find_mark(marks, 0, run.count, 1); begin < run.count;) {
        const bool is_alone = begin + 1 == run.count || marks[begin + 1] == 0;
        const auto end = is_alone ? begin + 1 : find_mark(marks, begin, run.count, 0);
        if (!visit({run.table, run.row + begin, end - begin})) {
            return false;
        }
        begin = find_mark(marks, end, run.count, 1);
    }
    return true;
}

void Filter::test(const Run& run, Budget& work, RowMarks& marks) const {
    work.spend(run.count * (1 + condition_size_ + sparse_all_of_.size() + sparse_none_of_.size()));
    if (!matches_table(*run.table)) {
        std::memset(marks.data(), 0, run.count);
        return;
    }
    if (condition_) {
        evaluate(world_, *condition_, run, work, marks);
    } else {
        std::memset(marks.data(), 1, run.count);
    }
    const auto* slots = run.table->slots(run.row);
    const auto keep = [&](const SparseColumn* column, bool membership) {
        for (std::uint32_t i = 0; i < run.count; ++i) {
            marks[i] = marks[i] != 0 && column->contains(slots[i]) == membership ? 1 : 0;
        }
    };
    for (const auto* column : sparse_all_of_) {
        keep(column, true);
    }
    for (const auto* column : sparse_none_of_) {
        keep(column, false);
    }
}

}  // namespace ecsd::world
