#include <chrono>
#include <csignal>
#include <string>
#include <string_view>

#include <sys/time.h>
#include <unistd.h>

#include "access/rights.hpp"
#include "access/tokens/access_file.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/flags/flag_values.hpp"
#include "cli/flags/offers.hpp"
#include "cli/flags/typed_line.hpp"
#include "cli/flags/world_offers.hpp"
#include "completion_scripts.hpp"

namespace ecsd::cli {
namespace {

constexpr std::chrono::milliseconds completion_timeout{1000};

/// The shell is frozen meanwhile, and neither looking up a host nor opening a file has a time-out.
void exit_silently_after(std::chrono::microseconds limit) {
    std::signal(SIGALRM, [](int) { ::_exit(0); });
    const itimerval timer{.it_value = {limit.count() / 1'000'000, limit.count() % 1'000'000}};
    ::setitimer(ITIMER_REAL, &timer, nullptr);
}

void offer_flags(const std::vector<Flag>& flags, Offers& offers) {
    for (const auto& flag : flags) {
        offers.add(flag.name, Offers::Ending::closed, flag.help);
    }
}

Offers offer_rights(std::string_view text) {
    const auto lead = text.find_last_of(',') + 1;
    Offers offers(text.substr(lead));
    for (const access::Right right : access::every_right) {
        offers.add(to_string(right), Offers::Ending::open);
    }
    if (lead == 0) {
        offers.add("all");
    }
    return offers;
}

void offer_token_names(const std::string& file, Offers& offers) {
    if (const auto tokens = access::read_access_file(file)) {
        for (const access::Token& token : tokens->all()) {
            offers.add(token.name());
        }
    }
}

Offers offers_from_table(const TypedLine& line) {
    if (line.placeholder == "RIGHTS|all") {
        return offer_rights(line.text);
    }
    Offers offers(line.text);
    const auto& operands = line.arguments.operands;
    if (line.wanted == TypedLine::Wanted::command) {
        for (const auto& command : commands()) {
            offers.add(command.name, Offers::Ending::closed, command.summary);
        }
    } else if (line.wanted == TypedLine::Wanted::flag) {
        offer_flags(line.command != nullptr ? line.command->flags : std::vector<Flag>{}, offers);
        offer_flags(global_flags(), offers);
    } else if (line.placeholder == "NAME" && line.command != nullptr &&
               line.command->run == run_token && operands.size() > 2 && operands[0] == "remove") {
        offer_token_names(operands[1], offers);
    } else if (line.wanted == TypedLine::Wanted::value) {
        // In usage, a word in lower case stands for itself.
        for (const auto choice : split(line.placeholder, "|")) {
            if (choice == lower_case(choice)) {
                offers.add(choice);
            }
        }
    }
    return offers;
}

}  // namespace

Result<void> run_completion(const Arguments& arguments, Output& output) {
    const auto& shell = arguments.operands.front();
    if (equal_ignoring_case(shell, "bash")) {
        output.write(bash_completion_script);
    } else if (equal_ignoring_case(shell, "zsh")) {
        output.write(zsh_completion_script);
    } else {
        return failure(ErrorCode::invalid_argument, "there is completion for bash and zsh, not {}",
                       in_quotes(shell));
    }
    return {};
}

void complete_line(std::string_view before, std::string_view after, Output& output) {
    auto line = read_typed_line(before, after);
    if (line.placeholder.starts_with("FILE") || line.placeholder == "DIR") {
        output.line(line.placeholder == "DIR" ? "folders" : "files");
        return;
    }
    line.arguments.timeout = line.arguments.timeout.value_or(completion_timeout);
    exit_silently_after(*line.arguments.timeout);
    const auto offers = world_offers(line);
    output.line("words");
    output.write((offers ? *offers : offers_from_table(line)).lines());
}

}  // namespace ecsd::cli
