#include "journal/upkeep/spare_room.hpp"

#include "journal/files/format.hpp"

namespace ecsd::journal {

void SpareRoom::hold(std::uint64_t bytes) {
    if (bytes == bytes_) {
        return;
    }
    if (!file_) {
        file_ = disk_.create(spare_name);
    }
    if (bytes < bytes_) {
        file_->truncate(bytes);
    } else {
        grow(*file_, bytes_, bytes);
    }
    bytes_ = bytes;
}

bool SpareRoom::release(std::uint64_t kept) {
    if (bytes_ <= kept) {
        return false;
    }
    try {
        hold(kept);
        return true;
    } catch (const DiskError&) {
        return false;
    }
}

}  // namespace ecsd::journal
