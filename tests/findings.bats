#!/usr/bin/env bats
load helpers

buggy_project() {
    write p/a.c '#include <string.h>' 'void copy(char *to, char *from)' '{' '    strcpy(to, from);' '}' \
        'int null(void)' '{' '    int *p = 0;' '    return *p;' '}'
}

# sarif TOOL FILE:LINE...
sarif() {
    jq -n --arg tool "$1" '{version: "2.1.0", runs: [{tool: {driver: {name: $tool}}, results: [$ARGS.positional[] | split(":") |
        {ruleId: "r", locations: [{physicalLocation: {artifactLocation: {uri: .[0]}, region: {startLine: (.[1] | tonumber)}}}]}]}]}' --args "${@:2}"
}

@test "every analyzer case gives its expected findings" {
    needs_shared
    local tried=0
    for report in "$DATA"/cases/*/report.*; do
        echo "$report"
        vpfeat findings "${report%/*}" --report "$report" --analyzers none --quiet
        diff <(tail -n +2 "${report%/*}/expected.tsv" | tr '\t' , | sort) <(columns findings.csv tool file line function | sort)
        tried=$((tried + 1))
    done
    ((tried >= 13))
}

@test "the three analyzers run, and Clang fills CodeChecker's column" {
    buggy_project
    vpfeat extract p --analyzers all
    same "$(columns features.csv function n_flf_lines n_cpc_lines n_cch_lines n_ifr_lines n_sca_tools n_sca_lines)" copy,1,0,0,,1,1 null,0,1,1,,2,1
    same "$(ls -A p)" a.c
}

@test "a report from another machine, by a tool outside the paper's five" {
    buggy_project
    mkdir reports
    sarif Semgrep /ci/src/a.c:4 /ci/src/a.c:4 /ci/src/a.c:1 /sdk/b.c:3 >reports/r.sarif
    run -0 vpfeat extract p --analyzers none --report reports --details
    said "Findings: 1 in a function, 1 outside one, 1 in no project file"
    [[ $output =~ semgrep\ +1\ +1\ +1 ]]
    same "$(columns features.csv n_semgrep_lines n_sca_lines)" 1, 0,
    vpfeat findings p --analyzers none --report reports
    same "$(cat findings.csv)" tool,file,line,function,rule semgrep,a.c,1,,r semgrep,a.c,4,copy,r
}

@test "a failed analyzer or a broken report is never zero findings" {
    buggy_project
    write bin/cppcheck '#!/bin/sh' 'echo out of order >&2; exit 3'
    chmod +x bin/cppcheck
    PATH=$PWD/bin:$PATH fails_with 1 "out of order" vpfeat extract p --analyzers cppcheck
    sarif CodeQL a.c:4 | head -c 200 >cut.sarif
    fails_with 1 cut.sarif vpfeat extract p --report cut.sarif
    [[ ! -e features.csv ]]
}

@test "XML loads no outside entity" {
    buggy_project
    write secret.txt hidden
    write r.xml '<?xml version="1.0"?>' "<!DOCTYPE results [<!ENTITY x SYSTEM \"file://$PWD/secret.txt\">]>" \
        '<results version="2"><errors><error id="&x;" severity="error"><location file="a.c" line="4"/></error></errors></results>'
    fails_with 1 r.xml vpfeat findings p --analyzers none --report r.xml
    [[ $output != *hidden* ]]
}
