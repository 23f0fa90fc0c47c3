#!/usr/bin/env bats
load helpers
load fuzzing

# Runs a program once under vpfuzz.
record() {
    vpfuzz run -o c --quiet -- "$@"
}

@test "make builds a static library and a main() program, with true dependency lists" {
    write lib.h 'int twice(int);' 'int unused(void);'
    write lib.c '#include "lib.h"' 'int twice(int x) { return 2 * x; }' 'int unused(void) { return 0; }'
    write main.c '#include "lib.h"' '#include <unistd.h>' 'int main(void) { _exit(twice(2) - 4); }'
    # shellcheck disable=SC2016
    write Makefile 'CFLAGS = -O2 -Wall -Werror -MMD' 'toy: main.o libl.a; $(CC) $^ -o $@' 'libl.a: lib.o; ar rcs $@ $^'
    make CC="vpfuzz cc clang"
    same "$(cat lib.d)" "lib.o: lib.c lib.h"
    ./toy
    record sh -c './toy; ./toy; ./toy'
    same "$(count_of c twice) $(count_of c unused)" "3 0"
    [[ $(readelf -d toy | grep -c NEEDED) == 1 ]]
}

@test "CMake builds C++ with a shared library, whose functions join the predictions" {
    write p/CMakeLists.txt 'cmake_minimum_required(VERSION 3.13)' 'project(p C CXX)' 'add_library(l SHARED l.cpp)' \
        'target_link_options(l PRIVATE -Wl,--no-undefined)' 'add_executable(toy m.cpp)' 'target_link_libraries(toy l)'
    write p/l.cpp '#include <string>' 'namespace n {' 'std::string global = "x";' 'int f(int x) { throw x; }' 'int f(char) { return 0; }' '}'
    write p/m.cpp 'namespace n { int f(int); }' 'int main() { try { n::f(1); } catch (int) { return 0; } return 1; }'
    CC="vpfuzz cc afl-clang-fast" CXX="vpfuzz cc afl-clang-fast++" cmake -S p -B b
    make -C b
    vpfeat extract p --analyzers none
    vppredict --top 100%
    record b/toy
    same "$(count_of c 'n::f(int)') $(count_of c 'n::f(char)')" "1 0"
    same "$(jq -r '.unreached[].function' c/result.json)" "n::f(char)"
}

@test "what configure scripts ask of a compiler" {
    write a.c '#define N 7' 'int n = N;'
    vpfuzz cc clang -E a.c | grep -q 'n = 7'
    vpfuzz cc clang --version | grep -q 'clang version'
    vpfuzz cc clang -c a.c
    vpfuzz cc clang -S a.c
    [[ -s a.o && -s a.s ]]
    echo 'int main(void) { return 3; }' | vpfuzz cc clang -x c - -o toy
    run -3 ./toy
    write bad.c 'int f( {'
    run -1 vpfuzz cc clang -c bad.c
    said "bad.c:1"
}

# as_bare COMPILER ARGS...: status, messages and files are those of the bare compiler.
as_bare() {
    for side in bare wrapped; do
        rm -rf work && cp -r sources work
        local wrapper=()
        [[ $side == bare ]] || wrapper=(vpfuzz cc)
        (
            cd work && { "${wrapper[@]}" "$@" 2>&1 && echo fine || echo "status $?"; }
            [[ ! -x toy ]] || ./toy || true
            find . -type f | sort
            find . \( -name '*.d' -o -name '*.su' -o -name fragment \) -exec cat {} +
        ) </dev/null >$side.txt
    done
    diff bare.txt wrapped.txt
}

sources() {
    write sources/m.c '#include "m.h"' 'static int twice(int x) { return 2 * x; }' 'int main(int c, char **v) { return twice(c) - 2; }'
    write sources/m.h ''
    write sources/warns.c 'int f(void) { int unused; }'
    write sources/data.c 'int variable;'
    write sources/late.c '__attribute__((warning("late"))) void g(void);' 'void f(void) { g(); }'
    write sources/tail.c 'int g(const char *, long);' 'int LLVMFuzzerTestOneInput(const char *d, long n) { __attribute__((musttail)) return g(d, n); }'
    mkdir sources/obj
}

@test "the wrapper is invisible: status, messages and side files are the bare compiler's" {
    sources
    while read -ra flags; do
        echo "${flags[*]}"
        as_bare clang "${flags[@]}"
    done <<EOF
-Wall -c warns.c
-Wall -Werror -c warns.c
-c late.c
-c missing.c
-c m.c data.c -o both.o
-Werror=unused-command-line-argument -Wl,-z,now -c data.c
-Werror=unused-command-line-argument -lm -c data.c
-MJ fragment -MD -fstack-usage -save-temps -c m.c -o obj/m.o
-MMD m.c data.c -o toy
--coverage m.c -o toy
-gsplit-dwarf -g -ftime-trace -c m.c --output obj/m.o
-fPIC -nostdlib -shared -Wl,--gc-sections data.c -o data.so
-fPIC --shared m.c -o m.so
-nostartfiles -e main m.c -o other
-O2 -c tail.c
-o toy -- m.c
-S m.c -o -
data.c
EOF
}

@test "gcov's files lie beside the object, and the probes stay" {
    sources
    cd sources
    vpfuzz cc afl-clang-fast --coverage -c m.c -o obj/m.o
    vpfuzz cc afl-clang-fast --coverage obj/m.o -o toy
    record ./toy
    same "$(find . -name '*.gc??' | sort)" ./obj/m.gcda ./obj/m.gcno
    same "$(count_of c twice)" 1
}

@test "one install wraps every clang that is here, and nothing else loads LLVM" {
    sources
    for version in 14 15 16 19 22; do
        command -v clang-$version || continue
        as_bare clang-$version -Werror -O2 -x c m.c -x none data.c -o toy
        (cd work && record ./toy && same "$(count_of c twice)" 1)
    done
    run ! grep LLVM <(ldd "$(command -v vpfuzz)")
}

@test "a library whose probes cannot reach the runtime is named" {
    write lib.c 'int work(void) { return 0; }'
    harness 'int work(void);' 'work();'
    write exports.map '{ global: __sanitizer_*; __sancov*; local: *; };'
    vpfuzz cc clang -fPIC -shared lib.c -o libl.so
    vpfuzz cc clang -fsanitize=fuzzer toy.c ./libl.so -Wl,--version-script=exports.map -o toy
    run -0 vpfuzz run -o c --max-time 0.5s -- ./toy
    said "libl.so: its probes count nothing"
}

@test "another compiler, or a clang without its library, gets a message that names the fix" {
    toy_source
    fails_with 1 "build without vpfuzz cc" vpfuzz cc gcc -c toy.c
    write future '#!/bin/sh' 'echo clang version 99.1.0'
    chmod +x future
    fails_with 1 "install the package libllvm99" vpfuzz cc ./future -c toy.c
    [[ ! -e toy.o ]]
}
