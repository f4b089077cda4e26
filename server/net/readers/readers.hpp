#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "net/readers/job.hpp"
#include "net/readers/launcher.hpp"
#include "net/readers/reader.hpp"

namespace ecsd::net {

struct Service;

/// Where a server's past is.
struct PastSource {
    /// The data directory's descriptor, which must stay open, and its name for messages.
    int directory = -1;
    std::string path;
    /// No reader shows anything from before this moment.
    std::optional<Sequence> earliest;
};

/// Gives each question about the past a process, in order, once there is a place for it and the
/// files hold all that had been changed when it was asked. It has no socket, and takes its time
/// from the service.
class Readers {
public:
    struct Counts {
        /// Processes, which count until they have really gone.
        std::uint64_t readers = 0;
        std::uint64_t feeds = 0;
        std::uint64_t waiting = 0;
    };

    explicit Readers(Service& service) : service_(service) {}
    Readers(const Readers&) = delete;
    Readers& operator=(const Readers&) = delete;

    /// Without these two it refuses every question.
    void read_from(PastSource source) { source_ = std::move(source); }
    void launch_with(Launcher& launcher) noexcept { launcher_ = &launcher; }
    /// Kills all processes, and tells nobody. The launcher is no longer used.
    void stop() noexcept;

    /// `connection` and `rights` are those of the client who asks. See `Reader` for `wake`.
    Result<std::unique_ptr<Reader>> open(ReaderKind kind, std::span<const std::byte> question,
                                         std::uint64_t connection, const access::Rights& rights,
                                         std::function<void()> wake);

    /// Has a reader call `past::run_job`. Unless this fails, `done` is called once, later.
    Result<std::unique_ptr<ReaderJob>> ask(std::span<const std::byte> question,
                                           std::size_t max_answer_bytes, ReaderJob::Done done);

    /// To be called when more of the journal may have become readable.
    void advance() noexcept;
    /// Enforces the limits on time. To be called about once a second.
    void upkeep();

    Counts counts() const;

private:
    friend class Reader;

    Result<void> check_room(ReaderKind kind) const;
    Frame encode_task(const Reader& reader, std::span<const std::byte> question,
                      std::uint64_t connection, const access::Rights& rights) const;
    bool has_memory_for_another() const;
    void start_if_possible(Reader& reader);
    void make_room(Reader::Time now);
    void forget(const Reader& reader) noexcept { std::erase(all_, &reader); }

    Service& service_;
    std::optional<PastSource> source_;
    Launcher* launcher_ = nullptr;
    /// The oldest first.
    std::vector<Reader*> all_;
    std::uint64_t running_readers_ = 0;
    std::uint64_t running_feeds_ = 0;
};

}  // namespace ecsd::net
