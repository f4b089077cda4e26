#include <algorithm>

#include <ecsd/detail/type_info.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd::detail {

// GCC writes `name_of() [with T = game::Position; std::string = ...]`, and clang
// `name_of() [T = game::Position]`.
std::string name_in_signature(std::string_view signature, std::string_view separator) {
    constexpr std::string_view marker = "T = ";
    const auto start = signature.find(marker);
    invariant(start != std::string_view::npos, "the compiler names template arguments");
    auto rest = signature.substr(start + marker.size());
    rest = rest.substr(0, std::min(rest.find(';'), rest.rfind(']')));

    std::string name;
    for (auto end = rest.find("::"); end != std::string_view::npos; end = rest.find("::")) {
        const auto scope = rest.substr(0, end);
        rest.remove_prefix(end + 2);
        if (scope == "{anonymous}" || scope == "(anonymous namespace)") {
            continue;
        }
        if (scope.find(')') != std::string_view::npos) {
            // Only GCC shows the scopes around a type that is local to a function.
            name.clear();
        } else {
            name.append(scope).append(separator);
        }
    }
    return name.append(rest);
}

// GCC ends with `Position::x)}]` or `Mood::Calm]`, and clang with `object.x}]`. Both show a value
// that has no name as `(Mood)3]`.
std::string_view last_name_in(std::string_view signature) {
    constexpr std::string_view in_names =
        "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    auto name = signature.substr(0, signature.find_last_of(in_names) + 1);
    name.remove_prefix(name.find_last_not_of(in_names) + 1);
    return name.find_first_of("0123456789") == 0 ? std::string_view{} : name;
}

}  // namespace ecsd::detail
