#include "probe/commands/descriptions.h"

#include <array>

namespace kitprobe {
namespace {

constexpr auto of_commands = std::to_array<Description>({
    {"setup",
     "If a kit fails, setup tries the next one that meets the requirements, unless the machine or the project is at "
     "fault. If none passes, nothing is written. With no toolkit installed and no requirement that needs one, it "
     "chooses a CPU kit and warns. It tests the Release preset only. Running it again with nothing changed changes "
     "no file."},
    {"setup --all", "The best kit gets the alias `kitprobe`. A later run without `--all` removes the others."},
    {"setup -D",
     "`NAME:TYPE=VALUE` works too. `${sourceDir}` and `$penv{NAME}` are expanded. For `--arch 80-real,90a`, "
     "`${arch}` gives `80;90a`, `${arch_cmake}` `80-real;90a`, `${arch_dotted}` `8.0;9.0a`, `${arch_sm}` "
     "`sm_80;sm_90a` and `${arch_name}` `AMPERE80;HOPPER90`. Append `_space` or `_comma` for that separator, or "
     "`_single` if the variable takes one architecture: the kit then builds its oldest default. A CPU kit omits such"
     " variables. A variable that would override the kit is refused."},
    {"setup --inherit",
     "The first parent wins. The kit follows the parent's generator and CUDA standard, and overrides its tools and "
     "architectures. The parent's build and test presets are inherited unless they narrow what is built or tested; "
     "then only their environment is copied. A parent that disappears is left out, with a warning, until it returns."
     " A parent with `\"condition\": null` is refused, so write `true`."},
    {"setup --build-dir",
     "Other build types get `PATH-debug` and so on, and other kits `PATH-KIT`. It must not contain sources, or "
     "another project's build."},
    {"setup --compiler-cache", "It also applies to sub-builds. The proof always runs the real compiler."},
    {"setup --clangd",
     "The file has this machine's paths, so add it to `.gitignore`. Your own `.clangd` is never replaced. It needs "
     "Ninja, and shows code as the host pass sees it, without `__CUDA_ARCH__`."},
    {"setup --save",
     "It saves the toolkit's release, the compiler's major version, your other flags and the project's needs. Values"
     " with local paths are left out, with a warning. Other keys and comments are kept. With `--install` it also "
     "saves the exact packages."},
    {"setup --forget",
     "For example, `--forget arch` or `-U BUILD_TESTING`. `--gpu`, `--all`, `--save` and `--project` are never "
     "remembered."},
    {"setup --fresh",
     "It also updates presets from older releases, which otherwise keep their form: C++17 set, and no RelWithDebInfo"
     " or workflows."},
    {"setup --project",
     "It configures in a temporary directory, builds nothing, and reads the compile commands. If no CUDA source is "
     "compiled, or the architectures differ, it tries likely options from the project's cache. It adopts a higher "
     "C++ standard, sets `CMAKE_POLICY_VERSION_MINIMUM` if CMake 4 needs it, and tries another kit if the project "
     "rejects a version. Any other mismatch fails. Your CMake code really runs, downloads included. Commands that "
     "sub-builds or FindCUDA generate during the build are not seen."},
    {"validate --project", "It reports what `setup --project` would, but changes nothing."},
    {"setup --dry-run", "The kit is still tested, unless you add `--no-validate`. The same goes for `--check`."},
    {"setup --remove",
     "Build directories stay. `CMakeUserPresets.json` is deleted only if kitprobe created it and you added nothing."},
    {"--prefix",
     "It holds for one run. `setup` remembers it, but other commands then need `--search DIR`. Restore a cached "
     "directory to its original path. A compiler cannot be installed under a path with a space."},
    {"kits", "It builds nothing. `-v` lists the kits by name, best first."},
    {"kits --best",
     "Each row of the matrix has a unique `name`, and flags that select its kit: `kit`, `cuda`, `compiler`, and any "
     "of `backend`, `target`, `gpu`, `config`, `search` and your requirements that apply. If a required kit is "
     "missing, the matrix is empty and the exit status is 3."},
    {"install",
     "It runs the first of micromamba, mamba and conda on PATH (or in `MAMBA_EXE` or `CONDA_EXE`), or else pip, with "
     "their own mirror and proxy settings. Of your conda channels it uses only conda-forge, unless that channel's URL "
     "contains a password or token. conda-forge has CUDA 12.0 and later, GCC, clang, CMake, Ninja, Make, and every "
     "`--with` library except TensorRT. pip has CUDA 13.0 and later, CMake, Ninja, and the libraries except "
     "`tensorrt`, `onednn`, `nvml` and `cuda_driver`. Toolkits come without debugger, profiler, NPP and nvJPEG. It "
     "keeps installed tools that fit, and otherwise picks the newest toolkit that the driver and GPUs support, and the "
     "newest GCC that the toolkit accepts, with a sysroot of glibc 2.28 or older. It never modifies an existing "
     "toolkit, so one that lacks cuBLAS gets a new one beside it. It replaces a tool that fails its test, unless you "
     "named it by path or kitprobe installed it. An install appears complete or not at all. Only the `nvcc` back end "
     "is supported, without `--target`."},
    {"install --save",
     "The file has no URLs, so each machine uses its own mirror. It keeps other platforms' entries. Later installs "
     "use these packages, check conda's by SHA-256, and fail if they don't meet the requirements. An installed kit "
     "that works is still preferred."},
    {"install --remove", "It refuses an install to which you added files. The installer's own package cache stays."},
    {"exec",
     "It uses the kit that `setup` wrote, and fails if that kit's tools have changed or `kitprobe.json` now asks for"
     " more. Without one, it uses the best kit, untested. The search for DIR stops at the top of a git repository, "
     "and at a directory that others own or can write. The command keeps its standard input, terminal and process "
     "group, and kitprobe exits with its status or signal. On Windows, run a batch file through `cmd /c`."},
    {"exec --no-explain",
     "The command then replaces kitprobe, with its process id. Use it if you send SIGSTOP to that id, if the command"
     " changes user or needs job control, or as a container's first process. It is automatic for debuggers, editors,"
     " pagers and interactive shells, and on macOS."},
    {"env",
     "It chooses the kit as `exec` does, and prints nothing after a failure, so check its exit status. It sets the "
     "compilers (`CC`, `CXX`, `CUDACXX`, `CUDAHOSTCXX`, `NVCC_CCBIN`), the toolkit (`PATH`, `CUDA_HOME`, "
     "`CUDA_PATH`), the architectures (`CUDAARCHS`, `TORCH_CUDA_ARCH_LIST`, `NVCC_GENCODE`), `CMAKE_TOOLCHAIN_FILE`,"
     " `LDLIBS`, each library's paths, and on Windows MSVC's environment. Your `-D` options reach CMake through the "
     "toolchain file and scikit-build through `CMAKE_ARGS`, but not Make. Applying it twice changes nothing, and it "
     "unsets nothing."},
    {"env --format",
     "`github` and `azure` set variables for later steps. `gitlab` prints a dotenv report for later jobs, which "
     "GitLab limits to 20 variables and 5 KB. In fish, pipe to `source`. In cmd, save to a `.bat` file and `call` "
     "it. If a format cannot carry a value exactly, `env` exits 2 and names the variable."},
    {"explain",
     "It reads output from CMake, Make, Ninja, MSBuild, Bazel, pip, compilers, linkers, Python frameworks, container"
     " engines and NCCL, with color codes, CI prefixes or UTF-16. It exits 0 if it names a fault or describes a "
     "code, 1 if it finds no toolchain fault, and 2 if the log is unreadable. A log can have any size: past 256 KiB "
     "it reads both ends and the lines around known phrases. Translated messages are mostly not recognized."},
    {"explain --elsewhere", "This is automatic if the log names a toolkit, compiler or system that is not here."},
    {"scan",
     "It warns about what would go wrong in a build without a preset, including stale build directories under DIR. "
     "`-v` shows which copy of each library the loader would take. It exits 0 unless `--config` or `--gpu require` "
     "is not met."},
    {"scan --root",
     "PATH is a directory of Linux or Windows files, a tar archive of one, an OCI layout, or a `docker save` "
     "archive. Archives may use gzip, zstd, xz or bzip2, and must not be pipes or have Windows layers. Links, "
     "`--search` and required paths are resolved inside the image, and its `ENV` applies. Files show the versions of"
     " toolkits, compilers, CMake, libraries and the Linux driver. They don't show whether a tool works, what a "
     "wrapper script runs, nvcc's architectures, or the Windows registry. `driver` passes only in an image that also"
     " has a kernel. With `--config`, a stub driver, or a kernel module or fabric manager that does not match the "
     "driver, exits 1. Damaged archives exit 2, but SHA-256 digests are not verified."},
    {"scan --image", "For example, `app:1.2` or `linux/arm64`. The default platform is this machine's."},
    {"validate",
     "It tests DIR's `kitprobe` preset, and fails if its tools have changed. If there is none, or a requirement flag"
     " other than `--gpu` is given, it tests the best kit. It never tries a second kit, and writes nothing in DIR."},
    {"validate --preset",
     "The kit is read from what the build really used, and compared with the requirements. The environments of its "
     "build and test presets apply, but not their targets or filters."},
    {"--bundle",
     "The machine needs a driver, and a glibc, C++ library and `--with` libraries at least as new as the build's. "
     "Requirements on paths, CMake, Visual Studio, Python and further kits cannot be checked, and get a warning. "
     "`environment` is not applied. The bundle may be read-only."},
    {"validate --only",
     "The result is marked `partial`. Checks on the host always run. A pattern that matches nothing is an error."},
    {"validate --soak",
     "It implies `--level full`, and lasts from 1 second to 1,000 hours. Matrix products and copies run on all GPUs "
     "at once, in at most 2.5 GiB. A wrong bit, a hang or an uncorrected ECC error fails. Throttling and corrected "
     "errors warn. After Ctrl-C it reports what it has. `--html` plots speed, temperature and power."},
    {"--baseline",
     "It implies `--level full`. A slow check is measured once more before it fails. Each GPU is compared with "
     "itself by UUID, or else with the same model. Latency is not compared. `gemm-bf16` and `host-to-device` vary by"
     " about 10% on their own."},
    {"--free-gpus",
     "Without it, checks run beside any job. With it, the result is `partial` if a GPU was skipped, and a note gives"
     " `CUDA_VISIBLE_DEVICES` for the proven ones. A fault that the driver reports on a busy GPU still fails. "
     "Nothing is reserved."},
    {"lock",
     "It tests kits until every toolkit and compiler is in one that works, and prints their exact versions, with the"
     " driver and GPUs. It leaves out installs that work in no kit, and holds no paths. Unlike `diff`, it does not "
     "notice added tools, or changes to Ninja, Make or glibc."},
    {"bundle",
     "It uses the kit that `validate` would. The programs go in `bin/`, beside `kitprobe-bundle.json`, which records"
     " how they were built and their checksums. The checksums catch damage, not tampering."},
    {"diff",
     "It compares versions, GPUs, verdicts, failed checks, finding codes and speeds, and ignores paths, order, "
     "identifiers and times. A machine's speed is that of its slowest GPU. Compare reports of the same command and "
     "level. It exits 1 if any differ, and 2 if a file is not a report. Machines that fail in the same way count as "
     "alike, with a warning."},
    {"serve",
     "It tests what `validate` would, stays in the foreground, and logs to standard error. SIGHUP reloads "
     "`kitprobe.json` and the token, and tests again. SIGTERM exits 0."},
    {"serve --socket",
     "The default is `$KITPROBE_SOCKET`, `$XDG_RUNTIME_DIR/kitprobe/kitprobe.sock` or "
     "`/tmp/kitprobe-UID/kitprobe.sock`, and for root `/run/kitprobe/kitprobe.sock`. A stale or deleted socket is "
     "recreated."},
    {"serve --listen",
     "This turns the Unix socket off, unless `--socket` is given too. Port 0 picks a free port. On Windows the "
     "default is `127.0.0.1:9477`, and only loopback is allowed."},
    {"serve --token-file", "The token is one ASCII word, sent as `Authorization: Bearer TOKEN`."},
    {"serve --allow-host",
     "Otherwise `Host` must be a loopback name or the address that was called. `Origin` must match it."},
    {"serve --poll",
     "Local file changes are noticed at once. Driver changes and network file systems can take this long."},
    {"serve --state",
     "The default is `$STATE_DIRECTORY`, `$XDG_STATE_HOME/kitprobe/HOST`, `~/.local/state/kitprobe/HOST` "
     "(`%LOCALAPPDATA%\\kitprobe-state\\HOST` on Windows), or the cache. Give each daemon its own. Faults survive a "
     "reboot. The last proof survives a restart, if nothing that it tested has changed."},
    {"serve --labels",
     "Each starts with `feature.node.kubernetes.io/kitprobe.`: `verdict`, `partial`, `kit`, and either `bundle` or "
     "`backend`, `cuda` and `cuda.major` (or `rocm` and `rocm.major`), `compiler` and each `--with` library. The "
     "file is removed when the daemon is not ready. A killed daemon's labels expire after three times `--poll` plus "
     "two minutes."},
    {"status",
     "It exits as `validate` would, 3 if there is no verdict yet, and 2 if there is no daemon. It shows the last "
     "five failures, and `-v` the last 100."},
    {"requirements",
     "A command fails unless all are met. Flags override what the last setup remembered, and that overrides "
     "`kitprobe.json`. A version matches as far as it is written: `12.4` matches 12.4.131, but not 12.40. `v13.0`, "
     "`13.x`, `12.4+` and `'>=12.4 <13'` work too. A requirement that a run cannot check gets the warning "
     "`requirement-not-checked`."},
    {"--cuda",
     "`cuda-13.0` and `cu130` work too. A third number under 10 is NVIDIA's release (12.4.1), and a larger one is "
     "nvcc's version (12.4.131). Releases that share one nvcc are told apart only if the toolkit has `version.json`."},
    {"--compiler", "It can also be `clang-cl`, a program on PATH, or a spelling such as `gcc12`."},
    {"--arch",
     "It takes CMake's forms (`80-real`, `native`, `all-major`, `all`), `sm_80`, `compute_80`, `'8.0;8.6+PTX'`, and "
     "AMD's `gfx90a`. Presets always hold numbers. The default is what the project needs, then `CUDAARCHS`, then the"
     " visible GPUs. With no GPU it is each generation from Turing on, with PTX for the newest: `75-real;80-real;90`"
     " for CUDA 12.4. For AMD it is those of gfx90a, gfx942, gfx1030, gfx1100 and gfx1201 that ROCm knows."},
    {"--std", "The project's own standard is used if it is higher. Presets set a standard only when you ask for one."},
    {"--with",
     "`?` makes one optional. The names are `cublas`, `cufft`, `curand`, `cusparse`, `cusolver`, `nvrtc`, `cupti`, "
     "`cudnn`, `nccl`, `tensorrt`, `onednn`, and the stubs `nvml` and `cuda_driver`. The toolkit's own libraries "
     "come only from the kit's toolkit. Others come from a variable such as `CUDNN_ROOT`, the toolkit, `--search`, "
     "the environment's search paths, the system, and then other prefixes and wheels."},
    {"--generator",
     "The default is Ninja, and without it Make or Visual Studio. A year works too, as in `'Visual Studio 17 2022'`."},
    {"--cmake",
     "The default is the first on PATH that is new enough, or else the newest installed. CMake 3.21 is the minimum. "
     "`90a` needs 3.25, C++20 in CUDA 3.25.2, `100f` 3.31.8 or 4.0.2, Visual Studio 2026 needs 4.2, and C++23 in "
     "CUDA 4.4."},
    {"--match-python",
     "kitprobe imports the framework, and follows its CUDA version, architectures, C++ standard and libstdc++ ABI, "
     "and the cuDNN, NCCL and TensorRT wheels beside it. Another minor CUDA version warns, and another major one is "
     "rejected. Presets set `Python_EXECUTABLE`, and `Torch_DIR` or `PADDLE_INCLUDE_DIRS` and `PADDLE_LIBRARIES`. "
     "`PADDLE_WITH_DNNL` is defined only if oneDNN's headers are found. The proof builds no extension."},
    {"--gpu",
     "`require` is the default of `validate` and `serve`, and `auto` of other commands. A GPU that is present but "
     "unreachable fails under `auto` too."},
    {"--kit", "With several, the first gets the alias `kitprobe`."},
    {"--backend",
     "The others are `nvcc`, `corex`, `maca` and `xpu`. The default follows the other requirements, then the last "
     "setup, then the GPUs present, and is otherwise `nvcc`."},
    {"--target",
     "It takes Linux triples that end in `-gnu` or `-musl`, for aarch64, x86_64, ppc64le and riscv64. This machine's"
     " own triple gives a native build. Only `--forget target` drops it."},
    {"--junit",
     "Each kit that was tried is a suite, and each check a case. Kits that `setup` passed over keep their failures. "
     "Neither this nor `--html` overwrites a file that kitprobe did not write."},
    {"--html",
     "The page has no scripts. Its banner is green only if everything was proven, amber if only built or partial, "
     "red after a failure, and grey if nothing ran."},
    {"--json", "A failure is reported as JSON too. `report.schema.json` describes it."},
    {"--timeout", "A configure or build step gets 20 times as long, and a silent installer 180 times."},
});

constexpr auto of_exit_statuses = std::to_array<Description>({
    {"0",
     "What you asked for holds. For `scan` and `kits` with no requirements, the report was made. For `setup --all`, "
     "at least one kit passed."},
    {"1",
     "Something is broken: a build, a check, an install or a GPU. Also a difference under `setup --check` or `diff`,"
     " or a log with no known cause."},
    {"2", "Bad usage, a file that cannot be read or safely written, or no daemon."},
    {"3",
     "The machine does not meet the requirements: a tool or the GPU is missing, or a GPU is busy. Also a daemon with"
     " no verdict yet."},
    {"125, 126, 127", "From `exec`: kitprobe failed, the command cannot be run, or it was not found."},
    {"",
     "If several apply, 2 wins over 1, and 1 over 3. After an interrupt, kitprobe stops its tools and dies of the "
     "same signal."},
});

constexpr auto of_variables = std::to_array<Description>({
    {"KITPROBE_SEARCH_PATH", "Directories as for `--search`, separated by `:`, or `;` on Windows."},
    {"KITPROBE_CACHE_DIR",
     "The cache. The default is `$XDG_CACHE_HOME/kitprobe`, `~/.cache/kitprobe` or `%LOCALAPPDATA%\\kitprobe`."},
    {"KITPROBE_CACHE_LIMIT_MB", "The cache's size limit (default: 1024). The least recently used entries go first."},
    {"KITPROBE_INSTALL_DIR",
     "Where `install` installs, and every command looks. The default is `$XDG_DATA_HOME/kitprobe/installs`, "
     "`~/.local/share/kitprobe/installs` or `%LOCALAPPDATA%\\kitprobe-installs`."},
    {"KITPROBE_SOCKET", "The Unix socket of `serve` and `status`."},
    {"KITPROBE_HOST_NAME", "The machine's name in reports, such as for a container."},
    {"CUDA_VISIBLE_DEVICES",
     "The GPUs that checks run on. For AMD, also `ROCR_VISIBLE_DEVICES` and `HIP_VISIBLE_DEVICES`."},
    {"CUDACXX, CUDAToolkit_ROOT, CUDA_HOME, CUDA_PATH, CUDA_ROOT", "A toolkit to prefer, in that order."},
    {"CXX, CUDAHOSTCXX, NVCC_CCBIN", "A compiler to prefer, in that order."},
    {"CUDAARCHS", "The default architectures."},
    {"CMAKE_TOOLCHAIN_FILE", "A toolchain file for the kit's own to include. `setup` remembers it until `--fresh`."},
    {"NVCC_APPEND_FLAGS, NVCC_PREPEND_FLAGS, CUDAFLAGS",
     "With `-allow-unsupported-compiler` in one of these, a compiler that is too new is only a warning."},
    {"GITHUB_ACTIONS, GITLAB_CI, TF_BUILD",
     "The default format of `env`. On GitHub and Azure, findings also become annotations."},
    {"TMPDIR", "Where `--project` and `--no-cache` build."},
    {"NO_COLOR", "Turns color off, as `TERM=dumb` does."},
    {"",
     "A leading `~` is your home directory in flags, `kitprobe.json` and the `KITPROBE_` variables, even where no "
     "shell expands it."},
});

}  // namespace

std::span<const Description> command_descriptions() {
  return of_commands;
}

std::span<const Description> exit_status_descriptions() {
  return of_exit_statuses;
}

std::span<const Description> variable_descriptions() {
  return of_variables;
}

}  // namespace kitprobe
