#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "log/log_line.hpp"
#include "log/log_outlet.hpp"
#include "log/log_ring.hpp"

namespace ecsd::log {

/// The spdlog logger and where its lines go: a ring, and optionally standard error.
class Sinks {
public:
    /// `ring` must outlive this.
    Sinks(LogRing& ring, bool standard_error);
    ~Sinks();

    void write(std::string_view source, Level level, std::string_view text);

    /// See `Outlet::drain`.
    void drain(std::chrono::milliseconds patience);

private:
    class Logger;
    std::unique_ptr<Outlet> outlet_;
    std::unique_ptr<Logger> logger_;
};

}  // namespace ecsd::log
