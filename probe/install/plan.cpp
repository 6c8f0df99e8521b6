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
std::string name_for(const PackageSpecs& specs, PackageSet set) {
  std::ranges::sort(set.packages, {}, &ExactPackage::name);
  Strings parts;
  for (const PackageSpec& spec : filtered(specs, [](const PackageSpec& one) { return !one.label.empty(); })) {
    const ExactPackage* package = set.find(spec.name);
    const auto version = Version::parse_start(package == nullptr ? "" : package->version);
    parts.push_back(spec.label + (version ? version->first(spec.label_version_parts).text() : ""));
  }
  parts.push_back(digest(map_to(set.packages, &ExactPackage::text), 6));
  return join(parts, "-");
}

// An optional package is left out if the installer objects to it, or if a saved set lacks it.
Resolution resolve_request(const Installer& installer, const InstallRequest& request, ExactPackages kept) {
  const PackageSpecs required = filtered(request.specs, std::not_fn(&PackageSpec::is_optional));
  if (!kept.empty() || required.size() == request.specs.size()) return installer.resolve(required, kept);
  if (request.spans_releases) {  // the solver would take an older toolkit for the sake of an optional package
    Resolution newest = installer.resolve(required, {});
    if (!newest.refusal.empty()) return newest;
    kept = newest.packages;
  }
  for (PackageSpecs specs = request.specs;;) {
    Resolution resolution = installer.resolve(specs, kept);
    const auto is_objected_to = [&](const PackageSpec& one) {
      return one.is_optional && contains(resolution.refusal, one.name);
    };
    if (std::erase_if(specs, is_objected_to) > 0) continue;
    return resolution.refusal.empty() || kept.empty() ? resolution : Resolution{kept};
  }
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
      if (requests.obstacle) obstacles_[repository] = *requests.obstacle;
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
        const Resolution resolution = resolve_request(*installer, request, kept.packages);
        if (resolution.refusal.empty()) return plan_of(installer, request, resolution.packages, kept);
        refusals_.try_emplace(
            repository, fmt::format("{} was asked for {}\n{}", installer->name(), request.text(), resolution.refusal));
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
    return filtered(sets, [&](const PackageSet& set) {
      const std::string conflict = conflict_with(set, request.specs);
      if (!conflict.empty()) refusals_.try_emplace(repository, conflict);
      return conflict.empty();
    });
  }

  InstallPlan plan_of(const std::shared_ptr<const Installer>& installer, const InstallRequest& request,
                      ExactPackages packages, const PackageSet& kept) const {
    // The installer is given them in its own order, in which dependencies come first.
    PackageSet set{installer->repository(), platform_of(host_), std::move(packages)};
    Strings unsaved;
    for (ExactPackage& package : set.packages) {
      const ExactPackage* saved = kept.find(package.name);
      if (saved == nullptr) unsaved.push_back(package.name);
      if (saved == nullptr || saved->sha256.empty()) continue;
      require_saved_file(*saved, package);
      package.sha256 = saved->sha256;  // conda tells that of a cached package only once it is installed
    }
    InstallPlan plan{installer, request, {dir_ / name_for(request.specs, set), set, request.text()}};
    if (!saved_.empty() && !unsaved.empty()) {
      plan.findings = {
          general_finding(Code::packages_outdated, excerpt(join(unsaved, ", ")))
              .saying(fmt::format("This machine needs packages that {} does not list.", saved_packages_name))
              .as(Severity::warning)};
    }
    if (saved_.empty() && set.repository == Repository::pypi && refusals_.contains(Repository::conda_forge)) {
      plan.findings = {{Code::not_installable, "conda-forge, as it is set up here, lacks the kit, so pip is used.",
                        refusals_.at(Repository::conda_forge),
                        "To use conda-forge, check its mirror and its pinned packages.", Severity::warning}};
    }
    return plan;
  }

  // The installer's refusal, or else why nothing was asked of it.
  std::string reason_of(Repository repository) const {
    if (refusals_.contains(repository)) return refusals_.at(repository);
    if (!obstacles_.contains(repository)) return "";
    const Finding& obstacle = obstacles_.at(repository);
    return obstacle.code == Code::not_installable ? obstacle.evidence : obstacle.message;
  }

  Finding why_none() const {
    const Repository first = saved_.empty() ? Repository::conda_forge : saved_.front().repository;
    if (has_tried_saved_) {
      return general_finding(Code::packages_outdated, reason_of(first))
          .saying(fmt::format("The packages of {} do not make a kit that meets the requirements here.",
                              saved_packages_name));
    }
    if (has(without_installer_, first)) return missing_installer(first);
    if (first == Repository::pypi && !obstacles_.contains(Repository::conda_forge)) {
      return {
          Code::packages_outdated,
          fmt::format("{} has wheels, and this machine lacks something that pip cannot install.", saved_packages_name),
          reason_of(first),
          "For a compiler, run `kitprobe install --cuda none` first. Or save conda-forge's packages, with `kitprobe "
          "install --save`."};
    }
    if (obstacles_.contains(Repository::conda_forge)) return obstacles_.at(Repository::conda_forge);
    return general_finding(Code::not_installable, reason_of(Repository::conda_forge));
  }

  Finding missing_installer(Repository repository) const {
    if (repository == Repository::pypi) {
      return {Code::installer_missing,
              fmt::format("{} has wheels, and no Python on PATH has pip.", saved_packages_name), "",
              "Install Python's pip."};
    }
    if (!find_pip(host_))
      return {Code::installer_missing, "There is no micromamba, mamba, conda or pip to install with.", "",
              std::string(get_micromamba)};
    return {Code::installer_missing, "pip cannot install this kit, and there is no micromamba, mamba or conda.",
            saved_.empty() ? reason_of(Repository::pypi)
                           : fmt::format("{} has conda-forge's packages", saved_packages_name),
            std::string(get_micromamba)};
  }

  const Pairing& installed_;
  const Host& host_;
  Path dir_;
  const std::vector<PackageSet>& saved_;
  Version glibc_;

  std::map<Repository, Finding> obstacles_;
  std::map<Repository, std::string> refusals_;  // the first of each
  std::vector<Repository> without_installer_;   // though they would have what is missing
  bool has_tried_saved_ = false;
};

}  // namespace

InstallEvent InstallPlan::event(InstallEvent::Action action) const {
  return {action, install, installer->name(),
          request.vendor == nullptr ? "" : std::string(request.vendor->install->licence_notice)};
}

std::optional<InstallPlan> plan_install(const Pairing& installed, const Path& dir,
                                        const std::vector<PackageSet>& saved) {
  return Search(installed, dir, saved).run();
}

}  // namespace kitprobe
