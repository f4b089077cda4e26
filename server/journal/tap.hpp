#pragma once

#include "journal/files/format.hpp"

namespace ecsd::journal {

/// Is told of all that a journal adds, so that it can be sent to replicas.
class Tap {
public:
    virtual ~Tap() = default;

    /// A record or a sample, in the order of their making. It is not yet on the disk.
    virtual void added(const Record& record) noexcept = 0;
    /// Some of those samples never will be.
    virtual void lost_samples() noexcept = 0;
    /// More may be on the disk.
    virtual void progressed() = 0;
    /// Called about once a second, between requests.
    virtual void upkeep() = 0;
};

}  // namespace ecsd::journal
