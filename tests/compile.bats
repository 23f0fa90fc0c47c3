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
    make CC="vpfuzz cc clang-14"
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
    vpfuzz cc clang-14 -E a.c | grep -q 'n = 7'
    vpfuzz cc clang-14 --version | grep -q 'clang version'
    vpfuzz cc clang-14 -c a.c
    vpfuzz cc clang-14 -S a.c
    [[ -s a.o && -s a.s ]]
    echo 'int main(void) { return 3; }' | vpfuzz cc clang-14 -x c - -o toy
    run -3 ./toy
    write bad.c 'int f( {'
    run -1 vpfuzz cc clang-14 -c bad.c
    said "bad.c:1"
}

@test "a compiler of the wrong version gets a message that names the fix" {
    toy_source
    fails_with 1 "use clang-14" vpfuzz cc clang-19 -c toy.c
    run -1 vpfuzz cc gcc -c toy.c
    said "use clang-14"
    [[ ! -e toy.o ]]
}
