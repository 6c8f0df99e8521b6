name: Linux
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    # The system that the tests are written on.
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  cross:
    strategy:
      fail-fast: false
      matrix:
        command: [test arm, build macos]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container: debian:12
    env:
      KITPROBE_WARNINGS_AS_ERRORS: "1"
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: ./dev ${{ matrix.command }}
