// Calls of the C library, as they behave on macOS.

#include <cmath>
#include <csignal>
#include <cstdlib>

#include <sys/socket.h>

extern "C" {

int __real_setsockopt(int socket, int level, int option, const void* value, socklen_t size);

int __wrap_setsockopt(int socket, int level, int option, const void* value, socklen_t size) {
    if (level == SOL_SOCKET && option == SO_NOSIGPIPE) {
        std::signal(SIGPIPE, SIG_IGN);
        return 0;
    }
    return __real_setsockopt(socket, level, option, value, size);
}

// Linux's own would pass numbers of 80 bits.

long double strtold(const char* text, char** end) noexcept {
    return std::strtod(text, end);
}

long long llroundl(long double number) noexcept {
    return std::llround(static_cast<double>(number));
}
}
