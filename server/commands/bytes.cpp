#include "bytes.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "protocol_limits.hpp"

namespace ecsd::commands {
namespace {

constexpr std::size_t least_capacity = 256;
constexpr std::size_t max_kept_bytes = 2 * mebibyte;

}  // namespace

void ByteWriter::Free::operator()(std::byte* data) const noexcept {
    std::free(data);
}

void ByteWriter::clear() noexcept {
    size_ = 0;
    if (capacity_ > max_kept_bytes) {
        *this = {};
    }
}

// realloc moves a large block by remapping it, with no copy.
void ByteWriter::grow(std::size_t least) {
    const auto capacity = std::max({least, 2 * capacity_, least_capacity});
    std::byte* const old = data_.release();
    auto* const grown = static_cast<std::byte*>(std::realloc(old, capacity));
    if (grown == nullptr) {
        data_.reset(old);
        throw std::bad_alloc();
    }
    data_.reset(grown);
    capacity_ = capacity;
}

}  // namespace ecsd::commands
