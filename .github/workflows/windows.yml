name: Windows
on: [push, pull_request]
permissions:
  contents: read
defaults:
  run:
    shell: pwsh
jobs:
  build:
    runs-on: windows-2022
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: Add-Content $env:GITHUB_ENV "VCPKG_ROOT=$env:VCPKG_INSTALLATION_ROOT"
      - run: cmake --preset msvc
      - run: cmake --build --preset msvc --parallel
      - run: ctest --preset msvc
      - uses: actions/upload-artifact@v4
        with:
          name: kitprobe-msvc
          path: build/msvc/bin/Release/kitprobe.exe

  # The runners have real MSVC, clang-cl and MinGW-w64, and no GPU, so the best verdict is `built`.
  example:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        image: [windows-2022]
        compiler: [msvc]
        generator: [Ninja, Visual Studio]
        cuda: [none, "12.8"]
        include:
          - {image: windows-2025, compiler: msvc, generator: Ninja, cuda: none}
          - {image: windows-2025, compiler: msvc, generator: Visual Studio, cuda: none}
          - {image: windows-2022, compiler: clang-cl, generator: Ninja, cuda: none}
          - {image: windows-2022, compiler: gcc, generator: Ninja, cuda: none}
    runs-on: ${{ matrix.image }}
    timeout-minutes: 30
    defaults:
      run:
        shell: pwsh
        working-directory: docs/example
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: kitprobe-msvc
          path: ${{ runner.temp }}/kitprobe
      - run: Add-Content $env:GITHUB_PATH "$env:RUNNER_TEMP/kitprobe"
      - if: matrix.cuda != 'none'
        uses: Jimver/cuda-toolkit@v0.2.21
        with:
          cuda: ${{ matrix.cuda }}.0
          method: network
          sub-packages: '["nvcc", "cudart", "thrust", "visual_studio_integration"]'
      - run: kitprobe scan --verbose
      - uses: ./
        with:
          directory: docs/example
          compiler: ${{ matrix.compiler }}
          generator: ${{ matrix.generator }}
          cuda: ${{ matrix.cuda }}
          gpu: "off"
      - run: cmake --preset kitprobe
      - run: cmake --build --preset kitprobe
      - run: ctest --preset kitprobe --verbose
      - name: Validate, with the build that setup cached
        run: |
          $report = kitprobe validate --gpu off --json | ConvertFrom-Json
          $kit = $report.kits[0]
          if ($report.exit -ne 0 -or $kit.verdict -ne 'built') { throw ($report.findings | ConvertTo-Json) }
          if (-not ($kit.checks | Where-Object name -eq build).cached) { throw 'The suite was built again.' }
