#include "past/reader_main.hpp"

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <memory_resource>
#include <new>
#include <string_view>
#include <utility>

#include <sys/prctl.h>
#include <unistd.h>

#include "access/disclosure.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "commands/replies/reply_writer.hpp"
#include "debugger/served_search.hpp"
#include "memory/heap.hpp"
#include "memory/system_memory.hpp"
#include "past/daemon_link.hpp"
#include "past/job.hpp"
#include "past/past_world.hpp"

namespace ecsd::past {
namespace {

/// It shares the daemon's standard error.
void warn_operator(std::string_view message) {
    std::fprintf(stderr, "%s: warning: %s\n", net::reader_program_name, printable(message).c_str());
}

Result<void> answer_job(const DaemonLink& daemon) {
    const auto recording = daemon.open_recording(warn_operator);
    ECSD_TRY(recording);
    const auto answer = run_job(*recording, daemon.question().bytes());
    ECSD_TRY(answer);
    commands::ReplyWriter reply(0, std::pmr::new_delete_resource(), world::Budget::unlimited());
    FrameBuilder& frame = reply.prepare(answer->size() + frame_alignment);
    std::byte* data = nullptr;
    const auto bytes = frame.add_vector(answer->size(), 1, frame_alignment, data);
    std::ranges::copy(*answer, data);
    reply.add(0, wire::CreateBytes(frame.builder(), bytes));
    send_to_daemon(reply.finish({}).front().bytes());
    return {};
}

void answer_search(DaemonLink& daemon) {
    const auto& hello = *daemon.question().message().body_as_Hello();
    debugger::serve_search(
        *hello.past()->search(),
        {.open = [&](replay::Warn warn) { return daemon.open_recording(std::move(warn)); },
         .open_files = [&] { return daemon.open_files(); },
         .wait_beyond = [&](std::uint64_t index) { return daemon.wait_beyond(index); },
         .send = [](const Frame& frame) { return send_to_daemon(frame.bytes()); },
         .asked = daemon.task().asked,
         .asked_index = daemon.task().last_index,
         .earliest = daemon.task().earliest.value_or(Sequence{}),
         .rights = daemon.rights()});
}

Result<void> answer(DaemonLink& daemon) {
    const auto& task = daemon.task();
    try {
        const memory::Ceiling ceiling(task.memory_bytes, memory::Use::work);
        return journal::catching_disk_errors([&]() -> Result<void> {
            if (task.kind == net::ReaderKind::moment) {
                return serve_moment(daemon, warn_operator);
            }
            if (task.kind == net::ReaderKind::job) {
                return answer_job(daemon);
            }
            answer_search(daemon);
            return {};
        });
    } catch (const std::bad_alloc&) {
        return failure(ErrorCode::limit_exceeded,
                       "reading the past needs more memory than {} (--max-reader-memory)",
                       byte_size(task.memory_bytes));
    }
}

}  // namespace

bool is_reader(int argc, const char* const* argv) {
    return argc == 1 && std::string_view(argv[0]) == net::reader_program_name;
}

int run_reader() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, net::reader_program_name);
    // A terminal sends these to the daemon's children too. The daemon ends its readers itself.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGHUP, SIG_IGN);
    memory::offer_to_die_first();
    memory::claim_heap();

    auto daemon = DaemonLink::accept();
    if (!daemon || getppid() != daemon->task().daemon) {
        return EXIT_FAILURE;
    }
    if (const auto answered = answer(*daemon); !answered) {
        FrameBuilder frame(std::pmr::new_delete_resource());
        const auto error = access::error_shown_to(*daemon->rights(), answered.error());
        send_to_daemon(frame.finish(commands::encode_error(frame.builder(), error)).bytes());
    }
    // A past world has no last word. It is served until the daemon ends this process.
    return daemon->task().kind == net::ReaderKind::moment ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace ecsd::past
