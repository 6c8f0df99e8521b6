#include "probe/images/libarchive.h"

#include <array>

#include "probe/system/real_host.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

constexpr int status_ok = 0;
constexpr int status_end = 1;
constexpr int status_warning = -20;
constexpr int status_fatal = -30;

// Homebrew keeps its copy off the loader's path, and the one of macOS has no zstd.
constexpr std::array library_names{"libarchive.so.13", "libarchive.13.dylib",
                                   "/opt/homebrew/opt/libarchive/lib/libarchive.13.dylib",
                                   "/usr/local/opt/libarchive/lib/libarchive.13.dylib", "libarchive.2.dylib"};

[[noreturn]] void stop_without_library(std::string evidence) {
  throw Stop({Code::file_unreadable, "Reading an image's archive takes libarchive, which cannot be used here.",
              std::move(evidence),
              "Unpack the image and scan that directory, or install libarchive 3.3.3 or later (apt: libarchive13; dnf: "
              "libarchive). The static program and the one for Windows cannot load it."});
}

SharedLibrary load_library() {
  for (const char* name : library_names) {
    if (auto library = open_shared_library(Path(name))) return std::move(*library);
  }
  stop_without_library(fmt::format("the loader finds no {}", library_names.front()));
}

}  // namespace

void* libarchive_symbol(const char* name) {
  static const SharedLibrary library = load_library();
  void* symbol = library.find_symbol(name);
  if (symbol == nullptr) stop_without_library(fmt::format("{} has no {}", library.file, name));
  return symbol;
}

ArchiveReader::ArchiveReader(Stream& input, std::string name, std::initializer_list<std::string_view> features)
    : input_(input),
      name_(std::move(name)),
      handle_(libarchive_function<Handle*()>("archive_read_new")(),
              libarchive_function<int(Handle*)>("archive_read_free")) {
  if (!handle_) throw std::bad_alloc();
  for (const std::string_view feature : features) {
    // It warns if it would run another program to decompress.
    const std::string function = fmt::format("archive_read_support_{}", feature);
    if (libarchive_function<int(Handle*)>(function.c_str())(handle_.get()) != status_ok)
      stop_without_library(fmt::format("it was built without {}", feature));
  }
  using Open = int(Handle*, void*, void* on_open, decltype(&read_input), decltype(&skip_input), void* on_close);
  check(libarchive_function<Open>("archive_read_open2")(handle_.get(), this, nullptr, read_input, skip_input, nullptr));
}

ArchiveReader::Entry* ArchiveReader::next_entry() {
  static auto* const next = libarchive_function<int(Handle*, Entry**)>("archive_read_next_header");
  Entry* entry = nullptr;
  const int status = next(handle_.get(), &entry);
  check(status);
  return status == status_end ? nullptr : entry;
}

std::string_view ArchiveReader::next_block() {
  static auto* const next =
      libarchive_function<int(Handle*, const void**, std::size_t*, std::int64_t*)>("archive_read_data_block");
  const void* block = nullptr;
  std::size_t size = 0;
  std::int64_t offset = 0;
  while (size == 0) {
    const int status = next(handle_.get(), &block, &size, &offset);
    check(status);
    if (status == status_end) return {};
  }
  return {static_cast<const char*>(block), size};
}

std::uint64_t ArchiveReader::header_position() const {
  static auto* const get = libarchive_function<std::int64_t(Handle*)>("archive_read_header_position");
  return static_cast<std::uint64_t>(get(handle_.get()));
}

std::uint64_t ArchiveReader::position() const {
  static auto* const get = libarchive_function<std::int64_t(Handle*, int)>("archive_filter_bytes");
  return static_cast<std::uint64_t>(get(handle_.get(), 0));
}

std::uint64_t ArchiveReader::end_of_content() {
  while (!has_input_ended_) take_input();
  return end_of_content_;
}

std::string_view ArchiveReader::take_input() {
  const std::string_view block = input_.take();
  has_input_ended_ = block.empty();
  if (const std::size_t last = block.find_last_not_of('\0'); last != std::string_view::npos)
    end_of_content_ = input_.position() - block.size() + last + 1;
  return block;
}

std::ptrdiff_t ArchiveReader::read_input(Handle*, void* reader, const void** block) noexcept {
  auto& self = *static_cast<ArchiveReader*>(reader);
  try {
    const std::string_view bytes = self.take_input();
    *block = bytes.data();
    return std::ssize(bytes);
  } catch (...) {
    self.input_failure_ = std::current_exception();
    return status_fatal;
  }
}

std::int64_t ArchiveReader::skip_input(Handle*, void* reader, std::int64_t count) noexcept {
  auto& self = *static_cast<ArchiveReader*>(reader);
  try {
    return static_cast<std::int64_t>(self.input_.skip(static_cast<std::uint64_t>(count)));
  } catch (...) {
    self.input_failure_ = std::current_exception();
    return status_fatal;
  }
}

void ArchiveReader::check(int status) const {
  if (input_failure_) std::rethrow_exception(input_failure_);
  if (status == status_ok || status == status_end) return;
  static auto* const get_error = libarchive_function<const char*(Handle*)>("archive_error_string");
  const char* text = get_error(handle_.get());
  const std::string error = text == nullptr ? "" : text;
  // Other warnings are about owners, permissions, and names that are not ASCII, whose bytes it then leaves as they are.
  if (status == status_warning && !contains(lowercase(error), "malformed")) return;
  stop_at_damage(name_, has_input_ended_ ? "is cut short" : "is corrupt", error.empty() ? "" : "libarchive: " + error);
}

}  // namespace kitprobe
