#include "probe/report/install_text.h"

#include "toolchains/base/format.h"

namespace kitprobe {
namespace {

Strings package_lines(ExactPackages packages) {
  std::ranges::sort(packages, {}, &ExactPackage::name);
  std::size_t name_width = 0;
  std::size_t version_width = 0;
  for (const ExactPackage& package : packages) {
    name_width = std::max(name_width, package.name.size());
    version_width = std::max(version_width, package.version.size());
  }
  return map_to(packages, [&](const ExactPackage& one) {
    const std::string line = fmt::format("{:<{}}  {:<{}}  {:>7}  {}", one.name, name_width, one.version, version_width,
                                         one.bytes ? size_text(*one.bytes) : "", one.is_cached ? "cached" : "");
    return std::string(trim(line));
  });
}

std::string contents_of(const Install& install) {
  const PackageSet& set = install.packages;
  return fmt::format("{} from {}", counted(set.packages.size(), "package"), name_of(set.repository));
}

}  // namespace

Strings plan_lines(const InstallEvent& planned) {
  const ExactPackages& packages = planned.install.packages.packages;
  Strings lines{fmt::format("To install with {}, into {}:", planned.installer, planned.install.dir)};
  for (const std::string& line : package_lines(packages)) lines.push_back("  " + line);
  const auto bytes = download_bytes(packages);
  std::string size =
      bytes ? size_text(*bytes) + " to download" : "of a size that " + planned.installer + " does not report";
  if (bytes == 0) size = "none to download";
  lines.push_back(fmt::format("{}, {}.", contents_of(planned.install), size));
  if (!planned.licence_notice.empty()) lines.push_back(planned.licence_notice);
  return lines;
}

void add_install(Lines& lines, const InstallEvent& event, bool verbose) {
  const Install& install = event.install;
  switch (event.action) {
    case InstallEvent::Action::planned:
      for (const std::string& line : plan_lines(event)) lines.row(Mark::none, {line});
      return;
    case InstallEvent::Action::installed:
      return lines.row(Mark::good, {"Installed", fmt::format("{}  ({})", install.dir, contents_of(install))});
    case InstallEvent::Action::removed:
      return lines.row(Mark::good, {"Removed", install.name(), size_text(event.disk_bytes)});
    case InstallEvent::Action::listed:
      lines.row(Mark::plain, {install.name(), size_text(event.disk_bytes), contents_of(install)});
      for (const std::string& line : verbose ? package_lines(install.packages.packages) : Strings()) lines.detail(line);
  }
}

}  // namespace kitprobe
