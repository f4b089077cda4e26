#include "fuzz/libfuzzer.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "fuzz/target.hpp"
#include "memory/heap.hpp"

namespace ecsd::fuzz {

const Target& chosen_target() {
    static const Target chosen = [] {
        const char* wanted = std::getenv("ECSD_FUZZ_TARGET");
        std::string names;
        for (const Target& target :
             {requests_target(), replies_target(), journal_target(), snapshot_target(),
              expressions_target(), import_target(), sheet_target(), access_target(),
              websocket_target(), stream_target(), etcd_target()}) {
            if (wanted != nullptr && target.name == wanted) {
                return target;
            }
            names += fmt::format(" {}", target.name);
        }
        fmt::print(stderr, "set ECSD_FUZZ_TARGET to one of:{}\n", names);
        std::exit(2);
    }();
    return chosen;
}

const Inputs& chosen_seeds() {
    static const Inputs seeds = chosen_target().seeds();
    return seeds;
}

}  // namespace ecsd::fuzz

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    ecsd::memory::claim_heap();
    const auto& seeds = ecsd::fuzz::chosen_seeds();
    if (const char* folder = std::getenv("ECSD_FUZZ_SEEDS")) {
        for (std::size_t i = 0; i < seeds.size(); ++i) {
            std::ofstream(fmt::format("{}/seed-{}", folder, i), std::ios::binary) << seeds[i];
        }
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    ecsd::fuzz::chosen_target().run({reinterpret_cast<const char*>(data), size});
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
    std::string input(data, data + size);
    ecsd::fuzz::Random random(seed);
    ecsd::fuzz::chosen_target().mutate(input, ecsd::fuzz::chosen_seeds(), random);
    return input.copy(reinterpret_cast<char*>(data), max_size);
}
