name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Check the tag against the manifest
        id: tag
        run: python3 tools/release.py "$GITHUB_REF_NAME" >> "$GITHUB_OUTPUT"
      - name: Build and validate the zips, and write the repository index
        run: |
          python3 tools/dev.py build
          python3 tools/dev.py validate
          python3 tools/dev.py release "$GITHUB_REF_NAME" --index dist \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      # Blender follows releases/latest/download/index.json, which passes over pre-releases.
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ steps.tag.outputs.prerelease }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease="$PRERELEASE"
