#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/raw_bytes.hpp"
#include "query/kernels/kernels.hpp"
#include "query/vocabulary.hpp"
#include "types/field.hpp"

namespace ecsd::query {

/// What one node comes to for each row of a batch. It may view the world, or the expression.
struct Values {
    Lane lane = Lane::truth;
    std::uint8_t width = 1;
    /// For `int64`: as magnitude.hpp has it. Absent values are within it too. At 64 it may be far
    /// too large, until they are measured.
    unsigned magnitude = 64;

    const std::byte* data = nullptr;
    /// The bytes from one row to the next, and from one number of a vector to the next. Where
    /// either is 0, one value stands for all.
    std::size_t step = 0;
    std::size_t part_step = 0;
    /// A 0 or 1 for each row, or null if no value is absent.
    const std::uint8_t* present = nullptr;

    /// What `data` and `present` point to, unless they are views.
    std::unique_ptr<std::byte[]> storage{};
    std::unique_ptr<std::uint8_t[]> presence{};

    /// With storage that is not initialised, in which each part's rows lie end to end.
    static Values make(Lane lane, std::size_t count, std::uint8_t width = 1);
    /// With every value absent.
    static Values absent(std::uint8_t width);
    /// Views `width` values for each row or, with `is_shared`, for all.
    static Values of_constants(Type type, const Bits* first, std::size_t count, std::uint8_t width,
                               bool is_shared);

    const std::byte* part(std::size_t index) const { return data + index * part_step; }
    std::byte* own_part(std::size_t index) const { return storage.get() + index * part_step; }
    std::uint8_t* own_marks() const { return reinterpret_cast<std::uint8_t*>(storage.get()); }

    bool has(std::size_t row) const { return present == nullptr || present[row] != 0; }

    template <class T>
    T at(std::size_t row) const {
        return load<T>(data + row * step);
    }

    Int128 integer_at(std::size_t row) const {
        return lane == Lane::int64 ? at<std::int64_t>(row) : at<Int128>(row);
    }

    /// Finds the real magnitude of `int64`s, if that is not known.
    void measure(std::size_t count);

    /// Gives it presence of its own, which is not initialised.
    std::uint8_t* make_presence(std::size_t count);
    /// Makes it absent also where `operand` is, whose presence it may take.
    void inherit_absence(Values& operand, std::size_t count);
};

/// One number of a lane. An integer beyond 64 bits is rounded, and stays beyond them.
inline Exact exact_in(Lane lane, const std::byte* number) {
    return lane == Lane::int64     ? static_cast<Exact>(load<std::int64_t>(number))
           : lane == Lane::int128  ? static_cast<Exact>(load<Int128>(number))
           : lane == Lane::float32 ? load<float>(number)
                                   : static_cast<Exact>(load<double>(number));
}

/// In a lane that holds each value exactly: a truth as `int64`, that as `int128`, or any number
/// within 53 bits as `float64`.
Values converted(Values values, Lane lane, std::size_t count);

/// Truths that it owns, end to end, with false where one was absent.
Values as_marks(Values truths, std::size_t count);

/// Row `i` gets the value of row `rows[i]`.
Values picked(const Values& values, const std::uint32_t* rows, std::size_t count);

}  // namespace ecsd::query
