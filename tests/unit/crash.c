#include "crash/identity.h"

#define ASAN "==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x1\n"
#define ABORT "==1== ERROR: libFuzzer: deadly signal\n"
#define OVERFLOW "/s/sum.c:15:14: runtime error: signed integer overflow: 1 + 2147483647\n"
#define STACK_OVERFLOW "==1==ERROR: AddressSanitizer: stack-overflow on address 0x1\n"
#define PONG_PING "#1 0x1 in pong /s/a.c:1\n#2 0x1 in ping /s/a.c:2\n"

/* `frames` are all that are kept, joined by blanks. */
static const struct {
    const char *name, *log, *kind, *frames;
} cases[] = {
    {"asan",
     "==1==ERROR: AddressSanitizer: heap-use-after-free on address 0x1\n"
     "    #0 0x1 in __asan_memcpy (/out/a+0x1)\n"
     "    #1 0x2 in ns::copy(char*, int) /s/a.cc:3:1\n"
     "freed by thread T0 here:\n"
     "    #0 0x3 in drop /s/a.cc:9:1\n",
     "heap-use-after-free", "ns::copy"},
    {"msan",
     "==1==WARNING: MemorySanitizer: use-of-uninitialized-value\n"
     "    #0 0x2 in peek /s/a.c:3:1\n",
     "use-of-uninitialized-value", "peek"},
    {"lsan",
     "==1==ERROR: LeakSanitizer: detected memory leaks\n\n"
     "Direct leak of 4 byte(s) in 1 object(s) allocated from:\n"
     "    #0 0x1 in malloc (/out/a+0x1)\n"
     "    #1 0x2 in new_label /s/a.c:3:1\n",
     "memory-leak", "new_label"},
    {"ubsan", OVERFLOW "    #0 0x2 in add /s/a.c:3:5\n", "signed-integer-overflow", "add"},
    {"quoted inputs",
     OVERFLOW "    #0 0x2 in add /s/a.c:3:5\n"
              "MS: 1 CMP- DE: \"ERROR: MemorySanitizer: \"-; base unit: 0\n"
              "0x45,0x52,\n"
              "ERROR: AddressSanitizer: SEGV\n"
              "\"ERROR: LeakSanitizer: \" # Uses: 10\n",
     "signed-integer-overflow", "add"},
    {"file name that is no UTF-8", ASAN "    #0 0x2 in peek /s/long-name.c\xf0:3:1\n",
     "heap-buffer-overflow", "peek"},
    {"tsan",
     "WARNING: ThreadSanitizer: data race (pid=7)\n"
     "  Write of size 4 at 0x1 by thread T1:\n"
     "    #0 memcpy <null> (t+0x1) (BuildId: 9d77)\n"
     "    #1 ns::bump(int) /s/a.cc:4:9 (t+0x2) (BuildId: 9d77)\n"
     "    #2 worker /s/a.cc:8:3 (t+0x3)\n"
     "    #3 <null> <null> (libstdc++.so.6+0x4)\n\n"
     "  Previous write of size 4 at 0x1 by main thread:\n"
     "    #0 main /s/a.cc:12:3 (t+0x5)\n",
     "data-race", "ns::bump worker"},
    {"hwasan",
     "==1==ERROR: HWAddressSanitizer: tag-mismatch on address 0x1 at pc 0x2\n"
     "READ of size 1 at 0x1 tags: 2c/00 (ptr/mem) in thread T0\n"
     "    #0 0x1 in __hwasan_memcpy (/out/a+0x1)\n"
     "    #1 0x2 in peek /s/a.c:3:1\n",
     "tag-mismatch", "peek"},
    {"kind of several words",
     "==1==ERROR: AddressSanitizer: requested allocation size 0xffff exceeds maximum\n"
     "    #0 0x1 in calloc (/out/a+0x1)\n"
     "    #1 0x2 in grow /s/a.c:3:1\n",
     "allocation-size-too-big", "grow"},
    {"libfuzzer",
     ABORT "    #0 0x1 in __sanitizer_print_stack_trace (/out/a+0x1)\n"
           "    #1 0x1 in fuzzer::PrintStackTrace() (/out/a+0x2)\n"
           "    #2 0x7f (/lib/x86_64-linux-gnu/libc.so.6+0x3c04f)\n"
           "    #3 0x7f in abort stdlib/./stdlib/abort.c:79:7\n"
           "    #4 0x2 in check /s/a.c:3:5\n"
           "    #5 0x3 in fuzzer::FuzzerDriver(int*, char***) (/out/a+0x3)\n"
           "    #6 0x4 in main (/out/a+0x4)\n",
     "deadly-signal", "check"},
    {"warning before the crash",
     OVERFLOW "    #0 0x2 in add /s/sum.c:15:14\n" ASAN "    #0 0x2 in peek /s/a.c:3:1\n",
     "heap-buffer-overflow", "peek"},
    {"abort that a report caused",
     OVERFLOW "    #0 0x2 in add /s/sum.c:15:14\n" ABORT
              "    #0 0x1 in __sanitizer::Abort() (/out/a+0x1)\n"
              "    #1 0x2 in add /s/sum.c:15:14\n",
     "signed-integer-overflow", "add"},
    {"warning after the crash", ASAN "    #0 0x2 in peek /s/a.c:3:1\n==1==ABORTING\n" OVERFLOW,
     "heap-buffer-overflow", "peek"},
    {"warning after libFuzzer's summary",
     ABORT "    #0 0x2 in check /s/a.c:3:1\nSUMMARY: libFuzzer: deadly signal\n" OVERFLOW,
     "deadly-signal", "check"},
    {"abort of its own after a warning",
     OVERFLOW "    #0 0x2 in add /s/sum.c:15:14\n" ABORT "    #0 0x2 in check /s/a.c:3:1\n",
     "deadly-signal", "check"},
    {"second stack",
     ASAN "    #0 0x2 in peek /s/a.c:3:1\n\n    #0 0x2 in owner /s/a.c:1\n" PONG_PING,
     "heap-buffer-overflow", "peek"},
    {"lines that only look like quotes",
     "0x1 is the input,\nMS: 1 " ASAN "0x45\n\"#0 0x2 in peek /s/a.c:3:1\n"
     "45,\n    #1 0x2 in load /s/a.c:9:1\n",
     "heap-buffer-overflow", "peek load"},
    {"message that begins with a value", "a.c:3:1: runtime error: 1e+40 is outside the range\n",
     "undefined-behavior", "a.c:3"},
    {"prefixes",
     "#12 0.53 " ASAN "#12 0.54     #0 0x2 in peek /s/a.c:3:1\n"
     "\033[36mjob-1 |\033[0m     #1 0x2 in load /s/a.c:9:1\n",
     "heap-buffer-overflow", "peek load"},
    {"prefix before a place", "2025/03/04 10:11:12 sum.c:15:14: runtime error: division by zero\n",
     "division-by-zero", "sum.c:15"},
    {"runtime of C",
     ASAN "    #0 0x1 in __isoc99_sscanf (/out/a+0x1)\n"
          "    #1 0x1 in __libc_message libio/../sysdeps/posix/libc_fatal.c:156:5\n"
          "    #2 0x1 in __strcpy_chk debug/strcpy_chk.c:30:5\n"
          "    #3 0x1 in strcpy /usr/include/x86_64-linux-gnu/bits/string_fortified.h:79:10\n"
          "    #4 0x2 in copy_name /s/a.c:3:1\n",
     "heap-buffer-overflow", "copy_name"},
    {"runtime of C++",
     ABORT "    #0 0x1  (/lib/x86_64-linux-gnu/libstdc++.so.6+0x9d918)\n"
           "    #1 0x1 in std::__throw_length_error(char const*) (/out/a+0x1)\n"
           "    #2 0x1 in std::vector<int, std::allocator<int> >::at(unsigned long) "
           "/usr/bin/../include/c++/12/bits/stl_vector.h:1:2\n"
           "    #3 0x2 in read_header() /s/a.cc:8:46\n",
     "deadly-signal", "read_header"},
    {"runtime of Rust",
     ABORT "    #0 0x1 in std::process::abort::h1123456789abcdef (/out/a+0x1)\n"
           "    #1 0x1 in unwrap<u8> /rustc/90c5/library/core/src/option.rs:9:1\n"
           "    #2 0x2 in <tiles::Row as core::ops::Drop>::drop::h5123456789abcdef /s/a.rs:14:5\n",
     "deadly-signal", "<tiles::Row as core::ops::Drop>::drop"},
    {"runtime of Go",
     "panic: runtime error: index out of range\n" ABORT
     "    #0 0x1 in runtime.raise /usr/local/go/src/runtime/sys_linux_amd64.s:154\n"
     "    #1 0x2 in tiles.ReadHeader /s/a.go:14\n",
     "deadly-signal", "tiles.ReadHeader"},
    {"a project that looks like a runtime",
     ASAN "    #0 0x1 in strdup /s/compat.c:1:1\n"
          "    #1 0x1 in core::parse(int) /s/core.cc:1:1\n"
          "    #2 0x1 in read_maps /s/sysdeps/linux/proc.c:9:3\n"
          "    #3 0x1 in trim string/trim.c:9:3\n"
          "    #4 0x1 in fuzzer::Load() /s/glibc-compat/fuzz.cc:9:3\n"
          "    #5 0x1 in inflate (/out/zlibc.so+0x1)\n"
          "    #6 0x1 in main /s/m.c:4:2\n",
     "heap-buffer-overflow", "strdup core::parse read_maps trim fuzzer::Load inflate main"},
    {"runtimes without debug information",
     ASAN "    #0 0x1 in memcpy ??:?\n"
          "    #1 0x1 in strlen <stdin>:1\n"
          "    #2 0x1 in malloc asan_malloc_linux.cpp.o\n"
          "    #3 0x1 in free asan_malloc_linux.cpp:52\n"
          "    #4 0x1 in core::panic core.1a2b-cgu.0\n"
          "    #5 0x1 in core::fail core.1a2b.rcgu\n"
          "    #6 0x1 in fuzzer::Run() FuzzerLoop.cpp:9\n"
          "    #7 0x2 in peek ??:?\n",
     "heap-buffer-overflow", "peek"},
    {"brackets in a path, and a slash in a name",
     ASAN "    #0 0x1 in read_header /src (copy)/a.c:3:1\n"
          "    #1 0x2 in Ratio::operator/(int, int) const /s/a.cc:3:1\n",
     "heap-buffer-overflow", "read_header Ratio::operator/"},
    {"name that ends in operator",
     ASAN "    #0 0x1 in read_operator (/out/a+0x1)\n    #1 0x1 in operator\n",
     "heap-buffer-overflow", "read_operator operator"},
    {"recursion", STACK_OVERFLOW "#0 0x1 in leaf /s/a.c:3\n" PONG_PING PONG_PING PONG_PING,
     "stack-overflow", "ping pong ping pong ping"},
};

static void reads_kind_and_own_frames(const void *data)
{
    size_t i = GPOINTER_TO_SIZE(data);
    g_autoptr(Crash) crash = crash_of_text(cases[i].log);
    g_autofree char *key = crash_bug_key(crash, (BugRule){.frames = 100});

    g_assert_cmpstr(crash->kind, ==, cases[i].kind);
    g_assert_cmpstr(g_strdelimit(key + 1, "\n", ' '), ==, cases[i].frames);
}

static void an_empty_stack_takes_no_frames_from_what_follows(void)
{
    const char *logs[] = {
        ASAN "    <empty stack>\nfreed by thread T0 here:\n    #0 0x1 in drop /s/a.c:9\n",
        ASAN "SUMMARY: AddressSanitizer: SEGV\n    #0 0x1 in later /s/a.c:9\n"};

    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        g_autoptr(Crash) crash = crash_of_text(logs[i]);
        g_assert_cmpuint(crash->frames->len, ==, 0);
    }
}

/* A report whose frames are functions named by the letters of `stack`. */
static Crash *crash_with(const char *header, const char *stack)
{
    g_autoptr(GString) log = g_string_new(header);
    for (size_t i = 0; stack[i]; i++)
        g_string_append_printf(log, "#%zu 0x1 in %c /s/a.c:%zu\n", i, stack[i], i + 1);
    return crash_of_text(log->str);
}

#define PAPER_RULE ((BugRule){.frames = PAPER_BUG_FRAMES})

static void assert_key(const char *header, const char *stack, BugRule rule, const char *expected)
{
    g_autoptr(Crash) crash = crash_with(header, stack);
    g_autofree char *key = crash_bug_key(crash, rule);
    g_assert_cmpstr(g_strdelimit(key, "\n", ' '), ==, expected);
}

static void a_bug_is_its_top_frames_and_perhaps_its_kind(void)
{
    assert_key(ASAN, "abcdef", PAPER_RULE, " a b c");
    assert_key(ASAN, "ab", PAPER_RULE, " a b");
    assert_key(ASAN, "abcdef", (BugRule){.frames = 5, .by_kind = true},
               "heap-buffer-overflow a b c d e");
    assert_key(ASAN, "", PAPER_RULE, "heap-buffer-overflow");

    g_autoptr(Crash) none = crash_of_text("all is well\n");
    g_assert_null(crash_bug_key(none, PAPER_RULE));
}

static void a_recursion_is_one_bug_wherever_the_stack_ran_out(void)
{
    const char *stacks[] = {"acbacbacb", "cbacbacba", "bacbacbac", "xybacbacbacb"};
    for (size_t i = 0; i < G_N_ELEMENTS(stacks); i++)
        assert_key(STACK_OVERFLOW, stacks[i], PAPER_RULE, " a c b");

    /* A short run inside a longer cycle is not the recursion. */
    assert_key(STACK_OVERFLOW, "bbbabbbabbbabbbabbbabbba", PAPER_RULE, " a b b");
}

static void only_an_overflow_in_three_rounds_of_a_cycle_is_a_recursion(void)
{
    assert_key(STACK_OVERFLOW, "xbaba", PAPER_RULE, " x b a");
    assert_key(STACK_OVERFLOW, "xybababa", PAPER_RULE, " a b a");
    assert_key(STACK_OVERFLOW, "xybababacdefgh", PAPER_RULE, " a b a");
    assert_key(STACK_OVERFLOW, "xbbbcdefgh", PAPER_RULE, " x b b");
    assert_key(ASAN, "xbabababa", PAPER_RULE, " x b a");
}

static void a_crash_is_identified_when_its_top_frames_have_names(void)
{
    g_autoptr(Crash) named = crash_with(ASAN, "a");
    g_autoptr(Crash) bare = crash_with(ASAN, "");
    g_autoptr(Crash) only_a_place = crash_of_text(OVERFLOW);
    g_autoptr(Crash) second_unnamed =
        crash_of_text(ASAN "#0 0x1 in a /s/a.c:1\n#1 0x2 (/out/a+0x2)\n");
    g_autoptr(Crash) fourth_unnamed =
        crash_of_text(ASAN "#0 0x1 in a /s/a.c:1\n" PONG_PING "#3 0x2 (/out/a+0x2)\n");

    g_assert_true(crash_is_identified(named));
    g_assert_true(crash_is_identified(fourth_unnamed));
    g_assert_false(crash_is_identified(bare));
    g_assert_false(crash_is_identified(only_a_place));
    g_assert_false(crash_is_identified(second_unnamed));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strdelimit(g_strconcat("/crash/", cases[i].name, NULL), " ", '-');
        g_test_add_data_func(name, GSIZE_TO_POINTER(i), reads_kind_and_own_frames);
    }

    g_test_add_func("/crash/empty-stack", an_empty_stack_takes_no_frames_from_what_follows);
    g_test_add_func("/bug/key", a_bug_is_its_top_frames_and_perhaps_its_kind);
    g_test_add_func("/bug/recursion", a_recursion_is_one_bug_wherever_the_stack_ran_out);
    g_test_add_func("/bug/no-recursion",
                    only_an_overflow_in_three_rounds_of_a_cycle_is_a_recursion);
    g_test_add_func("/bug/identified", a_crash_is_identified_when_its_top_frames_have_names);
    return g_test_run();
}
