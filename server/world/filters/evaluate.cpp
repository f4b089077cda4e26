#include "world/filters/evaluate.hpp"

#include <algorithm>
#include <cstring>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"
#include "world/filters/interval_sweep.hpp"

namespace ecsd::world {
namespace {

/// One operand's numbers for a run. Lengths, and those of a sparse component, are gathered into a
/// copy.
class OperandColumn {
public:
    OperandColumn(const World& world, const Operand& operand, const Run& run)
        : type_(operand.type) {
        if (operand.is_length || world.sparse().find(operand.component) != nullptr) {
            gather(world, operand, run);
        } else if (const auto* column = ColumnFinder(world, operand.component).in(*run.table)) {
            first_ = column->at(run.row) + operand.offset;
            stride_ = column->value_bytes();
        }
    }
    OperandColumn(const OperandColumn&) = delete;
    OperandColumn& operator=(const OperandColumn&) = delete;

    /// False if no row of the run has the component.
    explicit operator bool() const noexcept { return first_ != nullptr; }

    FieldType type() const noexcept { return type_; }
    const std::byte* first() const noexcept { return first_; }
    std::size_t stride() const noexcept { return stride_; }

    void unmark_absent(std::size_t count, RowMarks& marks) const noexcept {
        for (std::size_t i = 0; is_copy_ && i < count; ++i) {
            marks[i] &= present_[i];
        }
    }

private:
    void gather(const World& world, const Operand& operand, const Run& run) {
        const auto size = Field{.type = operand.type}.element_size();
        const Shape& shape = world.shape(operand.component);
        std::size_t i = 0;
        CellFinder(world, operand.component).for_each(run, [&](const std::byte* cell) {
            present_[i] = cell != nullptr ? 1 : 0;
            copy_[i] = 0;
            if (cell != nullptr && operand.is_length) {
                copy_[i] = world.collections().elements(shape, cell).size();
            } else if (cell != nullptr) {
                std::memcpy(&copy_[i], cell + operand.offset, size);
            }
            ++i;
        });
        first_ = reinterpret_cast<const std::byte*>(copy_.data());
        stride_ = sizeof(std::uint64_t);
        is_copy_ = true;
    }

    FieldType type_;
    const std::byte* first_ = nullptr;
    std::size_t stride_ = 0;
    bool is_copy_ = false;
    RowMarks present_;
    std::array<std::uint64_t, chunk_rows> copy_;
};

void mark_holders(const World& world, ComponentId component, const Run& run, RowMarks& marks) {
    const auto* sparse = world.sparse().find(component);
    if (sparse == nullptr) {
        std::memset(marks.data(), run.table->has(component) ? 1 : 0, run.count);
        return;
    }
    const auto* slots = run.table->slots(run.row);
    for (std::size_t i = 0; i < run.count; ++i) {
        marks[i] = sparse->contains(slots[i]) ? 1 : 0;
    }
}

// The two sweeps hold large buffers, so they stay out of the recursion's stack frames.
[[gnu::noinline]] void mark_within(const World& world, const Condition& condition, const Run& run,
                                   RowMarks& marks) {
    const OperandColumn numbers(world, condition.left, run);
    if (!numbers) {
        std::memset(marks.data(), 0, run.count);
        return;
    }
    sweep_interval(numbers.type(), condition.interval, numbers.first(), numbers.stride(),
                   std::span{marks}.first(run.count));
    numbers.unmark_absent(run.count, marks);
}

template <class T>
bool holds(T left, Comparison comparison, T right) {
    switch (comparison) {
        case Comparison::equal:
            return left == right;
        case Comparison::not_equal:
            return left != right;
        case Comparison::less:
            return left < right;
        case Comparison::less_equal:
            return left <= right;
        case Comparison::greater:
            return left > right;
        case Comparison::greater_equal:
            return left >= right;
    }
    broken_invariant("a comparison is one of six");
}

/// Holds a number of any type exactly.
long double exact(FieldType type, const std::byte* bytes) noexcept {
    return visit_number(type, [&]<class T>(T) { return static_cast<long double>(load<T>(bytes)); });
}

[[gnu::noinline]] void mark_compared(const World& world, const Condition& condition, const Run& run,
                                     RowMarks& marks) {
    const OperandColumn left(world, condition.left, run);
    const OperandColumn right(world, condition.right, run);
    if (!left || !right) {
        std::memset(marks.data(), 0, run.count);
        return;
    }
    if (left.type() == right.type()) {
        visit_number(left.type(), [&]<class T>(T) {
            for (std::size_t i = 0; i < run.count; ++i) {
                marks[i] = holds(load<T>(left.first() + i * left.stride()), condition.comparison,
                                 load<T>(right.first() + i * right.stride()));
            }
        });
    } else {
        for (std::size_t i = 0; i < run.count; ++i) {
            marks[i] =
                holds(exact(left.type(), left.first() + i * left.stride()), condition.comparison,
                      exact(right.type(), right.first() + i * right.stride()));
        }
    }
    left.unmark_absent(run.count, marks);
    right.unmark_absent(run.count, marks);
}

bool holds_for(const Condition& condition, const std::byte* element) {
    const auto of_element = [&](const Condition& child) { return holds_for(child, element); };
    const Operand& left = condition.left;
    const Operand& right = condition.right;
    switch (condition.kind) {
        case Condition::Kind::within:
            return visit_number(left.type, [&]<class T>(T) {
                const auto number = load<T>(element + left.offset);
                return (number >= load<T>(&condition.interval.low) &&
                        number <= load<T>(&condition.interval.high)) != condition.interval.outside;
            });
        case Condition::Kind::compare:
            return holds(exact(left.type, element + left.offset), condition.comparison,
                         exact(right.type, element + right.offset));
        case Condition::Kind::all:
            return std::ranges::all_of(condition.children, of_element);
        case Condition::Kind::any:
            return std::ranges::any_of(condition.children, of_element);
        case Condition::Kind::negation:
            return !of_element(condition.children.front());
        default:
            broken_invariant("a condition on an element only compares its fields");
    }
}

bool has_element(const Elements& elements, const Condition& condition, std::uint64_t tests,
                 Budget& work) {
    constexpr std::uint32_t batch = 256;
    work.spend(elements.size() * tests);
    for (std::uint32_t i = 0; i < elements.size(); ++i) {
        if ((i + 1) % batch == 0) {
            work.progress(batch * tests);
        }
        if (holds_for(condition, elements.at(i))) {
            return true;
        }
    }
    return false;
}

/// Text is set whole, so it lies in one piece.
bool has_text(const Elements& elements, const std::string& text) {
    return elements.size() == text.size() &&
           (text.empty() || std::memcmp(elements.at(0), text.data(), text.size()) == 0);
}

void mark_contents(const World& world, const Condition& condition, const Run& run, Budget& work,
                   RowMarks& marks) {
    const Shape& shape = world.shape(condition.left.component);
    const auto tests = size_of(condition);
    auto* mark = marks.data();
    CellFinder(world, condition.left.component).for_each(run, [&](const std::byte* cell) {
        if (cell == nullptr) {
            *mark++ = 0;
            return;
        }
        const auto elements = world.collections().elements(shape, cell);
        if (condition.kind == Condition::Kind::contains) {
            *mark++ = has_element(elements, condition.children.front(), tests, work);
        } else {
            work.spend(elements.size() == condition.text.size() ? elements.size() / 8 : 0);
            *mark++ =
                has_text(elements, condition.text) == (condition.comparison == Comparison::equal);
        }
    });
}

void mark_list(const World& world, const Condition& condition, const Run& run, Budget& work,
               RowMarks& marks) {
    const bool is_all = condition.kind == Condition::Kind::all;
    const std::size_t count = run.count;
    std::memset(marks.data(), is_all ? 1 : 0, count);
    RowMarks more;
    for (const auto& child : condition.children) {
        evaluate(world, child, run, work, more);
        for (std::size_t i = 0; i < count; ++i) {
            marks[i] = is_all ? marks[i] & more[i] : marks[i] | more[i];
        }
    }
}

}  // namespace

std::uint64_t size_of(const Condition& condition) {
    std::uint64_t size = 1;
    for (const auto& child : condition.children) {
        size += size_of(child);
    }
    return size;
}

void evaluate(const World& world, const Condition& condition, const Run& run, Budget& work,
              RowMarks& marks) {
    switch (condition.kind) {
        case Condition::Kind::has:
            mark_holders(world, condition.left.component, run, marks);
            break;
        case Condition::Kind::within:
            mark_within(world, condition, run, marks);
            break;
        case Condition::Kind::compare:
            mark_compared(world, condition, run, marks);
            break;
        case Condition::Kind::text:
        case Condition::Kind::contains:
            mark_contents(world, condition, run, work, marks);
            break;
        case Condition::Kind::all:
        case Condition::Kind::any:
            mark_list(world, condition, run, work, marks);
            break;
        case Condition::Kind::negation:
            evaluate(world, condition.children.front(), run, work, marks);
            for (auto& mark : std::span{marks}.first(run.count)) {
                mark ^= 1U;
            }
            break;
    }
}

}  // namespace ecsd::world
