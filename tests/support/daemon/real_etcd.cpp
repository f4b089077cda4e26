#include "support/daemon/real_etcd.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <system_error>
#include <thread>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/daemon/children.hpp"

namespace ecsd::test {
namespace {

/// The only variable that etcd's programs get, since the user's might configure them.
std::string tools_path() {
    const char* const path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
    return std::string("PATH=") + (path != nullptr ? path : "/usr/bin") + ":" ECSD_TOOLS_DIR;
}

}  // namespace

ReservedPort::ReservedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const int on = 1;
    sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof place;
    if (setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(socket_, reinterpret_cast<sockaddr*>(&place), size) != 0 ||
        getsockname(socket_, reinterpret_cast<sockaddr*>(&place), &size) != 0) {
        throw std::system_error(errno, std::generic_category(), "reserving a port");
    }
    address_ = "127.0.0.1:" + std::to_string(ntohs(place.sin_port));
}

ReservedPort::~ReservedPort() {
    close(socket_);
}

RealEtcd::RealEtcd(const std::vector<std::string>& flags)
    : url_((std::ranges::count(flags, "--cert-file") > 0 ? "https://" : "http://") +
           clients_.address()) {
    const auto peers = "http://" + peers_.address();
    command_ = {"env",
                "-i",
                tools_path(),
                "etcd",
                "--data-dir=" + (folder_.path() / "etcd").string(),
                "--listen-client-urls=" + url_,
                "--advertise-client-urls=" + url_,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers,
                "--heartbeat-interval=20",
                "--election-timeout=100"};
    command_.insert(command_.end(), flags.begin(), flags.end());
    start();
}

void RealEtcd::ctl(const std::vector<std::string>& arguments) const {
    std::vector<std::string> command{
        "env", "-i", tools_path(), "etcdctl", "--endpoints=" + url_, "--command-timeout=2m"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    if (const auto finished = run(command); finished.status != 0) {
        throw std::runtime_error("etcdctl has failed: " + finished.err);
    }
}

void RealEtcd::start() {
    process_.emplace(command_);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    // Its releases word the line differently.
    const auto serves = [](const std::string& log) {
        return std::ranges::any_of(std::vector{"client requests on ", "serving client traffic"},
                                   [&](auto words) { return log.find(words) != log.npos; });
    };
    while (!serves(process_->errors())) {
        if (status_of("/proc/" + std::to_string(process_->pid())).starts_with('Z') ||
            std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error("etcd does not start; `./dev setup` fetches it: " +
                                     process_->errors());
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

}  // namespace ecsd::test
