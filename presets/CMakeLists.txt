file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(presets STATIC ${sources})
target_link_libraries(presets PUBLIC toolchains nlohmann_json::nlohmann_json PRIVATE Boost::headers)
