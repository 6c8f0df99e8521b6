#include <algorithm>
#include <array>
#include <filesystem>

#include "probe/system/real_host.h"
#include "probe/system/win32.h"
#include "toolchains/base/format.h"

namespace kitprobe {

namespace fs = std::filesystem;

std::optional<FileInfo> RealFiles::info(const Path& path) const {
  const Handle file = open_file(path, FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION facts{};
  FILE_BASIC_INFO times{};
  if (!file || GetFileInformationByHandle(file.get(), &facts) == 0) return std::nullopt;
  GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times);
  const std::uint64_t size = (std::uint64_t{facts.nFileSizeHigh} << 32U) + facts.nFileSizeLow;
  return FileInfo{.is_directory = (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0,
                  .is_executable = lowercase(path.name()).ends_with(".exe"),
                  .size = size,
                  .stamp = fmt::format("{}.{}:{}:{}:{}", facts.nFileIndexHigh, facts.nFileIndexLow, size,
                                       times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart)};
}

std::optional<Path> RealFiles::real_path(const Path& path) const {
  const Handle file = open_file(path, FILE_READ_ATTRIBUTES);
  if (!file) return std::nullopt;
  std::wstring name(GetFinalPathNameByHandleW(file.get(), nullptr, 0, 0), 0);
  name.resize(GetFinalPathNameByHandleW(file.get(), name.data(), static_cast<DWORD>(name.size()), 0));
  // Some volumes cannot tell, and a share keeps its drive letter, which cmd needs.
  if (!name.starts_with(LR"(\\?\)") || name.starts_with(LR"(\\?\UNC\)")) return path.normal();
  return Path(narrow(name.substr(4)));
}

Strings RealFiles::list(const Path& dir) const {
  Strings names;
  std::error_code error;
  for (fs::directory_iterator entry(wide(dir), error); !error && entry != fs::end(entry); entry.increment(error)) {
    names.push_back(narrow(entry->path().filename().wstring()));
  }
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> RealFiles::read(const Path& file, std::uint64_t offset, std::size_t count) const {
  const Handle opened = open_file(file, GENERIC_READ);
  LARGE_INTEGER start{};
  start.QuadPart = static_cast<LONGLONG>(offset);
  if (!opened || GetFileType(opened.get()) != FILE_TYPE_DISK ||
      SetFilePointerEx(opened.get(), start, nullptr, FILE_BEGIN) == 0) {
    return std::nullopt;
  }
  std::string text;
  std::array<char, 65536> block;
  for (DWORD got = 1; got > 0 && text.size() < count; text.append(block.data(), got)) {
    const auto wanted = static_cast<DWORD>(std::min(block.size(), count - text.size()));
    if (ReadFile(opened.get(), block.data(), wanted, &got, nullptr) == 0) return std::nullopt;
  }
  return text;
}

}  // namespace kitprobe
