name: kitprobe
description: Find a CUDA C++ toolchain that meets the requirements, prove it, and hand it to the job's later steps

inputs:
  backend:
    description: nvcc, clang-cuda or hip; by default that of the runner's GPUs
  target:
    description: A triple to cross-compile for, such as aarch64-linux-gnu
  cuda:
    description: 12.4, '>=12.4,<13', a toolkit's path, or none
  compiler:
    description: gcc, gcc@8, 'clang@>=14', msvc@14.44, clang-cl, or a compiler's path
  kit:
    description: A kit's name, such as cuda12.4-gcc12
  arch:
    description: Architectures, such as 80,90a; by default, those of the GPUs
  std:
    description: 17, 20 or 23
  with:
    description: Libraries, such as cublas,cudnn>=9,tensorrt?
  generator:
    description: Ninja, Ninja Multi-Config, Unix Makefiles or Visual Studio
  cmake:
    description: A CMake's path, or its version
  match-python:
    description: A Python whose PyTorch or PaddlePaddle the kit must fit
  visual-studio:
    description: Visual Studio's version, such as 17.14
  windows-sdk:
    description: The Windows SDK's version, such as 10.0.26100
  gpu:
    description: require a proof on the GPU, auto where there is one (the default), or off
  config:
    description: A file to read in place of the project's kitprobe.json
  install:
    description: true to install what is missing, without root, and to keep it in the Actions cache
    default: "false"
  search:
    description: More install prefixes, or directories of them, one to a line
  directory:
    description: The CMake project's directory
    default: .
  junit:
    description: A file to write the proof to, as JUnit XML
  free-gpus:
    description: Leave busy GPUs alone, and need this many or more that are free
  wait:
    description: How many seconds to wait for them
  kitprobe:
    description: The program to run; by default the one on PATH, or else one built from this action's files

outputs:
  preset:
    description: The name of the configure, build and test presets
    value: ${{ steps.linux.outputs.preset || steps.windows.outputs.preset }}
  build-dir:
    description: The preset's build directory
    value: ${{ steps.linux.outputs.build-dir || steps.windows.outputs.build-dir }}
  kit:
    description: The kit's name, such as cuda12.4-gcc8
    value: ${{ steps.linux.outputs.kit || steps.windows.outputs.kit }}
  verdict:
    description: proven or built; after a failure, rejected or failed
    value: ${{ steps.linux.outputs.verdict || steps.windows.outputs.verdict }}
  partial:
    description: true if the proof left checks or GPUs out, and else false
    value: ${{ steps.linux.outputs.partial || steps.windows.outputs.partial }}
  versions:
    description: The toolkit, compiler, libraries, architectures, standard and generator, in one line
    value: ${{ steps.linux.outputs.versions || steps.windows.outputs.versions }}
  cuda-version:
    description: The toolkit's version; empty for a CPU kit
    value: ${{ steps.linux.outputs.cuda-version || steps.windows.outputs.cuda-version }}
  compiler-version:
    description: The compiler's version
    value: ${{ steps.linux.outputs.compiler-version || steps.windows.outputs.compiler-version }}
  cmake-version:
    description: CMake's version
    value: ${{ steps.linux.outputs.cmake-version || steps.windows.outputs.cmake-version }}
  architectures:
    description: The kit's architectures, separated by commas
    value: ${{ steps.linux.outputs.architectures || steps.windows.outputs.architectures }}
  libraries:
    description: The libraries that were asked for and found, separated by commas
    value: ${{ steps.linux.outputs.libraries || steps.windows.outputs.libraries }}
  gpus:
    description: The GPUs that were proven, as a value for CUDA_VISIBLE_DEVICES
    value: ${{ steps.linux.outputs.gpus || steps.windows.outputs.gpus }}
  installed:
    description: The names of what this step installed, separated by +
    value: ${{ steps.linux.outputs.installed || steps.windows.outputs.installed }}

# An input reaches a script only as a variable. kitprobe itself writes the outputs, the summary and the environment.
runs:
  using: composite
  steps:
    # Each job has its own directory of installs, since restoring a cache would overwrite files that another job runs.
    # Jobs that ask for the same share a cache.
    - id: linux-installs
      if: inputs.install == 'true' && runner.os != 'Windows'
      shell: bash
      env:
        ASKED_FOR: ${{ toJSON(inputs) }} ${{ hashFiles('**/kitprobe.json', '**/kitprobe-packages.json') }}
      run: |
        digest=$(sha256sum <<<"$ASKED_FOR")
        echo "key=kitprobe-$RUNNER_OS-$RUNNER_ARCH-${digest:0:16}-" >>"$GITHUB_OUTPUT"
        echo "KITPROBE_INSTALL_DIR=$RUNNER_TEMP/kitprobe-installs" >>"$GITHUB_ENV"

    - id: windows-installs
      if: inputs.install == 'true' && runner.os == 'Windows'
      shell: powershell -NoProfile -ExecutionPolicy Bypass -Command ". '{0}'"
      env:
        ASKED_FOR: ${{ toJSON(inputs) }} ${{ hashFiles('**/kitprobe.json', '**/kitprobe-packages.json') }}
      run: |
        $bytes = [IO.MemoryStream]::new([Text.Encoding]::UTF8.GetBytes($env:ASKED_FOR))
        $digest = (Get-FileHash -InputStream $bytes).Hash.Substring(0, 16)
        [IO.File]::AppendAllText($env:GITHUB_OUTPUT, "key=kitprobe-$env:RUNNER_OS-$env:RUNNER_ARCH-$digest-`n")
        [IO.File]::AppendAllText($env:GITHUB_ENV, "KITPROBE_INSTALL_DIR=$env:RUNNER_TEMP/kitprobe-installs`n")

    - id: restore
      if: inputs.install == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/kitprobe-installs
        key: ${{ steps.linux-installs.outputs.key || steps.windows-installs.outputs.key }}
        restore-keys: ${{ steps.linux-installs.outputs.key || steps.windows-installs.outputs.key }}

    - id: linux
      if: runner.os != 'Windows'
      shell: bash
      env:
        INPUT_BACKEND: ${{ inputs.backend }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_CUDA: ${{ inputs.cuda }}
        INPUT_COMPILER: ${{ inputs.compiler }}
        INPUT_KIT: ${{ inputs.kit }}
        INPUT_ARCH: ${{ inputs.arch }}
        INPUT_STD: ${{ inputs.std }}
        INPUT_WITH: ${{ inputs.with }}
        INPUT_GENERATOR: ${{ inputs.generator }}
        INPUT_CMAKE: ${{ inputs.cmake }}
        INPUT_MATCH_PYTHON: ${{ inputs.match-python }}
        INPUT_VISUAL_STUDIO: ${{ inputs.visual-studio }}
        INPUT_WINDOWS_SDK: ${{ inputs.windows-sdk }}
        INPUT_GPU: ${{ inputs.gpu }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_INSTALL: ${{ inputs.install }}
        INPUT_SEARCH: ${{ inputs.search }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_FREE_GPUS: ${{ inputs.free-gpus }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_KITPROBE: ${{ inputs.kitprobe }}
      run: |
        lowercase() { tr '[:upper:]' '[:lower:]' <<<"$1"; } # the bash of macOS has no syntax for it
        case $(lowercase "$INPUT_INSTALL") in
          true) install=--install ;;
          false | '') install= ;;
          *) echo '::error::The input install must be true or false.' && exit 2 ;;
        esac

        kitprobe=${INPUT_KITPROBE:-$(command -v kitprobe || true)}
        if [[ -z $kitprobe ]]; then
          key=$(cd "$GITHUB_ACTION_PATH" && find CMakeLists.txt cmake kernels presets probe toolchains -type f -print0 |
            LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
          directory=$RUNNER_TOOL_CACHE/kitprobe/${key:0:16}
          kitprobe=$directory/kitprobe
          if ! "$kitprobe" --version &>/dev/null; then
            echo '::group::Building kitprobe'
            build=$RUNNER_TEMP/kitprobe-build
            KITPROBE_BUILD_DIR=$build "$GITHUB_ACTION_PATH/dev" build
            mkdir -p "$directory"
            draft=$(mktemp "$kitprobe.XXXXXX") # another job may be running the program
            install "$build/bin/kitprobe" "$draft"
            mv "$draft" "$kitprobe"
            echo '::endgroup::'
          fi
          echo "$directory" >>"$GITHUB_PATH"
        fi

        flags=()
        for name in BACKEND TARGET CUDA COMPILER KIT ARCH STD WITH GENERATOR CMAKE \
          MATCH_PYTHON VISUAL_STUDIO WINDOWS_SDK GPU CONFIG; do
          input=INPUT_$name
          if [[ -n ${!input} ]]; then flags+=("--$(lowercase "${name//_/-}")=${!input}"); fi
        done
        while IFS= read -r line; do
          if [[ -n $line ]]; then flags+=("--search=$line"); fi
        done <<<"$INPUT_SEARCH"

        "$kitprobe" setup --fresh $install "${flags[@]}" ${INPUT_JUNIT:+"--junit=$INPUT_JUNIT"} \
          ${INPUT_FREE_GPUS:+"--free-gpus=$INPUT_FREE_GPUS"} ${INPUT_WAIT:+"--wait=$INPUT_WAIT"} -- "${INPUT_DIRECTORY:-.}"
        "$kitprobe" env --format=github "${flags[@]}" -- "${INPUT_DIRECTORY:-.}"

    # Windows PowerShell, since a self-hosted runner may have neither bash nor pwsh. Client editions of Windows run
    # no script by default. The runner wraps the script as usual only if the first word is exactly `powershell`.
    - id: windows
      if: runner.os == 'Windows'
      shell: powershell -NoProfile -ExecutionPolicy Bypass -Command ". '{0}'"
      env:
        INPUT_BACKEND: ${{ inputs.backend }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_CUDA: ${{ inputs.cuda }}
        INPUT_COMPILER: ${{ inputs.compiler }}
        INPUT_KIT: ${{ inputs.kit }}
        INPUT_ARCH: ${{ inputs.arch }}
        INPUT_STD: ${{ inputs.std }}
        INPUT_WITH: ${{ inputs.with }}
        INPUT_GENERATOR: ${{ inputs.generator }}
        INPUT_CMAKE: ${{ inputs.cmake }}
        INPUT_MATCH_PYTHON: ${{ inputs.match-python }}
        INPUT_VISUAL_STUDIO: ${{ inputs.visual-studio }}
        INPUT_WINDOWS_SDK: ${{ inputs.windows-sdk }}
        INPUT_GPU: ${{ inputs.gpu }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_INSTALL: ${{ inputs.install }}
        INPUT_SEARCH: ${{ inputs.search }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_FREE_GPUS: ${{ inputs.free-gpus }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_KITPROBE: ${{ inputs.kitprobe }}
      run: |
        function Invoke-Program($program, $words) {
          # This PowerShell puts quotes around a word with a space, and a last backslash would escape one.
          & $program @($words -replace '\\$', '/')
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
        }

        if ("$env:INPUT_INSTALL" -notin 'true', 'false', '') { throw 'The input install must be true or false.' }
        $install = @(if ($env:INPUT_INSTALL -eq 'true') { '--install' })

        $kitprobe = $env:INPUT_KITPROBE
        if (-not $kitprobe -and (Get-Command kitprobe -ErrorAction Ignore)) { $kitprobe = 'kitprobe' }
        if (-not $kitprobe) {
          $parts = 'CMakeLists.txt', 'vcpkg.json', 'cmake', 'kernels', 'presets', 'probe', 'toolchains'
          $hashes = $parts | ForEach-Object { Get-Item -LiteralPath "$env:GITHUB_ACTION_PATH/$_" } |
            ForEach-Object { if ($_.PSIsContainer) { $_.GetFiles('*', 'AllDirectories') } else { $_ } } |
            Sort-Object FullName | ForEach-Object { (Get-FileHash -LiteralPath $_.FullName).Hash }
          $key = (Get-FileHash -InputStream ([IO.MemoryStream]::new([Text.Encoding]::ASCII.GetBytes("$hashes")))).Hash
          $directory = Join-Path $env:RUNNER_TOOL_CACHE "kitprobe/$($key.Substring(0, 16))"
          $kitprobe = Join-Path $directory kitprobe.exe
          if (-not (Test-Path -LiteralPath $kitprobe)) {
            if (-not $env:VCPKG_ROOT) { $env:VCPKG_ROOT = $env:VCPKG_INSTALLATION_ROOT }
            if (-not $env:VCPKG_ROOT) { throw 'Put kitprobe on PATH, or set VCPKG_ROOT so that it can be built.' }
            '::group::Building kitprobe'
            $build = Join-Path $env:RUNNER_TEMP kitprobe-build
            # The job's generator and compilers are for its own project. This build takes Visual Studio's.
            $hidden = Get-ChildItem env: | Where-Object Name -Match '^(CMAKE_(GENERATOR.*|TOOLCHAIN_FILE)|CC|CXX)$'
            $hidden | ForEach-Object { Remove-Item -LiteralPath "env:$($_.Name)" }
            Invoke-Program cmake @('-S', $env:GITHUB_ACTION_PATH, '-B', $build, '--preset=msvc',
              '-DKITPROBE_TESTS=OFF', '-DVCPKG_MANIFEST_FEATURES=')
            Invoke-Program cmake @('--build', $build, '--config', 'Release', '--parallel')
            $hidden | ForEach-Object { Set-Item -LiteralPath "env:$($_.Name)" $_.Value }
            $null = [IO.Directory]::CreateDirectory($directory)
            [IO.File]::Copy("$build/bin/Release/kitprobe.exe", "$kitprobe.$PID", $true)
            # Another job may have been faster.
            try { [IO.File]::Move("$kitprobe.$PID", $kitprobe) } catch { [IO.File]::Delete("$kitprobe.$PID") }
            '::endgroup::'
          }
          [IO.File]::AppendAllText($env:GITHUB_PATH, "$directory`n")
        }

        $flags = @()
        foreach ($name in 'backend', 'target', 'cuda', 'compiler', 'kit', 'arch', 'std', 'with', 'generator', 'cmake',
          'match-python', 'visual-studio', 'windows-sdk', 'gpu', 'config') {
          $value = [Environment]::GetEnvironmentVariable("INPUT_$($name.ToUpperInvariant().Replace('-', '_'))")
          if ($value) { $flags += "--$name=$value" }
        }
        foreach ($line in "$env:INPUT_SEARCH" -split '\r?\n') {
          if ($line) { $flags += "--search=$line" }
        }
        $ofProof = @(
          if ($env:INPUT_JUNIT) { "--junit=$env:INPUT_JUNIT" }
          if ($env:INPUT_FREE_GPUS) { "--free-gpus=$env:INPUT_FREE_GPUS" }
          if ($env:INPUT_WAIT) { "--wait=$env:INPUT_WAIT" }
        )
        $directory = @(if ($env:INPUT_DIRECTORY) { '--', $env:INPUT_DIRECTORY })

        Invoke-Program $kitprobe (@('setup', '--fresh') + $install + $flags + $ofProof + $directory)
        Invoke-Program $kitprobe (@('env', '--format=github') + $flags + $directory)

    # Now, and not when the job ends, so that a job whose build fails keeps its installs too.
    - id: save
      if: steps.linux.outputs.installed || steps.windows.outputs.installed
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/kitprobe-installs
        key: ${{ steps.restore.outputs.cache-primary-key }}${{ steps.linux.outputs.installed || steps.windows.outputs.installed }}
