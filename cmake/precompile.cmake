# Most of a build from nothing goes to parsing the same headers again. This hides a missing #include, so it is a choice.
option(KITPROBE_PRECOMPILE "Precompile the headers that most sources include" OFF)
if(NOT KITPROBE_PRECOMPILE)
  return()
endif()

set(common <algorithm> <array> <chrono> <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <vector>
           <fmt/format.h>)
target_precompile_headers(toolchains PRIVATE ${common})
target_precompile_headers(presets PRIVATE ${common} <nlohmann/json.hpp>)
target_precompile_headers(probe REUSE_FROM toolchains)
target_precompile_headers(kitprobe REUSE_FROM toolchains)
if(KITPROBE_TESTS)
  target_precompile_headers(unit-tests PRIVATE ${common} <nlohmann/json.hpp> tests/unit/testing.h)
endif()
