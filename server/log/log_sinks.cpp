#include "log/log_sinks.hpp"

#include <string>
#include <utility>

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include "log/log_text.hpp"

namespace ecsd::log {
namespace {

using Message = spdlog::details::log_msg;

// Our levels are spdlog's from debug to err, in the same order.
constexpr spdlog::level::level_enum to_spdlog(Level level) {
    return static_cast<spdlog::level::level_enum>(static_cast<int>(level) + spdlog::level::debug);
}
static_assert(to_spdlog(Level::error) == spdlog::level::err);

Level level_of(const Message& message) {
    return static_cast<Level>(message.level - spdlog::level::debug);
}

std::string_view view(spdlog::string_view_t text) {
    return {text.data(), text.size()};
}

class RingSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
public:
    explicit RingSink(LogRing& ring) : ring_(&ring) {}

protected:
    void sink_it_(const Message& message) override {
        ring_->append({.time = message.time,
                       .level = level_of(message),
                       .source = std::string(view(message.logger_name)),
                       .text = std::string(view(message.payload))});
    }
    void flush_() override {}

private:
    LogRing* ring_;
};

class OutletSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
public:
    explicit OutletSink(Outlet& outlet) : outlet_(&outlet) {}

protected:
    void sink_it_(const Message& message) override {
        outlet_->write(printable_line(message.time, level_of(message), view(message.logger_name),
                                      view(message.payload)));
    }
    void flush_() override {}

private:
    Outlet* outlet_;
};

}  // namespace

/// spdlog's own entry points put one name on every message, where ours carry their source.
class Sinks::Logger final : public spdlog::logger {
public:
    Logger() : spdlog::logger(std::string()) {}

    void write(const Message& message) { sink_it_(message); }
};

Sinks::Sinks(LogRing& ring, bool standard_error) : logger_(std::make_unique<Logger>()) {
    logger_->sinks().push_back(std::make_shared<RingSink>(ring));
    if (standard_error) {
        outlet_ = std::make_unique<Outlet>(STDERR_FILENO);
        logger_->sinks().push_back(std::make_shared<OutletSink>(*outlet_));
    }
}

Sinks::~Sinks() = default;

void Sinks::write(std::string_view source, Level level, std::string_view text) {
    logger_->write(
        Message({source.data(), source.size()}, to_spdlog(level), {text.data(), text.size()}));
}

void Sinks::drain(std::chrono::milliseconds patience) {
    if (outlet_) {
        outlet_->drain(patience);
    }
}

}  // namespace ecsd::log
