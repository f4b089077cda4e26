#include "fuzz/mutation/mutation.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cstdint>
#include <cstring>
#include <limits>

#include "fuzz/libfuzzer.hpp"

namespace ecsd::fuzz {
namespace {

constexpr std::size_t max_growth_bytes = 32;

constexpr auto awkward_words = std::to_array<std::string_view>({"0",
                                                                "-0",
                                                                "-1",
                                                                "1.0",
                                                                "0.5",
                                                                "1e-46",
                                                                "1e39",
                                                                "1e309",
                                                                "1e-400",
                                                                "1e99999999999",
                                                                "0x7f",
                                                                "127",
                                                                "128",
                                                                "-129",
                                                                "256",
                                                                "32768",
                                                                "65536",
                                                                "2147483648",
                                                                "-2147483649",
                                                                "4294967295",
                                                                "4294967296",
                                                                "9007199254740993",
                                                                "9223372036854775807",
                                                                "-9223372036854775808",
                                                                "18446744073709551615",
                                                                "18446744073709551616",
                                                                "NaN",
                                                                "-Infinity",
                                                                "inf",
                                                                "null",
                                                                "true",
                                                                "0v0",
                                                                "5v0",
                                                                "0v4294967294",
                                                                "4294967295v1",
                                                                "[]",
                                                                "{}",
                                                                "[0]",
                                                                "[-1]",
                                                                "\"\"",
                                                                "\\",
                                                                "\\u0000",
                                                                "\\ud800",
                                                                "\xEF\xBB\xBF",
                                                                "\xE2\x80\xAE",
                                                                "\xC3",
                                                                "\r\n"});

std::uint64_t another_number(std::uint64_t old, std::size_t width, Random& random) {
    constexpr auto doubles = std::to_array({std::numeric_limits<double>::quiet_NaN(),
                                            std::numeric_limits<double>::infinity(), -0.0, 1e19});
    switch (random.below(7)) {
        case 0:
            return old + 1 + random.below(2U);
        case 1:
            return old - 1 - random.below(2U);
        case 2:
            return random.below(40U);
        case 3:
            return 1 - random.below(std::uint64_t{4});
        case 4:
            return (std::uint64_t{1} << (width * 8 - 1)) + 1 - random.below(3U);
        case 5:
            return (std::uint64_t{1} << random.below(width * 8)) + 1 - random.below(3U);
        default:
            return width == sizeof(double)
                       ? std::bit_cast<std::uint64_t>(random.pick(doubles))
                       : std::bit_cast<std::uint32_t>(static_cast<float>(random.pick(doubles)));
    }
}

/// Runs of letters and digits, and each other byte alone.
Inputs words_of(std::string_view text) {
    const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    Inputs words;
    for (const char c : text) {
        if (words.empty() || !is_in_word(c) || !is_in_word(words.back().back())) {
            words.emplace_back();
        }
        words.back() += c;
    }
    return words;
}

/// Of one word or a few.
std::string any_phrase(const Inputs& words, Random& random) {
    std::string phrase;
    const auto first = random.below(words.size() + 1);
    const auto end = std::min(words.size(), first + 1 + (random.one_in(2) ? random.below(12U) : 0));
    for (auto i = first; i < end; ++i) {
        phrase += words[i];
    }
    return phrase;
}

}  // namespace

void mutate_bytes(std::string& bytes, Random& random) {
    if (!bytes.empty() && random.one_in(2)) {
        mutate_number(bytes, 1, random);
        return;
    }
    const auto size = bytes.size();
    const bool keeps_size = size > 0 && random.one_in(2);
    bytes.resize(keeps_size ? size : size + max_growth_bytes);
    const auto new_size =
        LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size());
    bytes.resize(keeps_size ? size : new_size);
}

void mutate_number(std::string& bytes, std::size_t stride, Random& random) {
    if (bytes.empty()) {
        return;
    }
    const std::size_t wanted = stride > 1 ? stride : std::size_t{1} << random.below(4U);
    const auto width = std::bit_floor(std::min({wanted, bytes.size(), sizeof(std::uint64_t)}));
    const auto any_place = [&] {
        return &bytes[random.below((bytes.size() - width) / stride + 1) * stride];
    };
    char* const place = any_place();
    const bool copies = bytes.size() > width && random.one_in(6);
    std::uint64_t number = 0;
    std::memcpy(&number, copies ? any_place() : place, width);
    number = copies ? number : another_number(number, width, random);
    std::memcpy(place, &number, width);
}

void mutate_text(std::string& text, const Inputs& donors, Random& random) {
    if (random.one_in(5)) {
        mutate_bytes(text, random);
        return;
    }
    auto words = words_of(text);
    const auto phrase = donors.empty() || random.one_in(3)
                            ? std::string(random.pick(awkward_words))
                            : any_phrase(words_of(random.pick(donors)), random);
    if (words.empty() || random.one_in(3)) {
        mutate_list(words, {phrase}, random);
    } else if (auto& word = words[random.below(words.size())]; random.one_in(30)) {
        // Deep nesting, and long chains.
        for (const auto once = word; !random.one_in(200) && word.size() < max_input_bytes;) {
            word += once;
        }
    } else {
        word = phrase;
    }
    text.clear();
    for (const auto& word : words) {
        text += word;
    }
}

}  // namespace ecsd::fuzz
