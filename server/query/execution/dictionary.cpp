#include "query/execution/dictionary.hpp"

#include "query/execution/predicates.hpp"

namespace ecsd::query {
namespace {

/// The table of them then takes 1 MiB.
constexpr unsigned most_small_bits = 17;

}  // namespace

std::uint32_t Dictionary::number_of(const Key& key, bool is_text) {
    std::uint32_t& number = !key.is_present ? absent_
                            : is_text       ? texts_[key.text()]
                                            : integers_[key.bits];
    if (number == 0) {
        keys_.push_back(key);
        number = static_cast<std::uint32_t>(keys_.size());
    }
    return number;
}

void Dictionary::number(const Values& keys, const Batch& batch, world::Budget& work,
                        GroupNumbers& numbers) {
    const std::size_t count = batch.count;
    if (keys.lane != Lane::int64 || keys.present != nullptr || keys.magnitude > most_small_bits) {
        const bool is_text = keys.lane == Lane::text;
        for (std::size_t i = 0; i < count; ++i) {
            const Key key = Key::at(keys, i);
            work.spend(is_text && batch.wants(i) ? key.text().size() / text_bytes_per_step : 0);
            numbers[i] = batch.wants(i) ? number_of(key, is_text) : 0;
        }
        return;
    }
    if (const std::size_t size = std::size_t{2} << keys.magnitude; small_.size() < size) {
        small_.assign(size, 0);
    }
    const std::uint64_t mask = small_.size() - 1;
    std::uint32_t* const small = small_.data();
    const std::byte* next = keys.data;
    for (std::size_t i = 0, step = keys.step; i < count; ++i, next += step) {
        std::uint32_t& number = small[load<std::uint64_t>(next) & mask];
        if (number == 0 && batch.wants(i)) [[unlikely]] {
            number = number_of(Key::at(keys, i), false);
        }
        numbers[i] = number;
    }
    if (const std::uint8_t* const wanted = batch.wanted) {
        for (std::size_t i = 0; i < count; ++i) {
            numbers[i] *= wanted[i];
        }
    }
}

}  // namespace ecsd::query
