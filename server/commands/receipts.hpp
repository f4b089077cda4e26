#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/position.hpp>

#include "base/protocol_limits.hpp"
#include "records/bytes.hpp"

namespace ecsd::commands {

/// What came of each client's latest changes, so that a retry is answered and not applied again.
/// The journal rebuilds it, so it outlives a restart.
class Receipts {
public:
    static constexpr std::size_t max_per_client = 4096;
    /// Past either of these, the clients that changed the world longest ago are forgotten.
    static constexpr std::size_t max_clients = 16'384;
    static constexpr std::size_t max_bytes = 64 * mebibyte;

    /// A client only claims its id, so the same id with another token gets none of its results.
    /// But that may be one client whose token has changed, so it does not run its requests again.
    struct Sender {
        Id id;
        std::string_view token{};
    };

    struct Receipt {
        std::uint64_t number;
        Sequence sequence;
        /// From `write_results`.
        std::vector<std::byte> results;
    };

    enum class Verdict : std::uint8_t {
        applied,
        /// It was not applied, and nor was any later request: it can run.
        still_to_run,
        /// It changed nothing, but a later request did, so running it now would be out of order.
        overtaken,
        unknown,
    };

    struct Recollection {
        Verdict verdict;
        const Receipt* receipt = nullptr;
    };

    /// `most_bytes` may be less than `max_bytes`.
    explicit Receipts(std::size_t most_bytes = max_bytes) : most_bytes_(most_bytes) {}

    /// Out of memory, it forgets the client.
    void add(Sender client, std::uint64_t number, Sequence sequence,
             std::span<const std::byte> results) noexcept;

    /// `seen` is a moment before the request was first sent.
    Recollection recall(Sender client, std::uint64_t number, Sequence seen) const;
    /// Whether a request after that one is known to have changed the world.
    bool has_later(Sender client, std::uint64_t number) const;

    std::size_t memory_bytes() const noexcept { return bytes_; }

    void write(records::ByteWriter& out) const;
    /// Into an empty set of receipts.
    void read(records::ByteReader& in);

private:
    struct Client {
        Id id;
        /// What had been forgotten when this entry was made, since it may have had an earlier one;
        /// or what has been since of its id under another token.
        Sequence forgotten_before{};
        std::uint64_t first_number = 0;
        /// The newest of this entry's requests that is no longer kept.
        std::uint64_t dropped_number = 0;
        std::list<Receipt> receipts;
        std::string token{};

        Sender sender() const noexcept { return {id, token}; }
    };
    using Clients = std::list<Client>;

    struct HashId {
        std::size_t operator()(Id id) const noexcept { return id.high * 31 + id.low; }
    };

    /// One for each token that has used the id.
    std::span<const Clients::iterator> entries_of(Id id) const noexcept;
    std::optional<Clients::iterator> find(Sender sender) const noexcept;
    Client& entry_for(Sender sender, std::uint64_t number);
    void keep(Client& client, Receipt receipt);
    /// For results of the same size as the oldest.
    static void reuse_oldest(Client& client, std::uint64_t number, Sequence sequence,
                             std::span<const std::byte> results) noexcept;
    void drop_oldest(Client& client) noexcept;
    void forget(Sender sender) noexcept;
    void note_forgotten(Id id, Sequence sequence) noexcept;

    std::size_t most_bytes_;
    /// The one that changed the world longest ago is first.
    Clients clients_;
    FlatHashMap<Id, std::vector<Clients::iterator>, HashId> by_id_;
    std::size_t bytes_ = 0;
    /// The newest change by any client that has been forgotten.
    Sequence forgotten_{};
};

}  // namespace ecsd::commands
