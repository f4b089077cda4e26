#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace ecsd {

/// A set of small numbers, one bit each, that grows as bits are set.
///
/// It has no length: bits beyond the last word read as zero, and sets with the same bits are equal
/// and hash alike however many words they hold.
class BitSet {
public:
    bool test(std::size_t bit) const noexcept {
        return (word_or_zero(bit / word_bits) & mask(bit)) != 0;
    }

    void set(std::size_t bit) {
        if (bit / word_bits >= words_.size()) {
            words_.resize(bit / word_bits + 1);
        }
        words_[bit / word_bits] |= mask(bit);
    }

    void reset(std::size_t bit) noexcept {
        if (bit / word_bits < words_.size()) {
            words_[bit / word_bits] &= ~mask(bit);
        }
    }

    void clear() noexcept { words_.clear(); }

    /// Afterwards, setting a bit below `bits` does not allocate.
    void reserve(std::size_t bits) {
        const std::size_t needed = bits == 0 ? 0 : (bits - 1) / word_bits + 1;
        if (needed > words_.capacity()) {
            words_.reserve(std::max<std::size_t>(needed, 2 * words_.capacity()));
        }
    }

    void shrink_to_fit() {
        words_ = std::vector(words_.data(), words_.data() + significant_words());
    }

    std::size_t count() const noexcept {
        std::size_t total = 0;
        for (const std::uint64_t word : words_) {
            total += static_cast<std::size_t>(std::popcount(word));
        }
        return total;
    }

    bool none() const noexcept { return significant_words() == 0; }
    bool any() const noexcept { return !none(); }
    std::size_t memory_bytes() const noexcept { return words_.capacity() * sizeof(std::uint64_t); }

    /// Bit `i` is bit `i % 64` of word `i / 64`. The last words may be zero. Growth invalidates it.
    std::span<const std::uint64_t> words() const noexcept { return words_; }

    /// Calls `visit(bit)` for each set bit, lowest first.
    template <class Visit>
    void for_each(Visit visit) const {
        for (std::size_t i = 0; i < words_.size(); ++i) {
            for (std::uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
                visit(i * word_bits + static_cast<std::size_t>(std::countr_zero(rest)));
            }
        }
    }

    BitSet& operator|=(const BitSet& other) {
        const std::size_t used = other.significant_words();
        words_.resize(std::max<std::size_t>(words_.size(), used));
        for (std::size_t i = 0; i < used; ++i) {
            words_[i] |= other.words_[i];
        }
        return *this;
    }

    BitSet& operator&=(const BitSet& other) noexcept {
        for (std::size_t i = 0; i < words_.size(); ++i) {
            words_[i] &= other.word_or_zero(i);
        }
        return *this;
    }

    /// Resets the bits that `other` has.
    BitSet& operator-=(const BitSet& other) noexcept {
        for (std::size_t i = 0; i < words_.size(); ++i) {
            words_[i] &= ~other.word_or_zero(i);
        }
        return *this;
    }

    /// Whether every bit of `other` is set here.
    bool contains(const BitSet& other) const noexcept {
        for (std::size_t i = 0; i < other.words_.size(); ++i) {
            if ((other.words_[i] & ~word_or_zero(i)) != 0) {
                return false;
            }
        }
        return true;
    }

    bool intersects(const BitSet& other) const noexcept {
        for (std::size_t i = 0; i < std::min<std::size_t>(words_.size(), other.words_.size());
             ++i) {
            if ((words_[i] & other.words_[i]) != 0) {
                return true;
            }
        }
        return false;
    }

    bool operator==(const BitSet& other) const noexcept {
        const std::size_t used = significant_words();
        return used == other.significant_words() &&
               std::equal(words_.data(), words_.data() + used, other.words_.data());
    }

private:
    friend struct std::hash<BitSet>;

    static constexpr std::size_t word_bits = 64;

    static constexpr std::uint64_t mask(std::size_t bit) noexcept {
        return std::uint64_t{1} << (bit % word_bits);
    }

    std::uint64_t word_or_zero(std::size_t i) const noexcept {
        return i < words_.size() ? words_[i] : 0;
    }

    std::size_t significant_words() const noexcept {
        std::size_t used = words_.size();
        while (used > 0 && words_[used - 1] == 0) {
            --used;
        }
        return used;
    }

    std::vector<std::uint64_t> words_;
};

}  // namespace ecsd

template <>
struct std::hash<ecsd::BitSet> {
    std::size_t operator()(const ecsd::BitSet& bits) const noexcept {
        constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
        std::uint64_t state = golden_ratio;
        for (const std::uint64_t word : bits.words().first(bits.significant_words())) {
            // Two rounds, or a change to one word's top bit could be cancelled by the next word.
            state = (state ^ word) * golden_ratio;
            state = (state ^ state >> 32U) * golden_ratio;
            state ^= state >> 29U;
        }
        return state;
    }
};
