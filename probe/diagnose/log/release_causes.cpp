// One rule for every name: compare the releases that have it, from the generated tables, with the one in the log.

#include "probe/diagnose/log/causes.h"
#include "toolchains/base/format.h"
#include "toolchains/model/architecture.h"

namespace kitprobe {
namespace {

using enum Code;

std::string_view label_of(Product product) {
  constexpr std::array labels{"CUDA", "cuDNN", "NCCL", "TensorRT", "ROCm", "GCC", "glibc"};
  return labels.at(static_cast<std::size_t>(product));
}

// The tables lack some releases, so a change between two that are far apart has no exact place.
bool are_adjacent(const Version& earlier, const Version& later) {
  return later.major() == earlier.major() ? later.minor() <= earlier.minor() + 1
                                          : later.major() == earlier.major() + 1 && later.minor() == 0;
}

std::string came_with(const KnownName& known) {
  const std::string_view label = label_of(known.product);
  if (are_adjacent(known.absent_in, known.first)) return fmt::format("came with {} {}", label, known.first);
  return fmt::format("came after {} {}, and is in {}", label, known.absent_in, known.first);
}

std::string went_with(const KnownName& known) {
  return fmt::format("is in {} {}, and gone from {}", label_of(known.product), known.last, known.removed_in);
}

// The cause for a name of CUDA's that the compiler or the linker lacks.
Causes by_cuda_release(const KnownName& known, const std::string& subject, const Version& used, Code too_old,
                       Code removed) {
  const std::string newer = fmt::format("Use CUDA {} or later.", known.first);
  const std::string older = fmt::format("Do without it, or use CUDA {} or earlier.", known.last);
  const Version release = used.first(2);
  if (!used.empty()) {
    const auto with_used = [&](const std::string& change) {
      return fmt::format("{} {}, and this build used {}.", subject, change, release);
    };
    if (!known.absent_in.empty() && release < known.first) {
      return (release <= known.absent_in ? surely(too_old) : likely(too_old))
          .saying(with_used(came_with(known)), newer);
    }
    if (known.removed_in.empty() || release <= known.last) return {};
    return (release >= known.removed_in ? surely(removed) : likely(removed)).saying(with_used(went_with(known)), older);
  }
  if (!known.removed_in.empty())
    return likely(removed).saying(
        fmt::format("{} {}, so the build seems to use that or a later one.", subject, went_with(known)), older);
  if (known.absent_in.empty()) return {};
  return likely(too_old).saying(
      fmt::format("{} {}, so the build seems to use an earlier one.", subject, came_with(known)), newer);
}

}  // namespace

Causes of_release(NameKind kind, std::string_view name, const LogFacts& facts) {
  const auto known = known_name(kind, name);
  if (!known || known->product == Product::gcc || known->product == Product::glibc) return {};
  const std::string subject = fmt::format("`{}{}`", kind == NameKind::nvcc_option ? "--" : "", name);
  if (known->product == Product::cuda) {
    Causes causes = by_cuda_release(*known, subject, facts.cuda, toolkit_too_old, cuda_api_removed);
    causes.lacked = known;
    return causes;
  }
  // A log does not show a library's release.
  if (!known->removed_in.empty())
    return likely(library_api_mismatch).saying(fmt::format("{} {}.", subject, went_with(*known)));
  if (known->absent_in.empty()) return {};
  return likely(library_api_mismatch).saying(fmt::format("{} {}.", subject, came_with(*known)));
}

// CUDA gives a function new parameters as NAME_v2, and a later major release makes the plain name mean that.
Causes of_changed_parameters(const Sighting& seen) {
  static const Phrase of_arguments =
      "too [few|many] arguments|no suitable [constructor|conversion]|[cannot|could not] convert|"
      "invalid conversion|incompatible with parameter|no matching function|no instance of overloaded|C266[0|4]";
  if (!seen.says(of_arguments)) return {};
  // nvcc names the function only in the line of source that follows.
  const LogLine* next = seen.next_line();
  const std::string text = seen.line.plain.text + " " + (next == nullptr ? "" : next->plain.text);
  for (const std::string_view word : split(text, " ',;:.()*&=")) {
    const std::string name(before(word, "_v"));
    for (const char* ending : {"_v4", "_v3", "_v2"}) {
      const auto known = name.starts_with("cu") ? known_name(NameKind::identifier, name + ending) : std::nullopt;
      if (!known || known->absent_in.empty() ||
          (!seen.facts.cuda.empty() && seen.facts.cuda.major() < known->first.major()))
        continue;
      return likely(cuda_api_removed, not_a_fault)
          .saying(fmt::format("`{}` has other parameters in newer releases of CUDA; they first came in {}, as `{}{}`.",
                              name, known->first, name, ending),
                  "Pass the new parameters, or use an older toolkit.");
    }
  }
  return {};
}

Causes of_named_function(const Sighting& seen) {
  static const Phrase lacks_it = "[unknown|undefined|undeclared|unresolved]~|[not|n't|to] [find|found|resolve]~";
  static const Phrase is_of_cuda = "^cu";
  if (!seen.event.source.empty() || !seen.says(lacks_it)) return {};
  for (const std::string_view word : split(seen.line.plain.text, " ',;:.()")) {
    Causes causes = word.size() > 8 && is_of_cuda.is_in(PlainText(word))
                        ? of_release(NameKind::identifier, word, seen.facts)
                        : Causes();
    causes.confidence = Confidence::possible;
    if (causes) return causes;
  }
  return {};
}

Causes of_architecture(const Sighting& seen) {
  const std::string name = lowercase(before(seen.event.name, "+"));
  if (name == "compute_" || name == "sm_")
    return !seen.facts.cmake.empty() ? likely(cmake_too_old, native_without_gpu)
                                     : likely(architectures_empty, native_without_gpu);
  if (name == "native") return likely(toolkit_too_old).saying("`-arch=native` came with CUDA 11.6.");
  if (contains(name, "native") || contains(name, "all")) return likely(cmake_too_old);
  const auto architecture = Architecture::parse(name);
  if (!architecture) return {};
  const auto known = known_name(NameKind::architecture, architecture->name());
  static const Phrase of_another_tool = "Unknown CUDA arch|Unknown arch name|recognized processor|CUDA gpu arch";
  if (seen.says(of_another_tool)) {
    return likely(architecture->number < 50 ? arch_removed : arch_too_new)
        .saying(fmt::format("The framework, or the tool that checks its list, does not know architecture {}.",
                            architecture->name()),
                "Use a release of it that does, or take the architecture off the list, as in TORCH_CUDA_ARCH_LIST.");
  }
  const bool may_be_either = seen.facts.cuda.empty() && architecture->number > 50 && architecture->number < 75;
  if (may_be_either && seen.facts.has_old_tools) return likely(arch_too_new, arch_removed);
  if (may_be_either) {
    return likely(arch_removed, arch_too_new)
        .saying(
            fmt::format("Architecture {} is gone from CUDA 13; the build seems to use that.", architecture->name()));
  }
  // Where the log shows no release, a number from 75 up is more often too new than dropped.
  const bool is_old = architecture->number < 75;
  if (known && (!seen.facts.cuda.empty() || is_old != known->removed_in.empty())) {
    const std::string subject = "Architecture " + architecture->name();
    if (Causes causes = by_cuda_release(*known, subject, seen.facts.cuda, arch_too_new, arch_removed)) return causes;
  }
  const bool predates_tables = !seen.facts.cuda.empty() && seen.facts.cuda < Version{9};
  return likely(is_old && !predates_tables ? arch_removed : arch_too_new);
}

Causes of_standard(const Sighting& seen) {
  static const Phrase of_cmake = "language dialect";
  const auto known = known_name(NameKind::standard, seen.event.name);
  const Version& used = seen.facts.cuda;
  const int year = parse_int(seen.event.name).value_or(0);
  const Version least = year <= 17 ? Version{11} : known.value_or(KnownName{.first = {99}}).first;
  if (seen.says(of_cmake) && (used.empty() || used >= least))
    return year >= 23 ? likely(standard_too_new, cmake_too_old) : likely(cmake_too_old);
  const std::string since = known || year == 17 ? fmt::format(", which came with CUDA {}", least) : "";
  return surely(standard_too_new).saying(fmt::format("nvcc does not know C++{}{}.", seen.event.name, since));
}

Causes of_symbol_version(const Sighting& seen) {
  const std::string& name = seen.event.name;
  const std::string& library = seen.event.detail;
  if (name.starts_with("GLIBC_"))
    return surely(glibc_too_old)
        .saying(fmt::format("A prebuilt file needs glibc {}, and {} is older.", name.substr(6), library));
  if (name.starts_with("GLIBCXX_") || name.starts_with("CXXABI_") || name.starts_with("GCC_")) {
    const auto known = known_name(NameKind::symbol_version, name);
    const std::string since =
        known && !known->absent_in.empty() ? fmt::format(", which came with GCC {}", known->first.major()) : "";
    return surely(libstdcxx_runtime_too_old)
        .saying(fmt::format("The loader picks {}, and that lacks {}{}.", library, name, since));
  }
  return likely(contains(name, "cudnn") ? cudnn_version_mix : library_version_mix);
}

}  // namespace kitprobe
