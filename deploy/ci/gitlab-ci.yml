# Add to .gitlab-ci.yml, and fill in ANCHORS_PACKAGE. Add the CI/CD variables ANCHORS_STORE and
# ANCHORS_STORE_TOKEN with "Protect variable" cleared: it is set by default, and a protected
# variable does not reach the pipeline of a merge request from an unprotected branch.
anchors-verify:
  stage: test
  image: python:3.13
  timeout: 10m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # The point where the branch left its base must be in the clone.
    GIT_DEPTH: "0"
    # Where pip finds your copy of the small client: its wheel's URL, or
    # git+https://…@TAG#subdirectory=deploy/client
    # It is written here because a fork's pipeline gets none of this project's variables.
    ANCHORS_PACKAGE: ""
  allow_failure:
    # The code passed, but the team's decisions could not be read. GitLab shows a warning.
    exit_codes: 3
  script:
    # Outside the checkout, so that nothing in the merge request shadows a module.
    - (cd /tmp && python -m venv anchors)
    - /tmp/anchors/bin/pip install --quiet "${ANCHORS_PACKAGE:?fill it in under variables in this job}"
    - >-
      /tmp/anchors/bin/anchors verify
      --base "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      --branch "$CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"
      --require-intents
      --sarif anchors.sarif
  artifacts:
    when: always
    expire_in: 1 day
    paths:
      - anchors.sarif
