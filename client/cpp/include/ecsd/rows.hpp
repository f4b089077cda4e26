#pragma once

#include <cstddef>
#include <iterator>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <ecsd/chunk.hpp>
#include <ecsd/detail/selected.hpp>

namespace ecsd {

/// The result of `query<Ts...>` or `get<Ts...>`: a snapshot that may be changed in place and
/// written back. Copies share its values, which stay valid for as long as any copy does.
///
///     for (auto [entity, position, health] : rows)                  // one entity at a time
///     for (auto [entities, positions, healths] : rows.chunks())     // spans
///
/// | In `Ts`              | In a row               | In a chunk     | From `get` of one entity |
/// |----------------------|------------------------|----------------|--------------------------|
/// | a struct `T`         | `T&`                   | `std::span<T>` | `T`                      |
/// | a tag                | nothing                | nothing        | nothing                  |
/// | `Text<T>`            | `std::string_view`     | `VariableSpan` | `std::string`            |
/// | `Elements<T, E>`     | `std::span<const E>`   | `VariableSpan` | `std::vector<E>`         |
/// | `Document<T>`        | `const T*`             | `VariableSpan` | `OwnedDocument<T>`       |
/// | `std::optional<...>` | see `OptionalSpan`     | `OptionalSpan` | `std::optional`, `bool`  |
/// | `Name`               | `std::string_view`     | `NameSpan`     | `std::string`            |
/// | `Ttl`                | optional microseconds  | `TtlSpan`      | optional microseconds    |
template <class... Ts>
class Rows {
public:
    using Spans = decltype(detail::spans_of<Ts...>(std::declval<const Chunk&>()));

    class iterator {
        static auto row_of(const Spans& spans, std::size_t row) {
            return std::apply(
                [row](std::span<const Entity> entities, const auto&... columns) {
                    return std::tuple<Entity, decltype(columns[row])...>{entities[row],
                                                                         columns[row]...};
                },
                spans);
        }

    public:
        using value_type = decltype(row_of(std::declval<const Spans&>(), 0));
        using difference_type = std::ptrdiff_t;
        using iterator_concept = std::forward_iterator_tag;

        iterator() = default;

        value_type operator*() const { return row_of(*chunk_, row_); }

        iterator& operator++() {
            if (++row_ == std::get<0>(*chunk_).size()) {
                ++chunk_;
                row_ = 0;
            }
            return *this;
        }

        iterator operator++(int) { return std::exchange(*this, ++iterator(*this)); }

        bool operator==(const iterator&) const = default;

    private:
        friend Rows;

        explicit iterator(const Spans* chunk) : chunk_(chunk) {}

        const Spans* chunk_ = nullptr;
        std::size_t row_ = 0;
    };

    Rows() = default;

    std::size_t size() const { return raw_.count; }
    bool empty() const { return size() == 0; }

    iterator begin() const { return iterator(spans_.data()); }
    iterator end() const { return iterator(spans_.data() + spans_.size()); }

    std::span<const Spans> chunks() const& { return spans_; }
    /// A loop over a temporary's chunks would outlive them.
    void chunks() const&& = delete;

    const std::vector<Skipped>& skipped() const { return raw_.skipped; }

private:
    template <class, template <class> class>
    friend class Commands;

    explicit Rows(RawRows raw) : raw_(std::move(raw)) {
        spans_.reserve(raw_.chunks.size());
        for (const Chunk& chunk : raw_.chunks) {
            spans_.push_back(detail::spans_of<Ts...>(chunk));
        }
    }

    RawRows raw_;
    std::vector<Spans> spans_;
};

/// What `pop` took from each target: `for (auto [entity, elements] : popped)`.
template <class Element>
using Popped = Rows<Elements<void, Element>>;

}  // namespace ecsd
