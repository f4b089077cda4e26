#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ecsd::detail {

/// A bitmap that finds its next set bit in a few steps, however large it is.
///
/// A bit in one layer says that a word of the layer below is not zero. The top layer is scanned:
/// it has one word for every 16.7 million bits.
class LayeredBitmap {
public:
    static constexpr std::size_t none = SIZE_MAX;

    /// Makes room for bits below `bits`. Nothing else allocates.
    void reserve(std::size_t bits) {
        if (bits <= layers_[0].size() * word_bits) {
            return;
        }
        // Top first, so that after a failure no word lacks its summary bit.
        for (std::size_t layer = layer_count; layer-- > 0;) {
            const std::size_t words = ((bits - 1) >> (word_shift * (layer + 1))) + 1;
            if (words > layers_[layer].size()) {
                layers_[layer].resize(words);
            }
        }
    }

    void set(std::size_t bit) noexcept {
        for (auto& words : layers_) {
            std::uint64_t& word = words[bit / word_bits];
            const bool summarised = word != 0;
            word |= std::uint64_t{1} << (bit % word_bits);
            if (summarised) {
                return;
            }
            bit /= word_bits;
        }
    }

    void reset(std::size_t bit) noexcept {
        for (auto& words : layers_) {
            std::uint64_t& word = words[bit / word_bits];
            word &= ~(std::uint64_t{1} << (bit % word_bits));
            if (word != 0) {
                return;
            }
            bit /= word_bits;
        }
    }

    /// The lowest set bit at or above `bit`, or `none`.
    std::size_t next(std::size_t bit) const noexcept {
        std::size_t layer = 0;
        while (bit / word_bits < layers_[layer].size()) {
            const std::uint64_t rest = layers_[layer][bit / word_bits] >> (bit % word_bits);
            if (rest != 0) {
                return lowest_under(layer, bit + std::countr_zero(rest));
            }
            bit = bit / word_bits + 1;
            if (layer + 1 < layer_count) {
                ++layer;
            } else {
                bit *= word_bits;
            }
        }
        return none;
    }

    std::size_t memory_bytes() const noexcept {
        std::size_t words = 0;
        for (const auto& layer : layers_) {
            words += layer.capacity();
        }
        return words * sizeof(std::uint64_t);
    }

private:
    static constexpr std::size_t word_shift = 6;
    static constexpr std::size_t word_bits = 64;
    static constexpr std::size_t layer_count = 4;

    std::size_t lowest_under(std::size_t layer, std::size_t bit) const noexcept {
        while (layer-- > 0) {
            bit = bit * word_bits + std::countr_zero(layers_[layer][bit]);
        }
        return bit;
    }

    std::array<std::vector<std::uint64_t>, layer_count> layers_;
};

}  // namespace ecsd::detail
