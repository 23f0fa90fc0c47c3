# Include this in .gitlab-ci.yml, and follow docs/ci.md. It expects greenfuzz as a submodule in
# third_party/greenfuzz, a script fuzz/build.sh, a schedule, and the protected variable FUZZ_KEY.
.fuzz:
  image: debian:12
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
    # Make this true only if all who can read the pipelines may see the open bugs.
    FUZZ_SHOW_BUGS: "false"
  before_script:
    - apt-get update
    - apt-get install -y ca-certificates git gpg jq make
    - git config --global --add safe.directory '*'
    - third_party/greenfuzz/scripts/packages install build fuzzers
    - make -C third_party/greenfuzz -j"$(nproc)" install
  artifacts:
    when: always
    expire_in: 14 days
    paths: [fuzz-reports/]
    reports:
      # Written only under FUZZ_SHOW_BUGS.
      junit: fuzz-reports/junit.xml

fuzz-night:
  extends: .fuzz
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "web" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $FUZZ_AFRESH == "true"
  # Two nights at once would each save a fleet without the other's bugs.
  resource_group: fuzz-night
  timeout: 3h
  variables:
    # The budget is CPU time, so two cores spend it in an hour and a half.
    FUZZ_BUDGET: 3h
    FUZZ_LIMIT: 2h
  cache:
    - key: fuzz-fleet
      paths: [fuzz-cache/fleet.gpg]
      when: always
    # Any branch can write to this one, and a cache can overwrite scripts, so the night never pulls it.
    - key: fuzz-corpora
      paths: [fuzz-cache/corpora/]
      unprotect: true
      policy: push
      when: always
  script:
    - third_party/greenfuzz/examples/ci-fuzz.sh night

fuzz-change:
  extends: .fuzz
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  timeout: 90m
  variables:
    FUZZ_BUDGET: 10m
    FUZZ_LIMIT: 45m
  cache:
    key: fuzz-corpora
    paths: [fuzz-cache/corpora/]
    unprotect: true
    policy: pull
  script:
    # The first is set only when the pipeline runs on the result of the merge.
    - third_party/greenfuzz/examples/ci-fuzz.sh change "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
