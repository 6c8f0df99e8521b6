// What the files in targets/ share. A Stop is a clean refusal; any other exception, a broken promise or a sanitizer's
// report is a bug.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace kitprobe {

// Each target defines this.
void fuzz(const std::string& input);

// An input may hold several texts, with a line of "%%" between them. One that it lacks is empty.
std::string part_of(std::string_view input, std::size_t index);

// For a step whose refusal must not keep the input from the next.
void may_stop(const std::function<void()>& step);
// For a step that has no reason to refuse, such as reading what kitprobe wrote.
void must_not_stop(const std::function<void()>& step);

void require(bool holds, const char* promise);

}  // namespace kitprobe
