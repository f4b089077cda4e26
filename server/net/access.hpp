#pragma once

#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "access/tokens/token_list.hpp"

namespace ecsd::net {

/// The tokens that a server admits: those that it was started with, and those of its access file.
class Tokens {
public:
    /// For one that stays whatever the file says.
    Result<void> add(std::string_view token, access::Rights rights);

    /// Takes this file's tokens in the place of the last file's. A failure changes nothing. A token
    /// whose rights are the same keeps the same object for them.
    Result<void> read(const std::string& access_file);

    /// Empty if there is none.
    const std::string& file() const { return file_; }
    const access::TokenList& list() const { return all_; }

    /// An access file makes them so even while it is empty.
    bool are_required() const { return !file_.empty() || !all_.all().empty(); }

    /// Whether it is one of the access file's, whose rights can change.
    bool is_from_file(const access::Digest& digest) const {
        return !file_.empty() && lasting_.find(digest) == nullptr;
    }

    /// No error repeats the token.
    Result<access::Token> find(std::string_view offered) const;

    /// Whether checking this could tell a guesser something, so that it must wait for its turn.
    bool is_guess(std::string_view offered) const;

private:
    access::TokenList lasting_;
    std::string file_;
    access::TokenList all_;
};

}  // namespace ecsd::net
