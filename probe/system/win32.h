// What every file for Windows needs: its wide strings, and its handles.
#pragma once

#include <windows.h>

#include <boost/locale/encoding_utf.hpp>
#include <memory>
#include <string>
#include <system_error>

#include "toolchains/base/path.h"

namespace kitprobe {

inline std::wstring wide(const std::string& text) {
  return boost::locale::conv::utf_to_utf<wchar_t>(text);
}

inline std::wstring wide(const Path& path) {
  return wide(path.native_text());
}

inline std::string narrow(const std::wstring& text) {
  return boost::locale::conv::utf_to_utf<char>(text);
}

inline std::error_code last_error() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};

using Handle = std::unique_ptr<void, HandleCloser>;

// Opens a file or a directory. Returns null on failure.
inline Handle open_file(const Path& path, DWORD access, DWORD disposition = OPEN_EXISTING) {
  HANDLE handle = CreateFileW(wide(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              nullptr, disposition, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

}  // namespace kitprobe
