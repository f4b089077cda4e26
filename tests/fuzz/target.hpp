#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/random.hpp"
#include "types/field.hpp"

namespace ecsd::fuzz {

using Inputs = std::vector<std::string>;
using test::Random;

inline constexpr std::size_t max_input_bytes = 65'536;

/// One parser, and how to feed it.
struct Target {
    std::string_view name;
    /// The same on every run.
    Inputs (*seeds)();
    void (*mutate)(std::string& input, const Inputs& seeds, Random& random);
    /// Aborts on a finding. True if the parser accepted the input.
    bool (*run)(std::string_view input);
};

Target requests_target();
Target replies_target();
Target journal_target();
Target snapshot_target();
Target expressions_target();
Target import_target();
Target sheet_target();
Target access_target();
Target websocket_target();
Target stream_target();
Target etcd_target();

/// The one that ECSD_FUZZ_TARGET names. Without one, it ends the program.
const Target& chosen_target();
const Inputs& chosen_seeds();

inline std::span<const std::byte> as_bytes(std::string_view text) {
    return std::as_bytes(std::span{text});
}

}  // namespace ecsd::fuzz
