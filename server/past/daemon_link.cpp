#include "past/daemon_link.hpp"

#include <array>
#include <memory>
#include <memory_resource>
#include <thread>
#include <utility>
#include <vector>

#include <sys/socket.h>

#include "access/rights_codec.hpp"
#include "base/failure.hpp"
#include "journal/disk/disk.hpp"

namespace ecsd::past {
namespace {

/// However often the daemon commits, a feed costs its thread no more turns than this allows.
constexpr std::chrono::milliseconds least_news_interval{5};

template <class Byte, class Transfer>
bool transfer_all(std::span<Byte> bytes, Transfer transfer) {
    while (!bytes.empty()) {
        const auto count = transfer(net::reader_socket, bytes.data(), bytes.size(), 0);
        if (count <= 0) {
            return false;
        }
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    return true;
}

template <class T, std::size_t Extent>
bool receive(std::span<T, Extent> values) {
    return transfer_all<std::byte>(std::as_writable_bytes(values), recv);
}

}  // namespace

bool send_to_daemon(std::span<const std::byte> bytes) {
    return transfer_all(bytes, send);
}

std::optional<DaemonLink> DaemonLink::accept() {
    DaemonLink link;
    if (!receive(std::span{&link.task_, 1})) {
        return std::nullopt;
    }
    link.path_.resize(link.task_.path_bytes);
    std::vector<std::byte> rights(link.task_.rights_bytes);
    link.question_ = Frame(link.task_.question_bytes, std::pmr::new_delete_resource());
    link.committed_ = link.task_.last_index;
    if (!receive(std::span{link.path_}) || !receive(std::span{rights}) ||
        !receive(link.question_.bytes())) {
        return std::nullopt;
    }
    link.rights_ = std::make_shared<const access::Rights>(
        access::decode_rights(*flatbuffers::GetRoot<wire::Rights>(rights.data())));
    return link;
}

Result<journal::Archive> DaemonLink::open_files() const {
    const auto disk = journal::open_directory(net::reader_directory, path_);
    ECSD_TRY(disk);
    return journal::Archive::open(**disk);
}

Result<replay::Recording> DaemonLink::open_recording(replay::Warn warn) const {
    auto archive = open_files();
    ECSD_TRY(archive);
    return replay::Recording::open(std::move(*archive), std::move(warn), committed_);
}

std::optional<std::uint64_t> DaemonLink::wait_beyond(std::uint64_t index) {
    constexpr std::array<std::byte, size_prefix_bytes> empty_frame{};
    while (committed_ <= index) {
        std::this_thread::sleep_until(last_news_ + least_news_interval);
        if (!send_to_daemon(empty_frame) || !receive(std::span{&committed_, 1})) {
            return std::nullopt;
        }
        last_news_ = std::chrono::steady_clock::now();
    }
    return committed_;
}

}  // namespace ecsd::past
