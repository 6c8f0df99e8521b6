file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(toolchains STATIC ${sources})
target_link_libraries(toolchains PUBLIC fmt::fmt Threads::Threads PRIVATE Boost::headers nlohmann_json::nlohmann_json)
