#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ecsd {

enum class JsonKind : std::uint8_t { null, boolean, number, string, array, object };

class JsonValue;

/// One JSON value and all that it holds, in two flat buffers that are reused for the next.
///
/// Numbers stay text, so that each is rounded once, straight to the type of its field. Members
/// keep their order, and a repeated key stays repeated.
class JsonTape {
public:
    /// Valid until the tape changes. The tape must hold a whole value.
    JsonValue root() const;

    /// The arrays and objects that are not yet closed.
    std::size_t depth() const { return open_.size(); }

    void clear();

    /// Names the value that is added next.
    void add_key(std::string_view key) { key_ = keep(key); }

    /// An array or object takes in all that is added until its `close`.
    void add(JsonKind kind, std::string_view text, std::uint64_t line);
    void close();

private:
    friend class JsonValue;

    struct Slice {
        std::uint32_t start = 0;
        std::uint32_t size = 0;
    };

    struct Node {
        JsonKind kind;
        /// The index of the first node that is not inside this one.
        std::uint32_t end;
        Slice key;
        Slice text;
        std::uint64_t line;
    };

    Slice keep(std::string_view text);
    std::string_view view(Slice slice) const { return {text_.data() + slice.start, slice.size}; }

    std::vector<Node> nodes_;
    std::string text_;
    std::vector<std::uint32_t> open_;
    Slice key_;
};

/// A place on a `JsonTape`. As a range it yields an array's elements or an object's members.
class JsonValue {
public:
    JsonValue(const JsonTape& tape, std::uint32_t index) : tape_(&tape), index_(index) {}

    JsonKind kind() const { return node().kind; }
    /// Empty unless this is a member of an object.
    std::string_view key() const { return tape_->view(node().key); }
    /// A string without its quotes and escapes, or the spelling of any other plain value.
    std::string_view text() const { return tape_->view(node().text); }
    std::uint64_t line() const { return node().line; }

    /// Counts the elements or members, in linear time.
    std::size_t size() const;

    /// For messages: `12`, `"twelve"`, `an array`.
    std::string summary() const;

    JsonValue begin() const { return {*tape_, index_ + 1}; }
    JsonValue end() const { return {*tape_, node().end}; }
    JsonValue operator*() const { return *this; }
    void operator++() { index_ = node().end; }
    friend bool operator==(const JsonValue&, const JsonValue&) = default;

private:
    const JsonTape::Node& node() const { return tape_->nodes_[index_]; }

    const JsonTape* tape_;
    std::uint32_t index_;
};

/// The string of exactly this text.
JsonTape literal_string(std::string_view text);

}  // namespace ecsd
