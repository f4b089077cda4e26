#include "query/execution/dictionary.hpp"

#include <algorithm>
#include <bit>

#include "query/execution/predicates.hpp"
#include "world/vector_code.hpp"

namespace ecsd::query {
namespace {

/// So many places for each key that few keys share one, up to a table of 1 MiB.
constexpr std::size_t places_per_key = 16;
constexpr std::size_t most_places = 65'536;

ECSD_VECTOR_CODE bool has_unnumbered(const std::uint32_t* numbers, std::size_t count) noexcept {
    std::uint32_t least = UINT32_MAX;
    for (std::size_t i = 0; i < count; ++i) {
        least = std::min(least, numbers[i]);
    }
    return least == 0;
}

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
    if (keys.lane != Lane::int64 || keys.present != nullptr) {
        const bool is_text = keys.lane == Lane::text;
        for (std::size_t i = 0; i < count; ++i) {
            const Key key = Key::at(keys, i);
            work.spend(is_text && batch.wants(i) ? key.text().size() / text_bytes_per_step : 0);
            numbers[i] = batch.wants(i) ? number_of(key, is_text) : 0;
        }
        return;
    }
    const auto places = std::min(std::bit_ceil((size() + 1) * places_per_key), most_places);
    if (recent_.size() < places) {
        recent_.assign(places, {});
    }
    Recent* const recent = recent_.data();
    // Handles may differ in either half.
    const auto place_of = [=](std::int64_t key) -> Recent& {
        return recent[static_cast<std::size_t>(key ^ (key >> 32)) & (places - 1)];
    };
    const std::byte* const data = keys.data;
    const std::size_t step = keys.step;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
        const auto key = load<std::int64_t>(data + i * step);
        const Recent& last = place_of(key);
        numbers[i] = last.number & -std::uint32_t{last.key == key};
    }
    for (std::size_t i = has_unnumbered(numbers.data(), count) ? 0 : count; i < count; ++i) {
        if (numbers[i] == 0 && batch.wants(i)) {
            numbers[i] = number_of(Key::at(keys, i), false);
            place_of(keys.at<std::int64_t>(i)) = {keys.at<std::int64_t>(i), numbers[i]};
        }
    }
    if (const std::uint8_t* const wanted = batch.wanted) {
        for (std::size_t i = 0; i < count; ++i) {
            numbers[i] *= wanted[i];
        }
    }
}

}  // namespace ecsd::query
