// How clangd gets from nvcc's command line to one of clang's.

#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/base/lists.h"

namespace kitprobe::nvidia {

ClangdSettings clangd_settings(const Toolkit& toolkit) {
  // nvcc's own options, which it takes with one hyphen or two. A star also matches a value after an equals sign.
  constexpr std::string_view options =
      "forward-unknown-* generate-code* gencode* arch=* gpu-architecture* code=* gpu-code* ccbin* compiler-bindir* "
      "compiler-options* Xcompiler* Xcudafe* Xptxas* Xfatbin* Xnvlink* ptxas-options* expt-* extended-lambda "
      "use_fast_math ftz* fmad* prec-* lineinfo generate-line-info device-debug rdc* relocatable-device-code* dc dlto "
      "threads* split-compile* compress-mode* diag-* display-error-number default-stream* maxrregcount* "
      "Wno-deprecated-gpu-targets Wext-lambda-captures-this Werror=* use-local-env options-file* keep* "
      "allow-unsupported-compiler static-global-template-stub* device-entity-has-hidden-visibility*";
  ClangdSettings settings{.sources = R"(.*\.cuh?)", .removed = {"-x", "-G"}};
  for (const std::string_view option : split(options, " "))
    append(settings.removed, {"-" + std::string(option), "--" + std::string(option)});

  settings.added = {"-xcuda", "--cuda-host-only", "--cuda-path=" + toolkit.root.text(), "--no-cuda-version-check",
                    "-Wno-unknown-cuda-version", "-nocudalib", "-isystem" + toolkit.include_dir.text(),
                    "-isystem" + (toolkit.include_dir / "cccl").text(),
                    // With a toolkit that it does not know, clang would launch kernels as CUDA 9 did.
                    "-Xclang", "-target-sdk-version=11.5"};
  // CUDA 12 dropped the texture references that an older clang's own header declares functions for.
  if (toolkit.version().major() >= 12) settings.added.emplace_back("-D__CLANG_CUDA_TEXTURE_INTRINSICS_H__");
  // clang includes these two, though a toolkit may lack them.
  settings.headers = {{"texture_fetch_functions.h", ""}, {"curand_mtgp32_kernel.h", ""}};
  // libstdc++ has an attribute of this name, which CUDA's macro breaks.
  settings.headers["for_clangd.h"] = "#undef __noinline__\n#define __noinline__\n";
  append(settings.added, {"-include", "for_clangd.h"});
  return settings;
}

}  // namespace kitprobe::nvidia
