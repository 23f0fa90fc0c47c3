#include "program/crash.h"
#include "base/input.h"

static const struct {
    const char *name, *log, *kind, *frame;
} cases[] = {
    {"asan",
     "==1==ERROR: AddressSanitizer: heap-use-after-free on address 0x1\n"
     "    #0 0x1 in __asan_memcpy (/out/a+0x1)\n    #1 0x2 in ns::copy(char*, int) /s/a.cc:3:1\n",
     "heap-use-after-free", "ns::copy"},
    {"msan",
     "==1==WARNING: MemorySanitizer: use-of-uninitialized-value\n    #0 0x2 in peek /s/a.c:3:1\n",
     "use-of-uninitialized-value", "peek"},
    {"lsan",
     "==1==ERROR: LeakSanitizer: detected memory leaks\n\nDirect leak of 4 byte(s) in 1 object(s) "
     "allocated from:\n"
     "    #0 0x1 in malloc (/out/a+0x1)\n    #1 0x2 in new_label /s/a.c:3:1\n",
     "leak", "new_label"},
    {"ubsan",
     "/s/a.c:3:5: runtime error: signed integer overflow: 1 + 2147483647 cannot be represented in "
     "type 'int'\n"
     "    #0 0x2 in add /s/a.c:3:5\n",
     "overflow", "add"},
    {"libfuzzer",
     "==1== ERROR: libFuzzer: deadly signal\n    #0 0x1 in __sanitizer_print_stack_trace "
     "(/out/a+0x1)\n"
     "    #1 0x1 in fuzzer::PrintStackTrace() (/out/a+0x2)\n    #2 0x7f "
     "(/lib/x86_64-linux-gnu/libc.so.6+0x3c04f)\n"
     "    #3 0x7f in abort stdlib/./stdlib/abort.c:79:7\n    #4 0x2 in check /s/a.c:3:5\n",
     "signal", "check"},
};

static void reads_kind_and_first_own_frame(const void *data)
{
    size_t i = GPOINTER_TO_SIZE(data);
    g_autoptr(Input) input = input_of_text("log", cases[i].log, strlen(cases[i].log));
    g_autoptr(GPtrArray) lines = input_lines(input, NULL);
    g_autoptr(Crash) crash = crash_parse(lines);
    g_assert_nonnull(strstr(crash->kind, cases[i].kind));
    g_assert_cmpuint(crash->frames->len, ==, 1);
    g_assert_cmpstr(g_array_index(crash->frames, Frame, 0).function, ==, cases[i].frame);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strconcat("/crash/", cases[i].name, NULL);
        g_test_add_data_func(name, GSIZE_TO_POINTER(i), reads_kind_and_first_own_frame);
    }
    return g_test_run();
}
