#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "journal/journal.hpp"
#include "replication/messages.hpp"

namespace ecsd::replication {

/// Tells one replica which marks are kept, and sends it the snapshots that it asks for.
class MarkSender {
public:
    /// `wake` says that there is more to gather. A member is told even that there are none.
    MarkSender(journal::Journal& journal, std::function<void()> wake, bool is_member)
        : journal_(journal), wake_(std::move(wake)), owes_list_(is_member) {}
    MarkSender(const MarkSender&) = delete;
    MarkSender& operator=(const MarkSender&) = delete;

    /// For once a second. The next `gather` sees whether the marks have changed.
    void upkeep() noexcept;
    void gather(const Wish& wish, ByteWriter& out);

private:
    void list_marks(ByteWriter& out);
    void begin_reading(const Wish& wish);

    journal::Journal& journal_;
    std::function<void()> wake_;
    bool owes_list_;
    bool has_looked_ = false;
    int seconds_ = 0;
    std::vector<journal::MarkInfo> listed_;

    /// The number of the last wish that it has taken up.
    std::uint64_t wish_ = 0;
    /// The scheduler's work has it while it is being read.
    std::shared_ptr<KeptPiece> piece_;
    /// Work that ends after the sender finds it gone.
    std::shared_ptr<bool> is_reading_ = std::make_shared<bool>();
};

}  // namespace ecsd::replication
