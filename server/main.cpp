#include <csignal>
#include <cstdio>
#include <string>

#include <fmt/core.h>
#include <sys/resource.h>

#include "options.hpp"
#include "random_id.hpp"
#include "server.hpp"

namespace ecsd {
namespace {

/// Each pool keeps at most this much free memory, and for a second or two.
constexpr std::size_t max_idle_pool_bytes = gibibyte;

/// The usual soft limit of 1,024 descriptors is far below the limit on connections.
void allow_all_descriptors() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

ExitStatus serve(const Options& options) {
    log::Log log(options.log);
    BlockPool world_memory(max_idle_pool_bytes);
    BlockPool buffers(max_idle_pool_bytes);
    commands::Store store(options.request_limits, &world_memory, &buffers);
    net::Service service{.store = store,
                         .log = log,
                         .world_memory = world_memory,
                         .buffers = buffers,
                         .limits = options.client_limits,
                         .world_id = random_id(),
                         .epoch = random_id().low};
    net::Server server(service);

    std::string ready;
    for (const auto& address : options.addresses) {
        const auto bound = server.listen(address);
        if (!bound) {
            log.write(log::Level::error, bound.error().message);
            return ExitStatus::refused;
        }
        ready += fmt::format("listening on {}\n", to_string(*bound));
    }
    log.write(log::Level::info,
              fmt::format("ecsd {} serves world {} from memory; it ends when the server stops",
                          ECSD_VERSION, to_string(service.world_id)));
    std::fputs(ready.c_str(), stdout);
    std::fflush(stdout);

    server.run();
    return ExitStatus::done;
}

}  // namespace
}  // namespace ecsd

int main(int argc, char** argv) {
    const auto options = ecsd::parse_options(argc, argv);
    if (const auto* status = std::get_if<ecsd::ExitStatus>(&options)) {
        return static_cast<int>(*status);
    }
    // A closed standard error must not take the world with it.
    std::signal(SIGPIPE, SIG_IGN);
    ecsd::allow_all_descriptors();
    return static_cast<int>(ecsd::serve(std::get<ecsd::Options>(options)));
}
