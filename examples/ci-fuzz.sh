#!/usr/bin/env bash
# Usage: ci-fuzz.sh night | ci-fuzz.sh change BASE_COMMIT, at the top of a checkout.
# Builds and fuzzes a project in a CI job whose log, cache and artifacts anyone may read.
# docs/ci.md explains the variables FUZZ_*.
set -euo pipefail
shopt -s nullglob

cache=$PWD/fuzz-cache
reports=$PWD/fuzz-reports
sarif=$PWD/fuzz-bugs.sarif

# Neither the build nor the targets inherit the key.
key=${FUZZ_KEY-}
unset FUZZ_KEY
export -n key

# Outside the checkout, so that the base's source is not ranked and no cache takes the fleet along.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fleet=$work/fleet
has_store=false
status=0

say() {
    printf '%s\n\n' "$*" >>"$reports/summary.md"
    echo "$*"
}

refuse() {
    say "$@" >&2
    exit 1
}

crypt() {
    gpg --homedir "$work" --batch --quiet --no-autostart --no-symkey-cache --s2k-count 65011712 \
        --pinentry-mode loopback --passphrase-fd 3 "$@" 3<<<"$key"
}

# gpg also succeeds on a file that was never encrypted, which anyone could have made.
unpack_store() {
    if ! crypt --status-file "$work/gpg.status" --output "$work/fleet.tar" --decrypt "$cache/fleet.gpg" ||
        ! grep -q DECRYPTION_OKAY "$work/gpg.status"; then
        refuse "FUZZ_KEY does not open the stored fleet. Put the right key back, or start afresh."
    fi
    tar -xf "$work/fleet.tar" -C "$work" fleet
    rm "$work/fleet.tar"
    has_store=true
}

unpack_corpora() {
    for corpus in "$cache"/corpora/*; do
        mkdir -p "$fleet/targets/${corpus##*/}"
        cp -r "$corpus" "$fleet/targets/${corpus##*/}/corpus"
    done
}

# pack_store TAR_OPTION...
pack_store() {
    tar -c -C "$work" "$@" fleet | crypt --symmetric --cipher-algo AES256 --output "$work/fleet.gpg"
    mv "$work/fleet.gpg" "$reports/"
}

# A corpus that this build has not run may hold crashes, so it is passed over. Inputs that ever
# crashed are left out, since a corpus keeps those that did not repeat their crash.
pack_corpora() {
    [[ -f $fleet/result.json ]] || return 0
    find "$fleet" -type f \( -path "$fleet/bugs/*" -o -path "$fleet/targets/*/inputs/*" \) \
        -exec sha1sum {} + | cut -c1-40 >"$work/crashed"

    jq -r '.targets[] | select(.state != "unchecked" and .state != "failed").target' "$fleet/result.json" |
        while read -r name; do
            [[ -d $fleet/targets/$name/corpus ]] || continue
            cp -r "$fleet/targets/$name/corpus" "$work/open"
            (cd "$work/open" && xargs rm -f <"$work/crashed")
            rm -rf "$cache/corpora/$name"
            mv "$work/open" "$cache/corpora/$name"
        done
}

# In a copy of the checkout, which has the submodules already and no object of the change yet.
build_base() {
    mkdir "$work/source" "$work/base" &&
        tar -c --exclude=./fuzz-cache . | tar -x -C "$work/source" &&
        (cd "$work/source" && git checkout -qf --detach "$1" && git submodule -q update --init --recursive &&
            fuzz/build.sh "$work/base") &&
        [[ $(find -L "$work/base" -maxdepth 1 -type f -executable) ]]
}

# fuzz OPTION...: ends before the job's own limit, which would leave no time to save anything.
fuzz() {
    mkdir -p "$work/fuzzers" "$fleet"
    fuzz/build.sh "$work/fuzzers"

    rm -f "$fleet"/{result.json,bugs.sarif}
    timeout --foreground --kill-after 5m "$FUZZ_LIMIT" \
        vpfuzz fleet "$work/fuzzers" -o "$fleet" --budget "$FUZZ_BUDGET" --project . --fail-on new "$@" \
        >"$work/output.txt" 2>"$work/errors.txt" || status=$?
    mv "$work"/{output,errors}.txt "$fleet/"
}

report_everything() {
    cat "$fleet"/{output,errors}.txt
    [[ ! -f $fleet/summary.md ]] || cat "$fleet/summary.md" >>"$reports/summary.md"
    for name in report.html junit.xml bugs; do
        [[ ! -e $fleet/$name ]] || cp -r "$fleet/$name" "$reports/"
    done
}

# Names only the bugs that the base does not have. With the store open even their inputs stay secret,
# because a change can make an older bug's input crash in a new way.
report_in_public() {
    $has_store || [[ $mode == night ]] || cat "$fleet/errors.txt" >&2
    [[ -f $fleet/result.json ]] || return 0

    say "$(jq -r '"New bugs: \(.new_bugs).",
        (.targets[] | select(.state == "failed" or .state == "unchecked") | "Target \(.target): \(.state).")' \
        "$fleet/result.json")"
    jq -r '.bug_list[] | select(.new and .on_base == false) | "\(.id) \(.kind) in \(.function)"' "$fleet/result.json" |
        while read -r id title; do
            say "This change brings in bug $id: $title."
            $has_store || cp -r "$fleet/bugs/$id" "$reports/"
        done

    if [[ $mode == change ]] && jq -e 'any(.bug_list[]; .new and .on_base == null)' "$fleet/result.json" >/dev/null; then
        say "A new bug could not be tried on the base, so it is not named here. Run vpfuzz fleet yourself to see it."
    fi
}

report() {
    if [[ ${FUZZ_SHOW_BUGS-} == true ]]; then report_everything; else report_in_public; fi

    case $status in
    0 | 3) ;;
    124 | 137) say "Fuzzing was stopped after $FUZZ_LIMIT, or killed. Lower FUZZ_BUDGET." ;;
    *) say "Fuzzing failed, with status $status." ;;
    esac
    [[ ! -f $reports/fleet.gpg ]] || say "The artifact's fleet.gpg has the full report and the log."
}

night() {
    ((${#key} >= 32)) || refuse "FUZZ_KEY must be a random secret of at least 32 characters."
    if [[ ${FUZZ_AFRESH-} == true ]]; then
        say "This night starts afresh, with no corpora and no bugs."
    else
        # A cache that failed to download looks like a first night, and would be replaced by an empty fleet.
        [[ -f $cache/fleet.gpg ]] || refuse "No stored fleet was restored. Run the job again, or start afresh."
        unpack_store
    fi

    fuzz
    pack_store
    mkdir -p "$cache/corpora"
    cp "$reports/fleet.gpg" "$cache/"
    pack_corpora
    [[ ! -f $fleet/bugs.sarif ]] || cp "$fleet/bugs.sarif" "$sarif"
}

# change BASE_COMMIT
change() {
    local base options
    base=$(git rev-parse --verify "$1^{commit}")
    options=(--diff "$1..HEAD")

    if [[ $key && -f $cache/fleet.gpg ]]; then
        unpack_store
    else
        say "This job lacks the key or the stored fleet, so the inputs of known bugs do not run."
        unpack_corpora
    fi

    if build_base "$base"; then
        options+=(--base "$work/base")
    else
        say "The base gives no fuzz targets, so bugs that it has too can fail this job."
    fi

    fuzz "${options[@]}"
    [[ -z $key ]] || pack_store --exclude=fleet/targets
}

mode=${1-}
: "${FUZZ_BUDGET:?}" "${FUZZ_LIMIT:?}"
rm -rf "$reports" "$sarif"
mkdir "$reports"

case $mode/$# in
night/1) night ;;
change/2) change "$2" ;;
*) refuse "Usage: ci-fuzz.sh night | ci-fuzz.sh change BASE_COMMIT" ;;
esac
report
exit "$status"
