name: Windows
on: [push, pull_request]
permissions:
  contents: read
jobs:
  msvc:
    strategy:
      fail-fast: false
      matrix:
        image: [windows-2022, windows-2025]
    runs-on: ${{ matrix.image }}
    timeout-minutes: 60
    defaults:
      run:
        shell: pwsh
    steps:
      - uses: actions/checkout@v4
      - run: Add-Content $env:GITHUB_ENV "VCPKG_ROOT=$env:VCPKG_INSTALLATION_ROOT"
      - run: cmake --preset msvc
      - run: cmake --build --preset msvc --parallel
      - run: ctest --preset msvc
      # The runner has no CUDA, but its MSVC is real.
      - run: build/msvc/bin/Release/kitprobe.exe scan --verbose
      - run: ../../build/msvc/bin/Release/kitprobe.exe setup --cuda none --verbose
        working-directory: docs/example
      - run: cmake --preset kitprobe && cmake --build --preset kitprobe
        working-directory: docs/example
