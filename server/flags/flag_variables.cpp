#include "flags/flag_variables.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd {
namespace {

std::string variable_of(const CLI::Option& flag) {
    auto name = "ECSD_" + flag.get_lnames().front();
    std::ranges::transform(name, name.begin(), [](char c) {
        return c == '-' ? '_' : static_cast<char>(std::toupper(c));
    });
    return name;
}

/// Without surrounding white space, such as the carriage return of a file of variables.
std::string variable_value(const std::string& name) {
    return std::string(trimmed(environment_value(name), " \t\r\n"));
}

/// What the command line would have given the flag; nothing to leave it out.
Result<std::vector<std::string>> arguments_for(const CLI::Option& flag) {
    const auto name = variable_of(flag);
    const auto text = variable_value(name);
    std::vector<std::string> arguments;
    if (flag.get_items_expected_max() > 1) {
        const auto items = split(text, ", \t\r\n");
        arguments.assign(items.begin(), items.end());
    } else if (flag.get_items_expected_max() == 1 && !text.empty()) {
        arguments.push_back(text);
    } else if (const auto word = lower_case(text); word == "1" || word == "true" || word == "yes") {
        arguments.emplace_back("true");
    } else if (!word.empty() && word != "0" && word != "false" && word != "no") {
        return failure(ErrorCode::invalid_argument,
                       "{}: {} is not one of 1, true, yes, 0, false and no", name, in_quotes(text));
    }
    return arguments;
}

Result<void> give_arguments(CLI::Option& flag, const std::vector<std::string>& arguments) {
    for (const auto* rival : flag.get_excludes()) {
        if (rival->count() > 0) {
            return failure(ErrorCode::invalid_argument,
                           "{} excludes {}; make one of them empty, or give a flag, which wins",
                           variable_of(flag), variable_of(*rival));
        }
    }
    try {
        flag.add_result(arguments);
        flag.run_callback();
    } catch (const CLI::ParseError& error) {
        std::string_view message = error.what();
        if (const auto prefix = flag.get_name() + ": "; message.starts_with(prefix)) {
            message.remove_prefix(prefix.size());
        }
        return failure(ErrorCode::invalid_argument, "{}: {}", variable_of(flag), message);
    }
    return {};
}

}  // namespace

Result<void> apply_variables(const std::vector<CLI::Option*>& flags) {
    auto open = flags;
    std::erase_if(open, [](const CLI::Option* flag) {
        const auto is_given = [](const CLI::Option* other) { return other->count() > 0; };
        return is_given(flag) || std::ranges::any_of(flag->get_excludes(), is_given);
    });
    for (auto* flag : open) {
        const auto arguments = arguments_for(*flag);
        ECSD_TRY(arguments);
        if (!arguments->empty()) {
            ECSD_TRY(give_arguments(*flag, *arguments));
        }
    }
    return {};
}

}  // namespace ecsd
