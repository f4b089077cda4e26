#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/raw_bytes.hpp"
#include "support/model/model_execution.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

/// One command's edit of each of its targets' collections.
class Editor {
public:
    /// `is_sound` is whether the command's own numbers are.
    template <class Edit>
    Editor(Execution& execution, const Edit& command, Ref ref, const Numbers& numbers = {0},
           bool is_sound = true)
        : component(execution.described(ref)),
          size(component.element.size()),
          execution_(execution),
          id_(ref.id),
          skip_(command.skip),
          is_filter_(std::holds_alternative<Filter>(command.target)) {
        constexpr bool is_push = std::is_same_v<Edit, Push>;
        require(component.kind == ComponentKind::collection && is_sound);
        require(!is_filter_ || numbers.size() == 1);
        if constexpr (requires { command.column; }) {
            const Column& column = command.column;
            require(column.capacities.empty() && (column.uniform || !is_filter_));
            require(is_push || !column.uniform || std::ssize(column.data) == size);
        }
        targets_ = execution.resolve(command.target, skip_, is_push ? Refs{} : Refs{ref}, answer);
        count_ = targets_.size() + answer.skipped.size();
        require(numbers.size() == 1 || numbers.size() == count_);
    }

    Write read(const Column& column, bool has_one_element_each) const {
        auto write = execution_.read_column(column);
        if (has_one_element_each) {
            write.fit_elements(count_, execution_.planned);
        } else {
            write.fit(count_, execution_.planned);
        }
        return write;
    }

    /// `change(row, elements, index)` edits a copy, which is dropped if it gives a fault.
    template <class Change>
    Answer each(Change change) {
        for (const auto& target : targets_) {
            Row row = execution_.world.entities.at(target.entity);
            if (const auto code = change(row, row.values[id_], target.index); code != no_fault) {
                Execution::pass_over(target, code, skip_ || is_filter_, answer);
            } else {
                execution_.edit(target.entity) = std::move(row);
                ++answer.count;
            }
        }
        if (!skip_ && !answer.skipped.empty()) {
            // A filter's matches have no order, so a server may meet any of their faults first.
            for (const Skip& skip : answer.skipped) {
                execution_.other_faults.insert(skip.code);
            }
            require(false, answer.skipped.front().code);
        }
        return answer;
    }

    /// The element with an index from either end, or `end()`.
    Bytes::iterator find(Bytes& elements, std::int64_t index) const {
        const auto length = std::ssize(elements) / size;
        const auto place = index < 0 ? index + length : index;
        return place >= 0 && place < length ? elements.begin() + place * size : elements.end();
    }

    ErrorCode erase(Bytes& elements, Bytes::iterator at) const {
        if (at == elements.end()) {
            return ErrorCode::no_element;
        }
        elements.erase(at, at + size);
        return no_fault;
    }

    const Component& component;
    /// Of an element.
    std::ptrdiff_t size;
    Answer answer;

private:
    Execution& execution_;
    std::uint32_t id_;
    bool skip_;
    bool is_filter_;
    std::vector<Execution::Resolved> targets_;
    std::size_t count_ = 0;
};

/// Leaves one zero and one NaN, so that equal values have the same bytes.
void unify_floats(const Field& type, std::uint8_t* bytes) {
    for (std::size_t at = 0; at < type.size(); at += type.element_size()) {
        if (type.structure) {
            for (const Field& field : type.structure->fields) {
                unify_floats(field, bytes + at + field.offset);
            }
        } else if (is_float(type.type)) {
            visit_number(type.type, [&]<class T>(T) {
                const T number = load<T>(bytes + at);
                store(bytes + at, std::isnan(number) ? std::numeric_limits<T>::quiet_NaN()
                                  : number == 0      ? T{}
                                                     : number);
            });
        }
    }
}

}  // namespace

Answer run_edit(Execution& execution, const Push& command) {
    const auto& column = command.column;
    Editor editor(execution, command, column.component, {command.keep}, command.keep >= -1);
    const auto write = editor.read(column, !column.uniform && column.offsets.empty());
    return editor.each([&](Row& row, Bytes& elements, std::size_t index) {
        const auto added = write.value(index);
        elements.insert(elements.end(), added.begin(), added.end());
        write.bound_ring(row, index);
        keep_newest(elements, editor.component, static_cast<std::uint64_t>(command.keep));
        const bool overflows = editor.component.is(CollectionKind::fixed_list) &&
                               std::ssize(elements) / editor.size > editor.component.capacity;
        return overflows ? ErrorCode::collection_full : no_fault;
    });
}

Answer run_edit(Execution& execution, const Pop& command) {
    Editor editor(execution, command, command.component);
    const auto size = command.count * editor.size;
    return editor.each([&](Row& row, Bytes& elements, std::size_t /*index*/) {
        if (size > std::ssize(elements)) {
            return ErrorCode::no_element;
        }
        const auto first = command.newest ? elements.end() - size : elements.begin();
        editor.answer.rows.push_back(
            {.entity = row.entity, .values = {{command.component.id, {first, first + size}}}});
        elements.erase(first, first + size);
        return no_fault;
    });
}

Answer run_edit(Execution& execution, const Trim& command) {
    Editor editor(execution, command, command.component, command.lengths,
                  std::ranges::all_of(command.lengths, [](auto length) { return length >= 0; }));
    return editor.each([&](Row& /*row*/, Bytes& elements, std::size_t index) {
        keep_newest(elements, editor.component,
                    static_cast<std::uint64_t>(entry_for(command.lengths, index)));
        return no_fault;
    });
}

Answer run_edit(Execution& execution, const SetAt& command) {
    Editor editor(execution, command, command.column.component, command.indexes);
    const auto write = editor.read(command.column, true);
    return editor.each([&](Row& /*row*/, Bytes& elements, std::size_t index) {
        const auto at = editor.find(elements, entry_for(command.indexes, index));
        if (at == elements.end()) {
            return ErrorCode::no_element;
        }
        std::ranges::copy(write.value(index), at);
        return no_fault;
    });
}

Answer run_edit(Execution& execution, const Insert& command) {
    Editor editor(execution, command, command.column.component, command.indexes);
    const auto write = editor.read(command.column, true);
    return editor.each([&](Row& row, Bytes& elements, std::size_t index) {
        const auto added = write.value(index);
        elements.insert(elements.end(), added.begin(), added.end());
        const auto at = editor.find(elements, entry_for(command.indexes, index));
        if (at == elements.end()) {
            return ErrorCode::no_element;
        }
        std::rotate(at, elements.end() - editor.size, elements.end());
        const bool is_oldest = at == elements.begin();
        const auto bytes = std::ssize(elements);
        write.bound_ring(row, index);
        const bool is_lost = is_oldest && std::ssize(elements) < bytes;
        const bool overflows = editor.component.is(CollectionKind::fixed_list) &&
                               bytes / editor.size > editor.component.capacity;
        return is_lost || overflows ? ErrorCode::collection_full : no_fault;
    });
}

Answer run_edit(Execution& execution, const EraseAt& command) {
    Editor editor(execution, command, command.component, command.indexes);
    return editor.each([&](Row& /*row*/, Bytes& elements, std::size_t index) {
        return editor.erase(elements, editor.find(elements, entry_for(command.indexes, index)));
    });
}

Answer run_edit(Execution& execution, const EraseValue& command) {
    Editor editor(execution, command, command.column.component);
    const auto write = editor.read(command.column, true);
    return editor.each([&](Row& /*row*/, Bytes& elements, std::size_t index) {
        const auto wanted = write.value(index);
        const auto oldest = [&](auto form) {
            auto at = elements.begin();
            while (at != elements.end() &&
                   form(Bytes(at, at + editor.size)) != form(Bytes(wanted.begin(), wanted.end()))) {
                at += editor.size;
            }
            return at;
        };
        auto at = oldest([](Bytes element) { return element; });
        if (at == elements.end()) {
            at = oldest([&](Bytes element) {
                unify_floats(editor.component.element, element.data());
                return element;
            });
        }
        return editor.erase(elements, at);
    });
}

}  // namespace ecsd::model
