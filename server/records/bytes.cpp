#include "records/bytes.hpp"

#include <algorithm>
#include <tuple>

#include "base/protocol_limits.hpp"
#include "memory/heap.hpp"

namespace ecsd::records {
namespace {

constexpr std::size_t least_capacity = 256;
constexpr std::size_t max_kept_bytes = 2 * mebibyte;
/// Spare room counts towards the memory limit, so a large buffer grows by less than double.
constexpr std::size_t least_step_bytes = 256 * kibibyte;

}  // namespace

void ByteWriter::Free::operator()(std::byte* data) const noexcept {
    memory::release(data);
}

void ByteWriter::clear() noexcept {
    size_ = 0;
    if (capacity_ > max_kept_bytes) {
        *this = {};
    }
}

// realloc moves a large block by remapping it, with no copy.
void ByteWriter::grow(std::size_t least) {
    const auto step = std::min(capacity_, std::max(capacity_ / 4, least_step_bytes));
    const auto capacity = std::max({least, capacity_ + step, least_capacity});
    auto* const grown = static_cast<std::byte*>(memory::reallocate(data_.get(), capacity));
    std::ignore = data_.release();
    data_.reset(grown);
    capacity_ = capacity;
}

}  // namespace ecsd::records
