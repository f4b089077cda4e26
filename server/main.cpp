#include <csignal>

#include <sys/resource.h>

#include "options.hpp"
#include "serve.hpp"

namespace {

/// The usual soft limit of 1,024 descriptors is far below the limits on connections and files.
void allow_all_descriptors() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

}  // namespace

int main(int argc, char** argv) {
    const auto options = ecsd::parse_options(argc, argv);
    if (const auto* status = std::get_if<ecsd::ExitStatus>(&options)) {
        return static_cast<int>(*status);
    }
    // Neither a closed standard error nor a limit on file size may take the world with it.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    allow_all_descriptors();
    return static_cast<int>(ecsd::serve_live(std::get<ecsd::Options>(options)));
}
