#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ecsd::cli {

inline constexpr std::size_t max_offers = 10'000;

/// The words that could replace a stem: the end of what has been typed.
class Offers {
public:
    /// Whether a space follows the word.
    enum class Ending { closed, open };

    explicit Offers(std::string_view stem) : stem_(stem) {}

    const std::string& stem() const { return stem_; }

    /// Whether the stem starts with `text`, in any letter case.
    bool is_within(std::string_view text) const;

    /// Passes over a word that does not start with the stem, or that a shell would have to quote.
    /// So no text from a server can act on the command line.
    void add(std::string_view word, Ending ending = Ending::closed, std::string_view help = {});

    /// The stem on a line, then a line for each word: it, its ending and its help, with tabs
    /// between. Words in another letter case than the stem's are there only if no others are.
    std::string lines() const;

private:
    std::string stem_;
    std::vector<std::string> exact_;
    std::vector<std::string> other_case_;
};

/// A letter, a digit, `_`, `.`, or part of a character beyond ASCII.
bool is_name_byte(char c);

}  // namespace ecsd::cli
