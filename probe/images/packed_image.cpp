#include "probe/images/packed_image.h"

#include "probe/images/decompress.h"
#include "probe/images/merged_tree.h"
#include "toolchains/base/finding.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/parallel.h"

namespace kitprobe {
namespace {

using Layer = std::shared_ptr<const TarIndex>;
using Whiteouts = MergedTree::Whiteouts;

// A decompressor may take tens of megabytes.
constexpr unsigned most_layers_at_once = 4;

struct Storage {
  Spool spool;
  std::unique_ptr<MergedTree> tree;
};

// A layout, wherever it is stored.
struct LayoutFiles {
  ImageLayout layout;
  std::function<std::optional<std::uint64_t>(const std::string& path)> size_of;
  std::function<Layer(const Blob&)> index_layer;
};

LayoutFiles layout_in_directory(const Files& files, const Path& dir, Spool& spool) {
  const auto size_of = [&files, dir](const std::string& path) {
    const auto info = files.info(dir / path);
    return info && !info->is_directory ? std::optional(info->size) : std::nullopt;
  };
  const auto read = [dir, size_of](const std::string& path, std::size_t count) {
    const auto size = size_of(path);
    return size ? std::optional(file_source(dir / path, *size).open()->take_text(count)) : std::nullopt;
  };
  const auto index_layer = [&spool, dir, size_of](const Blob& blob) {
    auto layer = std::make_shared<const TarIndex>(file_source(dir / blob.path, size_of(blob.path).value_or(0)), spool);
    if (!blob.size) layer->require_end_mark();  // nothing else tells that it is whole
    return layer;
  };
  return {{dir.text(), read}, size_of, index_layer};
}

LayoutFiles layout_in_archive(MergedTree& archive, const std::string& name) {
  const auto size_of = [&archive](const std::string& path) {
    const auto file = archive.find_file(path);
    return file ? std::optional(file->entry->size) : std::nullopt;
  };
  const auto read = [&archive](const std::string& path, std::size_t count) {
    const auto file = archive.find_file(path);
    return file ? std::optional(file->archive->read(*file->entry, 0, count)) : std::nullopt;
  };
  const auto index_layer = [&archive](const Blob& blob) {
    const auto file = archive.find_file(blob.path);
    return file ? file->archive->index_of(*file->entry) : nullptr;
  };
  return {{name, read}, size_of, index_layer};
}

std::unique_ptr<MergedTree> merge_layers(const LayoutFiles& files, const ImageManifest& image, unsigned jobs) {
  const std::string& name = files.layout.name;
  if (image.platform.starts_with("windows/")) {
    throw Stop({Code::usage, fmt::format("{} holds an image of Windows, whose layers cannot be read.", name), "",
                "Mount the image, and scan that directory."});
  }
  for (const Blob& blob : image.layers) {
    const auto size = files.size_of(blob.path);
    if (!size) stop_at_damage(name, "lacks a layer", blob.path);
    if (blob.size && size != blob.size) {
      stop_at_damage(fmt::format("{} in {}", blob.path, name), *size < *blob.size ? "is cut short" : "is too long",
                     fmt::format("it has {} bytes, and the manifest says {}", *size, *blob.size));
    }
  }
  // The largest start first, so that the threads end together.
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < image.layers.size(); ++at) order.push_back(at);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return files.size_of(image.layers[at].path); });
  std::vector<Layer> layers(order.size());
  in_parallel(order.size(), std::min(jobs, most_layers_at_once),
              [&](std::size_t turn) { layers[order[turn]] = files.index_layer(image.layers[order[turn]]); });
  return std::make_unique<MergedTree>(std::move(layers), Whiteouts::delete_files);
}

Source archive_at(const Files& files, const Path& path) {
  constexpr std::size_t magic_at = 257;
  constexpr std::string_view magic = "ustar";
  const auto info = files.info(path);
  const std::string fix = "Name an image's directory, a tar archive of one, or a file from `docker save -o`.";
  if (!info) throw Stop({Code::usage, fmt::format("{} does not exist.", path), "", fix});
  // A pipe has no size. It would not do, since an archive may have to be read twice.
  if (info->size == 0) throw Stop({Code::usage, fmt::format("{} is empty, or is not a regular file.", path), "", fix});
  Source source = file_source(path, info->size);
  const std::string start = source.open()->take_text(magic_at + magic.size());
  const bool is_tar = start.ends_with(magic) || start.find_first_not_of('\0') == std::string::npos;
  if (!is_tar && !is_compressed(start))
    throw Stop({Code::usage, fmt::format("{} is not a tar archive, or has lost its start.", path), "", fix});
  return source;
}

std::unique_ptr<MergedTree> read_archive(const Files& files, const Path& path, Spool& spool) {
  const auto index = std::make_shared<const TarIndex>(archive_at(files, path), spool);
  index->require_end_mark();
  auto tree = std::make_unique<MergedTree>(std::vector{index}, Whiteouts::are_files);
  // `tar -cf image.tar rootfs` puts everything in one directory.
  if (const Strings top = tree->list({}); top.size() == 1 && top.front() != "usr") {
    const Strings below = tree->list(top);
    if (has(below, "usr") || is_layout(below)) tree->descend_into(top.front());
  }
  return tree;
}

}  // namespace

PackedImage open_packed_image(const Host& real, const Path& path, const Strings& wanted) {
  const auto storage = std::make_shared<Storage>();
  std::optional<LayoutFiles> files;
  if (is_directory(real.files, path)) {
    files = layout_in_directory(real.files, path, storage->spool);
  } else {
    storage->tree = read_archive(real.files, path, storage->spool);
    if (is_layout(storage->tree->list({}))) files = layout_in_archive(*storage->tree, path.text());
  }
  PackedImage image;
  if (files) {
    image.manifest = choose_image(files->layout, wanted, real.processor);
    storage->tree = merge_layers(*files, *image.manifest, real.jobs);
  }
  image.tree = {storage, storage->tree.get()};
  return image;
}

}  // namespace kitprobe
