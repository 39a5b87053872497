# Copy to .github/workflows/anchors.yml, and fill in ANCHORS_PACKAGE.
# docs/verify.md explains the variable and the secret.
name: Anchors

on: pull_request

env:
  # Where pip finds your copy of the small client: its wheel's URL, or
  # git+https://…@TAG#subdirectory=deploy/client
  # It is written here because a fork's pull request gets no repository variable.
  ANCHORS_PACKAGE: ""

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      # These two are for the last step, and go with it.
      actions: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
        with:
          # The point where the branch left its base must be in the clone.
          fetch-depth: 0
          persist-credentials: false
      - name: Install
        # Outside the checkout, so that nothing in the pull request configures the installer.
        working-directory: ${{ runner.temp }}
        run: pipx install "${ANCHORS_PACKAGE:?fill it in at the top of this workflow}"
      - name: Verify
        env:
          ANCHORS_STORE: ${{ vars.ANCHORS_STORE }}
          ANCHORS_STORE_TOKEN: ${{ secrets.ANCHORS_STORE_TOKEN }}
          # Through variables, since a branch's name can hold shell syntax.
          BASE: ${{ github.base_ref }}
          BRANCH: ${{ github.head_ref }}
        run: |
          status=0
          anchors verify --base "origin/$BASE" --branch "$BRANCH" --require-intents \
            --sarif "$RUNNER_TEMP/anchors.sarif" || status=$?
          [ "$status" = 3 ] || exit "$status"
          why="The code passed, but the team's decisions could not be read. A pull request from a fork or"
          why="$why from Dependabot gets no secret. For any other, check ANCHORS_STORE and ANCHORS_STORE_TOKEN."
          echo "::warning title=Decisions were not checked::$why"
          printf '### Decisions were not checked\n\n%s\n' "$why" >>"$GITHUB_STEP_SUMMARY"
      - name: Annotate the pull request
        # It needs code scanning, which a private repository may lack.
        if: ${{ !cancelled() }}
        continue-on-error: true
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/anchors.sarif
          category: anchors
