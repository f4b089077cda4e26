// Preloaded into a daemon, it puts the clocks ahead by the number of nanoseconds in the file that
// HURRIED_CLOCK names. So a benchmark can play an hour of ticks in a few minutes.

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <ctime>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

const std::atomic<std::int64_t>* map_lead() {
    const char* path = std::getenv("HURRIED_CLOCK");
    const int file = path != nullptr ? ::open(path, O_RDONLY | O_CLOEXEC) : -1;
    void* lead = ::mmap(nullptr, sizeof(std::int64_t), PROT_READ, MAP_SHARED, file, 0);
    if (lead == MAP_FAILED) {
        std::abort();
    }
    ::close(file);
    return static_cast<const std::atomic<std::int64_t>*>(lead);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): those of libc are reserved.
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    constexpr std::int64_t nanoseconds_a_second = 1'000'000'000;
    static const auto real =
        reinterpret_cast<int (*)(clockid_t, timespec*)>(::dlsym(RTLD_NEXT, "clock_gettime"));
    static const auto* const lead = map_lead();
    const int status = real(clock, time);
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME) {
        const std::int64_t nanoseconds = time->tv_nsec + lead->load();
        time->tv_sec += nanoseconds / nanoseconds_a_second;
        time->tv_nsec = nanoseconds % nanoseconds_a_second;
    }
    return status;
}
