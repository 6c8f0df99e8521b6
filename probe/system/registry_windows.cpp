#include <array>

#include "probe/system/real_host.h"
#include "probe/system/win32.h"

namespace kitprobe {
namespace {

struct KeyCloser {
  void operator()(HKEY key) const { RegCloseKey(key); }
};

using Key = std::unique_ptr<std::remove_pointer_t<HKEY>, KeyCloser>;

Key open_key(std::string_view path) {
  HKEY key = nullptr;
  RegOpenKeyExW(path.starts_with("HKCU") ? HKEY_CURRENT_USER : HKEY_LOCAL_MACHINE,
                wide(std::string(after(path, "\\").value_or(""))).c_str(), 0, KEY_READ | KEY_WOW64_64KEY, &key);
  return Key(key);
}

class RealRegistry : public Registry {
 public:
  std::optional<std::string> text(std::string_view key, std::string_view name) const override {
    const Key opened = open_key(key);
    std::array<wchar_t, 4096> value{};
    DWORD bytes = sizeof value;
    const bool found = opened && RegGetValueW(opened.get(), nullptr, wide(std::string(name)).c_str(), RRF_RT_REG_SZ,
                                              nullptr, value.data(), &bytes) == ERROR_SUCCESS;
    return found ? std::optional(narrow(value.data())) : std::nullopt;
  }

  Strings subkeys(std::string_view key) const override {
    const Key opened = open_key(key);
    Strings names;
    std::array<wchar_t, 256> name{};
    while (opened && RegEnumKeyW(opened.get(), static_cast<DWORD>(names.size()), name.data(), DWORD{name.size()}) ==
                         ERROR_SUCCESS) {
      names.push_back(narrow(name.data()));
    }
    return names;
  }
};

}  // namespace

const Registry* system_registry() {
  static const RealRegistry registry;
  return &registry;
}

}  // namespace kitprobe
