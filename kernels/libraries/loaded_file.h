#pragma once

namespace suite {

// The path, in UTF-8, of the shared library from which this process took a function. Null where there is none.
const char* file_that_defines(const char* symbol);

}  // namespace suite
