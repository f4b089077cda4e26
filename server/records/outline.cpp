#include "records/outline.hpp"

#include "records/entity_list.hpp"
#include "records/formulas/expression_codec.hpp"
#include "records/operation_codec.hpp"
#include "records/origin.hpp"

namespace ecsd::records {
namespace {

/// Each step reads on and gives pieces. It returns false if the bytes or the visitor have ended.
class Outliner {
public:
    using Bytes = std::span<const std::byte>;
    using Role = Piece::Role;

    Outliner(Bytes payload, const std::function<bool(const Piece&)>& visit)
        : in_(payload), rest_(payload), visit_(visit) {}

    void run() {
        bool goes_on = origin();
        while (goes_on && !is_end_of_operations(in_)) {
            goes_on = operation();
        }
        if (is_wanted_ && !rest_.empty()) {
            visit_({goes_on ? Role::results : Role::unknown, rest_});
        }
    }

private:
    /// How much has been read since the last piece.
    std::size_t taken() const { return rest_.size() - in_.rest().size(); }

    bool give(Role role, std::size_t size, Bytes family = {}) {
        if (!in_.ok()) {
            return false;
        }
        is_wanted_ = size == 0 || visit_({role, rest_.first(size), family});
        rest_ = rest_.subspan(size);
        return is_wanted_;
    }

    bool origin() {
        const auto note_bytes = sizeof(std::uint32_t) + Origin::read(in_).note.size();
        const auto size = taken() - note_bytes;
        return in_.ok() && give(Role::sender, size, rest_.first(size - sizeof(Origin::number))) &&
               give(Role::note, note_bytes);
    }

    bool operation() {
        const auto kind = in_.get<Kind>();
        switch (kind) {
            case Kind::cascade:
                StoredEntities::read(in_);
                return give(Role::values, taken());
            case Kind::update_matches:
                return filter() && assignments();
            case Kind::spawn:
            case Kind::set:
            case Kind::remove:
            case Kind::rename:
            case Kind::edit:
            case Kind::retime:
            case Kind::despawn:
            case Kind::update: {
                const auto entities = StoredEntities::read(in_).size();
                return give(Role::targets, taken(), rest_.first(1)) && body(kind, entities);
            }
            default:
                return false;
        }
    }

    bool body(Kind kind, std::uint64_t entities) {
        switch (kind) {
            case Kind::update:
                return assignments();
            case Kind::rename:
                for (; entities > 0 && in_.ok(); --entities) {
                    in_.text();
                }
                return give(Role::names, taken());
            case Kind::despawn:
                in_.get<world::DespawnCause>();
                break;
            case Kind::remove:
                skip_list<ComponentId>();
                break;
            case Kind::retime:
                skip_list<world::WorldTime>();
                break;
            case Kind::edit:
                in_.get<world::Edit::Kind>();
                read_part(in_, entities);
                skip_list<std::int64_t>();
                break;
            default:
                for (auto parts = in_.count(1); parts > 0 && in_.ok(); --parts) {
                    read_part(in_, entities);
                }
        }
        // These bytes name the first component.
        constexpr std::size_t family_bytes = 8;
        const bool has_parts = kind != Kind::retime && taken() >= family_bytes;
        return give(Role::values, taken(), rest_.first(has_parts ? family_bytes : 0));
    }

    bool filter() {
        skip_list<ComponentId>();
        skip_list<ComponentId>();
        const bool has_condition = in_.flag();
        if (!in_.ok() || !give(Role::filter, taken(), rest_.first(taken())) ||
            (has_condition && !formula())) {
            return false;
        }
        // The count of matches goes with the trees that follow.
        in_.get<std::uint64_t>();
        return true;
    }

    bool formula() {
        skip_expression(in_);
        const auto tree_bytes = taken();
        in_.text();
        text_ = rest_.first(taken()).subspan(tree_bytes);
        return give(Role::formula, tree_bytes, text_) && give(Role::formula, text_.size(), text_);
    }

    bool assignments() {
        if (!formula()) {
            return false;
        }
        Assignments::skip_parameters(in_);
        return give(Role::formula, taken(), text_);
    }

    template <class T>
    void skip_list() {
        in_.raw(in_.count(sizeof(T)) * sizeof(T));
    }

    ByteReader in_;
    /// What no piece has had yet.
    Bytes rest_;
    /// Of the last formula.
    Bytes text_;
    const std::function<bool(const Piece&)>& visit_;
    bool is_wanted_ = true;
};

}  // namespace

void outline(std::span<const std::byte> payload, const std::function<bool(const Piece&)>& visit) {
    Outliner(payload, visit).run();
}

}  // namespace ecsd::records
