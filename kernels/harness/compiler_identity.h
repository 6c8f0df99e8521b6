/* The compiler of the including source, as text such as "gcc 8.5.0". Valid in C, C++ and CUDA. */
#pragma once

#define SUITE_QUOTE(token) #token
#define SUITE_TEXT(macro) SUITE_QUOTE(macro)

#define SUITE_CLANG SUITE_TEXT(__clang_major__) "." SUITE_TEXT(__clang_minor__) "." SUITE_TEXT(__clang_patchlevel__)

#if defined(__clang__) && defined(_MSC_VER)
#define SUITE_COMPILER "clang-cl " SUITE_CLANG
#elif defined(__clang__)
#define SUITE_COMPILER "clang " SUITE_CLANG
#elif defined(__GNUC__)
#define SUITE_COMPILER "gcc " SUITE_TEXT(__GNUC__) "." SUITE_TEXT(__GNUC_MINOR__) "." SUITE_TEXT(__GNUC_PATCHLEVEL__)
#elif defined(_MSC_FULL_VER)
#define SUITE_COMPILER "msvc " SUITE_TEXT(_MSC_FULL_VER)
#else
#define SUITE_COMPILER "unknown"
#endif

/* MSVC keeps __cplusplus at 199711 unless it is told otherwise. */
#ifdef _MSVC_LANG
#define SUITE_STANDARD _MSVC_LANG
#else
#define SUITE_STANDARD __cplusplus
#endif

/* Meaningful once any C++ standard header has been included. */
#if defined(_LIBCPP_VERSION)
#define SUITE_STANDARD_LIBRARY "libc++ " SUITE_TEXT(_LIBCPP_VERSION)
#elif defined(_MSVC_STL_UPDATE)
#define SUITE_STANDARD_LIBRARY "msvc " SUITE_TEXT(_MSVC_STL_UPDATE)
#else
#define SUITE_STANDARD_LIBRARY "libstdc++ " SUITE_TEXT(_GLIBCXX_RELEASE)
#endif
