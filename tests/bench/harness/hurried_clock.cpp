#include "bench/harness/hurried_clock.hpp"

#include <algorithm>
#include <stdexcept>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/harness/system_calls.hpp"

namespace bench {
namespace {

std::atomic<std::int64_t>* map_shared_number(const std::string& path) {
    const int file = checked(::open(path.c_str(), O_RDWR | O_CLOEXEC), "open");
    void* number =
        ::mmap(nullptr, sizeof(std::int64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ::close(file);
    if (number == MAP_FAILED) {
        throw std::runtime_error("cannot map " + path);
    }
    return static_cast<std::atomic<std::int64_t>*>(number);
}

}  // namespace

HurriedClock::HurriedClock()
    : path_(folder_.write("lead", std::string(sizeof(std::int64_t), '\0'))),
      lead_(map_shared_number(path_)) {}

HurriedClock::~HurriedClock() {
    ::munmap(lead_, sizeof(std::int64_t));
}

std::vector<std::string> HurriedClock::variables() const {
    return {"LD_PRELOAD=" ECSD_BENCH_HURRIED_CLOCK, "HURRIED_CLOCK=" + path_};
}

void HurriedClock::advance_to(std::chrono::nanoseconds time) {
    const auto lead = time - (std::chrono::steady_clock::now() - start_);
    lead_->store(std::max(lead_->load(), lead.count()));
}

}  // namespace bench
