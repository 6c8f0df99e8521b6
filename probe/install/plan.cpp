#include "probe/install/plan.h"

#include "probe/install/saved_packages.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/host/tool_query.h"

namespace kitprobe {
namespace {

constexpr std::string_view get_micromamba =
    "Get micromamba, a single program that needs no root, and put it on PATH: "
    "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html";

Version glibc_of(const Host& host) {
  const auto getconf = host.find_on_path("getconf");
  const Outcome answer = getconf ? query_tool(host, {*getconf, {"GNU_LIBC_VERSION"}}) : Outcome();
  return Version::parse_start(after(answer.out, "glibc ").value_or("")).value_or(Version());
}

// Such as cuda12.4-gcc12-cublas-1f0c4a. The same packages get the same name on every machine.
std::string name_for(const PackageSpecs& specs, const PackageSet& set) {
  Strings parts;
  for (const PackageSpec& spec : filtered(specs, [](const PackageSpec& one) { return !one.label.empty(); })) {
    const ExactPackage* package = set.find(spec.name);
    const auto version = Version::parse_start(package == nullptr ? "" : package->version);
    parts.push_back(spec.label + (version ? version->first(spec.label_version_parts).text() : ""));
  }
  parts.push_back(digest(map_to(set.packages, &ExactPackage::text), 6));
  return join(parts, "-");
}

// One search for a plan, which notes why each request came to nothing.
class Search {
 public:
  Search(const Pairing& installed, Path dir, const std::vector<PackageSet>& saved)
      : installed_(installed), host_(installed.host), dir_(std::move(dir)), saved_(saved), glibc_(glibc_of(host_)) {}

  std::optional<InstallPlan> run() {
    std::vector repositories{Repository::conda_forge, Repository::pypi};
    if (!saved_.empty() && saved_.front().repository == Repository::pypi) std::ranges::reverse(repositories);
    for (const Repository repository : repositories) {
      const InstallRequests requests = requests_for(installed_, repository, glibc_);
      if (was_installed(requests)) return std::nullopt;
      if (requests.obstacle && (!obstacle_ || repository == Repository::conda_forge)) obstacle_ = requests.obstacle;
      if (auto plan = first_plan(repository, requests.list)) return plan;
    }
    if (shortfall_of(installed_) == Shortfall::no_kit) throw Stop(why_none());
    return std::nullopt;
  }

 private:
  // Then it did not give the kit that the tables promised, and another download would be a guess.
  bool was_installed(const InstallRequests& requests) const {
    return std::ranges::any_of(installs_in(host_.files, dir_), [&](const Install& one) {
      return has(map_to(requests.list, &InstallRequest::text), one.request) && is_whole(host_.files, one);
    });
  }

  std::optional<InstallPlan> first_plan(Repository repository, const std::vector<InstallRequest>& requests) {
    if (requests.empty()) return std::nullopt;
    const std::shared_ptr<const Installer> installer =
        repository == Repository::pypi ? find_pip(host_) : find_conda(host_);
    if (!installer) {
      without_installer_.push_back(repository);
      return std::nullopt;
    }
    for (const InstallRequest& request : requests) {
      for (const PackageSet& kept : sets_to_keep(repository, request)) {
        Resolution resolution = installer->resolve(request.specs, kept.packages);
        if (resolution.refusal.empty()) return plan_of(installer, request, resolution.packages, kept);
        if (!contains(refusals_, installer->name() + " was"))
          refusals_ += fmt::format("{} was asked for {}\n{}\n", installer->name(), request.text(), resolution.refusal);
      }
    }
    return std::nullopt;
  }

  // The saved sets that have the request's main part. Where none has it, an empty set leaves the installer free,
  // unless that would only be a way around them.
  std::vector<PackageSet> sets_to_keep(Repository repository, const InstallRequest& request) {
    const auto sets = filtered(saved_, [&](const PackageSet& set) {
      return set.repository == repository && set.find(request.specs.front().name) != nullptr;
    });
    const bool is_of_other_repository = !saved_.empty() && !has(map_to(saved_, &PackageSet::repository), repository);
    if ((is_of_other_repository && request.vendor != nullptr) || (has_tried_saved_ && sets.empty())) return {};
    if (sets.empty()) return {PackageSet()};
    has_tried_saved_ = true;
    return filtered(sets, [&](const PackageSet& set) { return agrees_with(set, request.specs); });
  }

  InstallPlan plan_of(const std::shared_ptr<const Installer>& installer, const InstallRequest& request,
                      ExactPackages packages, const PackageSet& kept) const {
    // The installer is given them in its own order, in which dependencies come first.
    PackageSet set{installer->repository(), platform_of(host_), std::move(packages)};
    Strings unsaved;
    for (ExactPackage& package : set.packages) {
      const ExactPackage* saved = kept.find(package.name);
      if (saved == nullptr) unsaved.push_back(package.name);
      if (saved != nullptr && !saved->sha256.empty()) package.sha256 = saved->sha256;
    }
    PackageSet sorted = set;
    std::ranges::sort(sorted.packages, {}, &ExactPackage::name);
    InstallPlan plan{installer, request, {dir_ / name_for(request.specs, sorted), set, request.text()}};
    if (!saved_.empty() && !unsaved.empty()) {
      plan.findings = {
          general_finding(Code::packages_outdated, excerpt(join(unsaved, ", ")))
              .saying(fmt::format("This machine needs packages that {} does not list.", saved_packages_name))
              .as(Severity::warning)};
    }
    return plan;
  }

  Finding why_none() const {
    const std::string refusals(trim(refusals_));
    if (has_tried_saved_) {
      return general_finding(Code::packages_outdated, refusals)
          .saying(fmt::format("The packages of {} do not make a kit that meets the requirements here.",
                              saved_packages_name));
    }
    if (has(without_installer_, Repository::conda_forge) &&
        (saved_.empty() || saved_.front().repository == Repository::conda_forge)) {
      const bool has_pip = !has(without_installer_, Repository::pypi) && find_pip(host_) != nullptr;
      const Strings reasons{refusals, obstacle_ ? obstacle_->evidence : "",
                            saved_.empty() ? "" : "the saved packages are conda-forge's"};
      return {Code::installer_missing,
              has_pip ? "pip cannot install this kit, and there is no micromamba, mamba or conda."
                      : "There is no micromamba, mamba, conda or pip to install with.",
              has_pip ? last_lines(join(reasons, "\n")) : "", std::string(get_micromamba)};
    }
    if (!refusals.empty() || (without_installer_.empty() && !obstacle_))
      return general_finding(Code::not_installable, refusals);
    if (without_installer_.empty() && obstacle_) return *obstacle_;
    return {Code::installer_missing, "The packages are on PyPI, and no Python on PATH has pip.", "",
            "Install Python's pip."};
  }

  const Pairing& installed_;
  const Host& host_;
  Path dir_;
  const std::vector<PackageSet>& saved_;
  Version glibc_;

  std::optional<Finding> obstacle_;            // conda-forge's, if both have one, since it has more
  std::vector<Repository> without_installer_;  // though they would have what is missing
  std::string refusals_;                       // the first of each installer
  bool has_tried_saved_ = false;
};

}  // namespace

InstallEvent InstallPlan::event(InstallEvent::Action action) const {
  return {action, install, installer->name(),
          request.vendor == nullptr ? "" : std::string(request.vendor->install.licence_notice)};
}

std::optional<InstallPlan> plan_install(const Pairing& installed, const Path& dir,
                                        const std::vector<PackageSet>& saved) {
  return Search(installed, dir, saved).run();
}

}  // namespace kitprobe
