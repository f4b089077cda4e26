// Takes libFuzzer's place in ordinary builds. It runs the files that it is given or, with none, a
// target's seeds and a fixed series of mutations of them.

#include <cstdio>
#include <cstring>

#include <fmt/format.h>

#include <ecsd/invariant.hpp>

#include "fuzz/libfuzzer.hpp"
#include "fuzz/target.hpp"
#include "support/daemon/process.hpp"
#include "support/optimised.hpp"

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size) {
    static ecsd::fuzz::Random random(1);
    if (size < max_size && (size == 0 || random.one_in(4))) {
        data[size] = random.below<std::uint8_t>(128);
        return size + 1;
    }
    const auto place = random.below(size);
    if (random.one_in(4)) {
        return place;
    }
    data[place] ^= static_cast<std::uint8_t>(1U << random.below(8U));
    return size;
}

int main(int argc, char** argv) {
    using namespace ecsd;
    constexpr unsigned mutations = test::if_optimised(150, 50);

    LLVMFuzzerInitialize(&argc, &argv);
    const auto& target = fuzz::chosen_target();
    if (argc > 1) {
        for (const char* path : std::span(argv + 1, argv + argc)) {
            fmt::print(stderr, "{}: {}\n", path,
                       target.run(test::read_file(path)) ? "accepted" : "refused");
        }
        return 0;
    }

    const auto& seeds = fuzz::chosen_seeds();
    std::size_t good_seeds = 0;
    for (const auto& seed : seeds) {
        invariant(seed.size() <= fuzz::max_input_bytes, "a seed is not cut short");
        good_seeds += target.run(seed) ? 1 : 0;
    }
    unsigned good_mutations = 0;
    for (unsigned i = 0; i < mutations; ++i) {
        fuzz::Random random(i);
        auto input = random.pick(seeds);
        target.mutate(input, seeds, random);
        good_mutations += target.run(input) ? 1 : 0;
    }
    fmt::print(stderr, "{}: accepted {} of {} seeds, and {} of {} mutations\n", target.name,
               good_seeds, seeds.size(), good_mutations, mutations);
    invariant(good_seeds == seeds.size(), "every seed is accepted");
    invariant(good_mutations > 0 && good_mutations < mutations,
              "some mutations are accepted, and some refused");
    return 0;
}
