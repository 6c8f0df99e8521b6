#include "probe/images/tar_index.h"

#include <algorithm>
#include <array>

#include "probe/images/decompress.h"
#include "probe/images/likely_reads.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

using Header = ArchiveReader::Entry;
using Kind = TarEntry::Kind;

constexpr std::uint64_t block_size = 512;
constexpr std::size_t longest_name = 4096;  // as Linux has it
constexpr std::size_t most_entries = 5'000'000;

struct HeaderFunctions {
  using Text = const char*(Header*);
  using NextExtent = int(Header*, std::int64_t* offset, std::int64_t* size);

  Text* name = libarchive_function<Text>("archive_entry_pathname");
  Text* link = libarchive_function<Text>("archive_entry_symlink");
  Text* hard_link = libarchive_function<Text>("archive_entry_hardlink");
  unsigned short (*mode)(Header*) = libarchive_function<unsigned short(Header*)>("archive_entry_mode");
  std::int64_t (*size)(Header*) = libarchive_function<std::int64_t(Header*)>("archive_entry_size");
  int (*count_extents)(Header*) = libarchive_function<int(Header*)>("archive_entry_sparse_reset");
  NextExtent* next_extent = libarchive_function<NextExtent>("archive_entry_sparse_next");
};

std::string_view text_or_empty(const char* text) {
  return text == nullptr ? "" : text;
}

Kind kind_of(unsigned mode) {
  switch (mode & 0170000U) {
    case 0100000U:
      return Kind::file;
    case 0040000U:
      return Kind::directory;
    case 0120000U:
      return Kind::link;
    default:
      return Kind::special;
  }
}

// An absolute name starts at the image's top, and ".." stops there. `storage` holds the result if it must be rewritten.
std::string_view within_image(std::string_view name, std::string& storage) {
  if (name.starts_with("./")) name.remove_prefix(2);
  if (name.ends_with('/')) name.remove_suffix(1);
  const auto starts_oddly = [](char one, char next) { return one == '/' && (next == '.' || next == '/'); };
  if (!name.starts_with('/') && !name.starts_with('.') && !name.ends_with('/') &&
      std::ranges::adjacent_find(name, starts_oddly) == name.end())
    return name;
  storage = Path("/" + std::string(name), Syntax::posix).normal().text().substr(1);
  return storage;
}

// By the names that docker, podman and the OCI layout give to layers and configurations.
bool may_be_blob(const TarEntry& file) {
  constexpr std::size_t digits_of_digest = 64;
  return std::ranges::count(*file.dir, '/') <= 2 &&
         (file.name == "layer.tar" || before(file.name, ".").size() >= digits_of_digest);
}

class EntryStream : public Stream {
 public:
  explicit EntryStream(ArchiveReader& reader) : reader_(reader) {}

 private:
  std::string_view next_block() override { return reader_.next_block(); }

  ArchiveReader& reader_;
};

// `umoci insert` ends a layer at its last file's last byte. Container engines accept that, and libarchive does not, so
// this adds the zeros that would fill the block.
class PaddedStream : public Stream {
 public:
  explicit PaddedStream(Stream& tar) : tar_(tar) {}

  void set_end_of_entry(std::uint64_t end) { end_of_entry_ = end; }
  bool can_seek() const override { return true; }

 private:
  std::string_view next_block() override {
    static constexpr std::array<char, block_size> zeros{};
    if (!tar_.peek().empty() || position() != end_of_entry_) return tar_.take();
    return {zeros.data(), (block_size - (end_of_entry_ % block_size)) % block_size};
  }
  std::uint64_t seek_ahead(std::uint64_t count) override { return tar_.skip(count); }

  Stream& tar_;
  std::uint64_t end_of_entry_ = 0;
};

}  // namespace

TarIndex::TarIndex(Source source, Spool& spool) : source_(std::move(source)), spool_(spool) {
  read_entries(*decompressed(source_.open(), name()), true);
}

TarIndex::TarIndex(Source source, Spool& spool, std::unique_ptr<Stream> unread)
    : source_(std::move(source)), spool_(spool) {
  read_entries(*decompressed(std::move(unread), name()), false);
}

void TarIndex::require_end_mark() const {
  if (!has_end_mark_) stop_at_damage(name(), "is cut short", "it lacks the zeros that end a tar archive");
}

void TarIndex::read_entries(Stream& tar, bool may_hold_layers) {
  can_seek_ = tar.can_seek();
  if (tar.peek().empty()) return;
  PaddedStream padded(tar);
  ArchiveReader reader(padded, name(), {"format_tar"});
  while (Header* header = reader.next_entry()) {
    TarEntry& entry = add_entry(header, reader.position());
    padded.set_end_of_entry(entry.offset + stored_size(entry));
    if (!can_seek_ && entry.kind == Kind::file && !extents_.contains(&entry))
      keep_likely_reads(reader, entry, may_hold_layers);
  }
  // libarchive takes any block of zeros for the end, even a hole that an unfinished download left.
  const std::uint64_t end = reader.header_position();
  if (reader.end_of_content() > end)
    stop_at_damage(name(), "is corrupt or cut short",
                   fmt::format("its entries end at byte {}, and its data does not", end));
  has_end_mark_ = tar.position() >= end + block_size;
}

TarEntry& TarIndex::add_entry(Header* header, std::uint64_t offset) {
  static const HeaderFunctions get;
  if (entries_.size() == most_entries) {
    throw Stop({Code::usage, fmt::format("{} has more than {} files.", name(), most_entries), "",
                "Unpack the image, and scan that directory."});
  }
  std::string storage;
  const std::string_view given = text_or_empty(get.name(header));
  const std::string_view hard_link = text_or_empty(get.hard_link(header));
  const std::string_view link = text_or_empty(get.link(header));
  if (std::max({given.size(), hard_link.size(), link.size()}) > longest_name)
    stop_at_damage(name(), "has a name that is longer than any path", excerpt(given));
  const std::string_view path = within_image(given, storage);
  const std::size_t name_at = path.rfind('/') + 1;
  const std::string_view dir = path.substr(0, std::max<std::size_t>(name_at, 1) - 1);
  if (dirs_.empty() || dirs_.back() != dir) dirs_.emplace_back(dir);

  const unsigned mode = get.mode(header);
  TarEntry& entry = entries_.emplace_back(TarEntry{.name = std::string(path.substr(name_at)),
                                                   .dir = &dirs_.back(),
                                                   .offset = offset,
                                                   .size = static_cast<std::uint64_t>(get.size(header)),
                                                   .kind = hard_link.empty() ? kind_of(mode) : Kind::hard_link,
                                                   .is_executable = (mode & 0111U) != 0});
  if (entry.kind == Kind::hard_link) targets_[&entry] = within_image(hard_link, storage);
  if (entry.kind == Kind::link) targets_[&entry] = link;
  for (int left = get.count_extents(header); left > 0; --left) {
    std::int64_t start = 0;
    std::int64_t size = 0;
    get.next_extent(header, &start, &size);
    extents_[&entry].push_back({static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(size)});
  }
  return entry;
}

void TarIndex::keep_likely_reads(ArchiveReader& reader, TarEntry& file, bool may_hold_layers) {
  std::uint64_t count = bytes_likely_read(*file.dir, file.name, file.size, file.is_executable);
  const bool is_blob = may_hold_layers && may_be_blob(file);
  if (count == 0 && !is_blob) return;
  auto bytes = std::make_unique<EntryStream>(reader);
  if (is_blob && !bytes->peek().starts_with('{')) {
    // The manifest may come last, so whatever may be a layer is indexed now. That saves a pass for each.
    try {
      layers_[&file] = std::shared_ptr<const TarIndex>(new TarIndex(source_of(file), spool_, std::move(bytes)));
    } catch (const Stop&) {
      return;  // if it is a layer of the image, index_of will meet the same fault
    }
    return;
  }
  if (is_blob) count = file.size;
  if (spool_.has_room_for(count)) keep(file, *bytes, count);
}

void TarIndex::keep(const TarEntry& file, Stream& from, std::uint64_t count) const {
  const std::uint64_t start = from.position();
  file.spooled_at = spool_.add(from, count);
  file.spooled_size = from.position() - start;
}

// One wrong guess makes others likely, so this pass also keeps the small files and the start of the others.
void TarIndex::read_again_for(const TarEntry& wanted, std::uint64_t count) const {
  constexpr std::uint64_t small_file = std::uint64_t{64} << 10U;
  const auto tar = decompressed(source_.open(), name());
  for (const TarEntry& file : entries_) {
    const std::uint64_t size = file.kind == Kind::file ? stored_size(file) : 0;
    const std::uint64_t guess = size <= small_file ? size : head_size;
    const bool is_wanted = &file == &wanted;
    if (!is_wanted && (file.spooled_size >= guess || !spool_.has_room_for(guess))) continue;
    tar->skip(file.offset - tar->position());
    keep(file, *tar, is_wanted && count > guess ? size : guess);
  }
}

std::uint64_t TarIndex::stored_size(const TarEntry& file) const {
  const auto sparse = extents_.find(&file);
  if (sparse == extents_.end()) return file.size;
  std::uint64_t size = 0;
  for (const Extent& extent : sparse->second) size += extent.size;
  return size;
}

std::string TarIndex::read_stored(const TarEntry& file, std::uint64_t offset, std::size_t count) const {
  std::string bytes;
  if (can_seek_) {
    bytes = part_of(source_.open(), file.offset + offset, count)->take_text(count);
  } else if (count > 0) {
    const std::scoped_lock lock(spooling_);
    if (offset + count > file.spooled_size) read_again_for(file, offset + count);
    if (offset + count <= file.spooled_size) bytes = spool_.read(file.spooled_at + offset, count);
  }
  if (bytes.size() != count) stop_at_damage(name(), "is cut short", "it lacks a part of " + file.path());
  return bytes;
}

std::string TarIndex::read(const TarEntry& file, std::uint64_t offset, std::size_t count) const {
  if (offset >= file.size) return "";
  count = std::min<std::uint64_t>(count, file.size - offset);
  const auto sparse = extents_.find(&file);
  if (sparse == extents_.end()) return read_stored(file, offset, count);

  std::string bytes(count, '\0');
  std::uint64_t stored_at = 0;
  for (const Extent& extent : sparse->second) {
    const std::uint64_t from = std::max(offset, extent.offset);
    const std::uint64_t to = std::min<std::uint64_t>(offset + count, extent.offset + extent.size);
    if (from < to)
      bytes.replace(from - offset, to - from, read_stored(file, stored_at + from - extent.offset, to - from));
    stored_at += extent.size;
  }
  return bytes;
}

Source TarIndex::source_of(const TarEntry& file) const {
  return {fmt::format("{} in {}", file.path(), name()), file.size,
          [whole = source_, offset = file.offset, size = file.size] {
            return part_of(decompressed(whole.open(), whole.name), offset, size);
          }};
}

std::shared_ptr<const TarIndex> TarIndex::index_of(const TarEntry& file) const {
  if (const auto known = layers_.find(&file); known != layers_.end()) return known->second;
  const Source source = source_of(file);
  if (extents_.contains(&file)) {
    throw Stop({Code::usage, fmt::format("{} is stored as a sparse file.", source.name), "",
                "Unpack the archive, and scan that directory."});
  }
  return std::shared_ptr<const TarIndex>(new TarIndex(source, spool_, source.open()));
}

}  // namespace kitprobe
