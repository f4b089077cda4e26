#include "evaluate.hpp"

#include <cstring>

#include "field.hpp"

namespace ecsd::world {
namespace {

/// One operand's numbers for a run. Those of a sparse component are gathered into a copy.
class Numbers {
public:
    Numbers(const World& world, const Operand& operand, const Run& run) : type_(operand.type) {
        if (const auto* sparse = world.sparse().find(operand.component)) {
            gather(*sparse, operand, run);
        } else if (const auto* column = ColumnFinder(world, operand.component).in(*run.table)) {
            first_ = column->at(run.row) + operand.offset;
            stride_ = column->value_bytes();
        }
    }
    Numbers(const Numbers&) = delete;
    Numbers& operator=(const Numbers&) = delete;

    /// False if no row of the run has the component.
    explicit operator bool() const noexcept { return first_ != nullptr; }

    FieldType type() const noexcept { return type_; }
    const std::byte* first() const noexcept { return first_; }
    std::size_t stride() const noexcept { return stride_; }

    /// Holds a number of any type exactly.
    long double exact(std::size_t row) const noexcept {
        return visit_number(type_, [&]<class T>(T) {
            return static_cast<long double>(load<T>(first_ + row * stride_));
        });
    }

    void unmark_absent(std::size_t count, RowMarks& marks) const noexcept {
        for (std::size_t i = 0; is_copy_ && i < count; ++i) {
            marks[i] &= present_[i];
        }
    }

private:
    void gather(const SparseColumn& sparse, const Operand& operand, const Run& run) {
        const auto size = Field{.type = operand.type}.element_size();
        const auto* slots = run.table->slots(run.row);
        for (std::size_t i = 0; i < run.count; ++i) {
            const auto row = sparse.row_of(slots[i]);
            present_[i] = row ? 1 : 0;
            copy_[i] = 0;
            if (row) {
                std::memcpy(&copy_[i], sparse.values()->at(*row) + operand.offset, size);
            }
        }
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
    const Numbers numbers(world, condition.left, run);
    if (!numbers) {
        std::memset(marks.data(), 0, run.count);
        return;
    }
    visit_number(numbers.type(), [&]<class T>(T) {
        // Copies, because a store to `marks` might otherwise alias any of them.
        const auto low = load<T>(&condition.interval.low);
        const auto high = load<T>(&condition.interval.high);
        const unsigned outside = condition.interval.outside ? 1 : 0;
        const auto* const first = numbers.first();
        const auto stride = numbers.stride();
        const std::size_t count = run.count;
        for (std::size_t i = 0; i < count; ++i) {
            const auto number = load<T>(first + i * stride);
            const auto inside = unsigned{number >= low} & unsigned{number <= high};
            marks[i] = static_cast<std::uint8_t>(inside ^ outside);
        }
    });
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

[[gnu::noinline]] void mark_compared(const World& world, const Condition& condition, const Run& run,
                                     RowMarks& marks) {
    const Numbers left(world, condition.left, run);
    const Numbers right(world, condition.right, run);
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
            marks[i] = holds(left.exact(i), condition.comparison, right.exact(i));
        }
    }
    left.unmark_absent(run.count, marks);
    right.unmark_absent(run.count, marks);
}

void mark_list(const World& world, const Condition& condition, const Run& run, RowMarks& marks) {
    const bool is_all = condition.kind == Condition::Kind::all;
    const std::size_t count = run.count;
    std::memset(marks.data(), is_all ? 1 : 0, count);
    RowMarks more;
    for (const auto& child : condition.children) {
        evaluate(world, child, run, more);
        for (std::size_t i = 0; i < count; ++i) {
            marks[i] = is_all ? marks[i] & more[i] : marks[i] | more[i];
        }
    }
}

}  // namespace

void evaluate(const World& world, const Condition& condition, const Run& run, RowMarks& marks) {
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
        case Condition::Kind::all:
        case Condition::Kind::any:
            mark_list(world, condition, run, marks);
            break;
        case Condition::Kind::negation:
            evaluate(world, condition.children.front(), run, marks);
            for (auto& mark : std::span{marks}.first(run.count)) {
                mark ^= 1U;
            }
            break;
    }
}

}  // namespace ecsd::world
