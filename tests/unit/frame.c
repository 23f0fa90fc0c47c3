/* One line of a stack, as sanitizers and symbolizers print it. */
#include "crash/runtimes.h"

static void a_frame_has_a_name_a_place_and_a_module(void)
{
    /* The line, and then its number, function, file, line, module and offset. */
    static const char *const cases[][2] = {
        {"#2 0x2 in Ratio::operator/(int, int) const /my src/a.cc:3:1",
         "2|Ratio::operator/|/my src/a.cc|3||0"},
        {"#0 0x2 in Box::get() const & /a.cc:3", "0|Box::get|/a.cc|3||0"},
        {"#0 0x2 in Box::get() const", "0|Box::get||0||0"},
        {"#0 0x2 in sum<int, long> a.cc:3", "0|sum|a.cc|3||0"},
        {"#0 0x2 in f <stdin>:4", "0|f|<stdin>|4||0"},
        {"#0 0x2 in f c:1:2:3", "0|f|c:1|2||0"},
        {"#0 0x2 in f a.c:", "0|f|a.c:|0||0"},
        {"#0 0x2 in f a.c:1x", "0|f|a.c:1x|0||0"},
        {"#0 0x2 in f (/out/t+0x1f) (BuildId: 9d)", "0|f||0|/out/t|1f"},
        {"#0 0x2 in f /a (b+0x1/c.c:3", "0|f|/a (b+0x1/c.c|3||0"},
        {"#0 0x2  (/out/t+0x1f)", "0|t+0x1f||0|/out/t|1f"},
        {"#0 0x2", "0|<unknown module>||0||0"},
        {"#7 1.5 #1 0x2 in f /a#1 b.c:3", "1|f|/a#1 b.c|3||0"},
        {"#1 0x2 in f /a# 0x/b#2x 0x.c:3", "1|f|/a# 0x/b#2x 0x.c|3||0"},
        {"#0 0x2 in f.part.0 /a.c:3", "0|f|/a.c|3||0"},
        {"#0 0x2 in io.read /a.zig:3", "0|io.read|/a.zig|3||0"},
        {"#0 0x2 in runtime.sigpanic (/t+0x1)", "0|runtime.sigpanic||0|/t|1"},
        {"#0 0x2 in pop<u8> /a.rs:3", "0|pop<u8>|/a.rs|3||0"},
        {"#0 0x2 in a::pop<u8>::h0123456789abcdef (/t+0x1)", "0|a::pop<u8>||0|/t|1"},
        {"#0 0x2 in a::head /a.cc:3", "0|a::head|/a.cc|3||0"},
        {"#0 0x2 in a::handle_all_inputs /a.cc:3", "0|a::handle_all_inputs|/a.cc|3||0"},
        {"#0 0x2 in pop<u8>::head /a.cc:3", "0|pop::head|/a.cc|3||0"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        unsigned number;
        Frame frame;
        g_assert_true(frame_parse(cases[i][0], FRAME_WITH_ADDRESS, &number, &frame));

        g_autofree char *parts =
            g_strdup_printf("%u|%s|%s|%u|%s|%x", number, frame.function, frame.file, frame.line,
                            frame.module, (unsigned)frame.offset);
        g_assert_cmpstr(parts, ==, cases[i][1]);
        frame_clear(&frame);
    }
}

static void other_lines_with_a_number_are_no_frames(void)
{
    unsigned number;
    Frame frame;

    g_assert_false(frame_parse("#2 INITED cov: 3", FRAME_WITH_ADDRESS, &number, &frame));
    g_assert_false(frame_parse("#2 INITED cov: 3", FRAME_WITHOUT_ADDRESS, &number, &frame));
    g_assert_false(frame_parse("#2 f a.c:3 (t+0x1)", FRAME_WITH_ADDRESS, &number, &frame));
}

static void a_bare_place_loses_only_what_a_logger_put_first(void)
{
    static const char *const cases[][2] = {{"/my src/a.c:3:1", "/my src/a.c"},
                                           {"10:11 /my src/a.c:3:1", "/my src/a.c"},
                                           {"10:11 src/a.c:3:1", "src/a.c"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Frame frame = frame_of_place(cases[i][0]);
        g_assert_cmpstr(frame.file, ==, cases[i][1]);
        g_assert_cmpstr(frame.function, ==, "a.c:3");
        frame_clear(&frame);
    }
}

static void a_runtime_is_told_by_its_file_before_its_name(void)
{
    static const struct {
        Frame frame;
        bool is_runtime;
    } cases[] = {
        {{.function = "walk", .file = "./nss/./files.c", .module = ""}, true},
        {{.function = "walk", .file = "io/../sysdeps/posix/a.c", .module = ""}, true},
        {{.function = "qsort", .file = "stdlib/msort.c", .module = ""}, true},
        {{.function = "__walk", .file = "stdlib/msort.c", .module = ""}, true},
        {{.function = "__walk", .file = "src/./a.c", .module = ""}, false},
        {{.function = "libc", .file = "", .module = ""}, true},
        {{.function = "libc", .file = "a.c", .module = ""}, false},
        {{.function = "libc", .file = "", .module = "/t"}, false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (frame_is_runtime(&cases[i].frame) != cases[i].is_runtime)
            g_test_fail_printf("case %zu", i + 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/frame/parts", a_frame_has_a_name_a_place_and_a_module);
    g_test_add_func("/frame/none", other_lines_with_a_number_are_no_frames);
    g_test_add_func("/frame/place", a_bare_place_loses_only_what_a_logger_put_first);
    g_test_add_func("/frame/runtime", a_runtime_is_told_by_its_file_before_its_name);
    return g_test_run();
}
