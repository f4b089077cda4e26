#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"

namespace ecsd {

inline constexpr std::size_t max_spooled_memory_bytes = 16 * mebibyte;

/// Holds rows until their header is known. Past `memory_bytes` they go to a nameless file in
/// `TMPDIR`, or else in /tmp.
class RowSpool {
public:
    struct Row {
        /// Its cells so far, as CSV.
        std::string_view text;
        std::uint32_t cells = 0;
        /// Whether a component that it does not give is one that its entity lacks.
        bool is_complete = false;
    };

    explicit RowSpool(std::size_t memory_bytes = max_spooled_memory_bytes)
        : memory_bytes_(memory_bytes) {}

    Result<void> add(const Row& row);

    /// Gives each row in order, until `visit` returns false.
    Result<void> drain(const std::function<bool(const Row&)>& visit) &&;

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    Result<void> spill();

    std::size_t memory_bytes_;
    std::string block_;
    /// Blocks, each after its size.
    std::unique_ptr<std::FILE, Close> file_;
    std::size_t blocks_in_file_ = 0;
};

}  // namespace ecsd
