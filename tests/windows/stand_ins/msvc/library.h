// The little of MSVC's C++ library that the suite and CUDA's headers use. Each standard header includes this one.
#pragma once

#include <ctype.h>
#include <direct.h>
#include <io.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define _MSVC_STL_UPDATE 202503L

namespace std {

using ::fflush, ::fprintf, ::printf, ::putchar, ::puts, ::snprintf, ::vsnprintf;
using ::frexp, ::ldexp, ::nearbyint;
using ::getenv, ::isalnum, ::memcmp, ::memcpy, ::strcmp, ::strlen, ::strstr, ::strtod, ::strtol;
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::size_t, ::uint32_t, ::uint64_t, ::uint8_t, ::va_list;

template <typename T, T Value>
struct integral_constant {
  static constexpr T value = Value;
};

template <bool Condition, typename T>
using enable_if_t = T;
template <typename T>
constexpr bool is_arithmetic_v = true;
template <typename T, typename U>
using _Common_float_type_t = double;

template <typename T>
T&& forward(T& value) {
  return static_cast<T&&>(value);
}

template <typename T>
T&& move(T& value) {
  return static_cast<T&&>(value);
}

struct exception {
  const char* what() const { return "exception"; }
};

namespace chrono {

template <typename Seconds>
struct duration {
  Seconds seconds;
  Seconds count() const { return seconds; }
  duration operator-(duration other) const { return {seconds - other.seconds}; }
};

struct steady_clock {
  static duration<double> now() { return {static_cast<double>(clock()) / CLOCKS_PER_SEC}; }
};

}  // namespace chrono

namespace filesystem {

struct path {
  char text[260];

  path(const char* name) { strcpy(text, name); }
  bool operator!=(const path& other) const { return strcmp(text, other.text) != 0; }
  path filename() const { return strrchr(text, '/') + 1; }
  path extension() const { return strrchr(text, '.'); }

  path operator/(const path& tail) const {
    path whole = *this;
    strcat(strcat(whole.text, "/"), tail.text);
    return whole;
  }

  path parent_path() const {
    path parent = *this;
    *strrchr(parent.text, '/') = '\0';
    return parent;
  }
};

inline path current_path() {
  path directory = "";
  _getcwd(directory.text, sizeof directory.text);
  return directory;
}

inline bool is_directory(const path& name) {
  return _access((name / ".").text, 0) == 0;
}

}  // namespace filesystem
}  // namespace std
