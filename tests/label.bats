#!/usr/bin/env bats
load helpers

project() {
    write p/a.c 'int one(int x)' '{' '    return x;' '}' 'int two(int x)' '{' '    return x;' '}'
    write p/b.c 'static int two(void) { return 0; }'
    vpfeat extract p --analyzers none --quiet
}

marked() {
    columns features.csv file function is_vuln | sed -n 's/,1$//p'
}

@test "a list marks functions, and labels that match nothing are reported" {
    project
    write list.txt '# known bugs' one b.c:two two gone
    run -0 vpfeat label --functions list.txt --matches matches.csv
    said "list.txt:4: two: fits several functions"
    said "list.txt:5: gone: matches no function"
    same "$(marked)" a.c,one b.c,two
    same "$(columns matches.csv file function)" a.c,one b.c,two , ,
}

@test "no match at all is an error" {
    project
    write list.txt gone
    fails_with 1 "no label matched" vpfeat label --functions list.txt
}

@test "a crash marks its first frame in the project" {
    project
    write logs/1.txt '==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0' '    #0 0x1 in inflate /z/inflate.c:3:1' \
        '    #1 0x2 in two /src/p/a.c:7:5' '    #2 0x3 in one /src/p/a.c:3:5'
    vpfeat label --crashes logs
    same "$(marked)" a.c,two
}

@test "a fix marks the functions it changed" {
    project
    local git=(git -C p -c user.name=test -c user.email=test@example.invalid)
    "${git[@]}" init -q
    "${git[@]}" add .
    "${git[@]}" commit -qm first
    sed -i '7s/x/x > 0/' p/a.c
    "${git[@]}" commit -qam fix
    write fixes.txt "$("${git[@]}" rev-parse HEAD)" 0123456789abcdef
    run -0 vpfeat label --fixes fixes.txt --repo p
    said "fixes.txt:2"
    same "$(marked)" a.c,two
}
