/* Which crashes of one build are one bug, and how bad each is. */
#include "crash_logs.h"

static void test_one_build(void)
{
    static const struct {
        const char *one, *other;
        bool is_one_bug;
    } pairs[] = {
        {OVERREAD TWO("f /a.c:3", "g /a.c:8"), OVERREAD TWO("f /a.c:3", "h /a.c:9"), true},
        {OVERREAD TOP("f /a.c:3"), READ("heap-use-after-free") TOP("f /a.c:3"), true},
        {OVERREAD TOP("f /a.c:3"), SEGV("0x7f0000001000") TOP("f /a.c:3"), true},
        {OVERREAD TOP("f /a.c:3"), SEGV("0x000000000008") TOP("f /a.c:3"), false},
        {OVERREAD TOP("f /a.c:3"), ERROR("memcpy-param-overlap") TOP("f /a.c:3"), false},
        {OVERREAD TWO("sw32_ /a.c:3", "g /a.c:8"), OVERREAD TWO("sw32_ /a.c:3", "g /a.c:9"), false},
        {WILD_JUMP("0x29be2"), WILD_JUMP("0x20a4a8"), true},
        {FREED_BY("f /a.c:3"), FREED_BY("g /a.c:8"), false},
        {OVERREAD TOP("f /a.c:3"), OVERWRITE TOP("f /a.c:3"), false},
        {OVERREAD TOP("f /a.c:3"), OVERREAD TOP("f /a.c:4"), false},
        {OVERREAD TOP("f /a.c:3"), OVERREAD TOP("f /b.c:3"), false},
        {OVERREAD TWO("f /a.c", "g /a.c:8"), OVERREAD TWO("f /a.c", "h /a.c:9"), false},
        {OVERREAD TWO("get_le32 /a.c:3", "g /a.c:8"), OVERREAD TWO("get_le32 /a.c:3", "h /a.c:9"),
         false},
        {OVERREAD TWO("get_le32 /a.c:3", "g /a.c:8"), OVERREAD TWO("get_le32 /a.c:4", "g /a.c:8"),
         true},
        {LEAK TWO("xmalloc /a.c:3", "g /a.c:8"), LEAK TWO("xmalloc /a.c:3", "h /a.c:9"), false},
        {LEAK TWO("pixCreate /a.c:3", "g /a.c:8"), LEAK TWO("pixCreate /a.c:3", "h /a.c:9"), false},
        {LEAK TWO("renew /a.c:3", "g /a.c:8"), LEAK TWO("renew /a.c:3", "h /a.c:9"), true},
        {ABORT TWO("log_fatal /a.c:3", "g /a.c:8"), ABORT TWO("log_fatal /a.c:3", "h /a.c:9"),
         false},
        {ABORT TWO("absl::debian3::raw_logging_internal::RawLog /r.cc:3", "g /a.c:8"),
         ABORT TOP("g /a.c:8"), true},
        {ABORT TOP("g /a.c:8"), ERROR("ABRT") TOP("g /a.c:8"), true},
        {ERROR("stack-overflow") TOP("f /a.c:3"), ERROR("stack-overflow") TOP("f /a.c:7"), true},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autoptr(Testcase) one = testcase_of(pairs[i].one);
        g_autoptr(Testcase) other = testcase_of(pairs[i].other);
        if (g_str_equal(one->key, other->key) != pairs[i].is_one_bug)
            g_test_fail_printf("pair %zu", i + 1);
    }
}

static void test_severity(void)
{
    static const struct {
        const char *report;
        Severity severity;
    } cases[] = {
        {OVERWRITE, SEVERITY_HIGH},
        {"==1==ERROR: AddressSanitizer: attempting double-free on 0x5020 in thread T0:\n",
         SEVERITY_HIGH},
        {ERROR("memcpy-param-overlap"), SEVERITY_HIGH},
        {ABORT "    #0 0x1 in __GI___fortify_fail (libc.so.6+0x1)\n", SEVERITY_HIGH},
        {READ("tag-mismatch"), SEVERITY_MEDIUM},
        {OVERREAD, SEVERITY_MEDIUM},
        {SEGV("0x7f0000001000"), SEVERITY_MEDIUM},
        {SEGV("0x000000000008"), SEVERITY_LOW},
        {"WARNING: MemorySanitizer: use-of-uninitialized-value\n", SEVERITY_MEDIUM},
        {ABORT, SEVERITY_LOW},
        {LEAK, SEVERITY_LOW},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *report = g_strconcat(cases[i].report, TOP("f /a.c:3"), NULL);
        g_autoptr(Testcase) testcase = testcase_of(report);
        g_assert_cmpint(testcase->severity, ==, cases[i].severity);
    }
}

static void test_skipped_frames(void)
{
    static const char *const cases[][2] = {{"f", "g"},     {"a.c", "g"}, {"/s/*", "g"},
                                           {"other", "f"}, {"g", "f"},   {"*", "g"}};
    g_autoptr(Crash) crash = crash_of_text(OVERREAD TWO("f /s/a.c:3", "g /b.c:8"));

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *skipped[] = {cases[i][0], NULL};
        g_autoptr(GPtrArray) frames = fault_frames(crash, skipped);
        g_assert_cmpstr(((Frame *)frames->pdata[0])->function, ==, cases[i][1]);
        g_assert_cmpuint(frames->len, ==, g_str_equal(cases[i][0], "other") ? 2 : 1);
    }
}

static void test_same_report(void)
{
    static const struct {
        const char *one, *other;
        bool is_same;
    } pairs[] = {
        {SEGV("0x8") TOP("f /a.c:3"), SEGV("0x10") TOP("f /a.c:3"), true},
        {OVERREAD TWO("f /a.c:3", "g /a.c:8"), OVERREAD TWO("f /a.c:3", "g /a.c:9"), false},
        {OVERREAD TOP("f (/t+0x1)"), OVERREAD TOP("f (/t+0x2)"), false},
        {LEAK TOP("f /a.c:3"), LEAK TOP("f /a.c:3") "Direct leak of 8 byte(s)\n", false},
        {FREED_BY("f /a.c:3"), FREED_BY("g /a.c:8"), false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autoptr(Crash) one = crash_of_text(pairs[i].one);
        g_autoptr(Crash) other = crash_of_text(pairs[i].other);
        g_autofree char *key = crash_report_key(one);
        g_autofree char *other_key = crash_report_key(other);
        g_assert_cmpint(g_str_equal(key, other_key), ==, pairs[i].is_same);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fault/one-build", test_one_build);
    g_test_add_func("/fault/severity", test_severity);
    g_test_add_func("/fault/skipped-frames", test_skipped_frames);
    g_test_add_func("/fault/same-report", test_same_report);
    return g_test_run();
}
