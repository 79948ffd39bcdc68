name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: ['20', '24']
        kubernetes: ['1.33', '1.34']
    env:
      TENON_KUBERNETES_VERSION: ${{ matrix.kubernetes }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/tenon
          key: programs-${{ runner.arch }}-${{ matrix.kubernetes }}-${{ hashFiles('src/sandbox/programs.ts') }}
      - run: .ci/run
      - run: npm run test:package

  image:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: docker build --tag tenon .
      - run: docker run --rm --read-only tenon run --help
