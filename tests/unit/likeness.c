/* Which crashes are one bug from one build to the next. */
#include "crash/likeness.h"
#include "base/text.h"
#include "crash_logs.h"

#define AT_F OVERREAD TOP("f /a.c:3")
#define WILD SEGV("0x7f0000001000")

static void statements_are_alike_after_a_small_edit_or_new_names(void)
{
    static const struct {
        const char *one, *other;
        bool are_alike;
    } pairs[] = {
        {"", "x=p[5];", true},
        {"p[5]", "x=p[5];", true},
        {"x=p[5];", "value=data[5];", true},
        {"total=buffer[i]+1;", "total=buffer[i-2]+1;", true},
        {"x=buffer[i]+offset;", "x-=buffer[i]+offset;", true},
        {"1+2+3+4+5", "1+2-6-4+5", true},
        {"1+2+3+4+5", "1+7-6-4+5", false},
        {"1+2+3", "1+2+3-4*5/6%7|8&9+2+4", true},
        {"1+2+;", "1+2-3-4*5/6%7|8&9+;", false},
        {"x=p[i]+q[j];", "if(n)sum=left[k]+right[m];", true},
        {"x=y;", "if(n)sum=left;", false},
        {"x=p[i]+q[j];", "memcpy(to,from,size);", false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (statements_are_alike(pairs[i].one, pairs[i].other) != pairs[i].are_alike ||
            statements_are_alike(pairs[i].other, pairs[i].one) != pairs[i].are_alike)
            g_test_fail_printf("pair %zu", i + 1);
}

static void a_bug_is_known_by_its_function_its_statement_or_its_line(void)
{
    static const struct {
        const char *earlier, *earlier_statement, *later, *statement;
        bool survives, is_same;
    } cases[] = {
        {AT_F, "p[5]", OVERREAD TOP("f /a.c:9"), "p[5]", false, true},
        {AT_F, "p[5]", OVERREAD TOP("f /a.c:9"), "p[5]", true, true},
        {AT_F, "p[5]", OVERREAD TOP("renamed /b.c:9"), "p[5]", false, true},
        {AT_F, "p[5]", AT_F, "q[5]", false, true},
        {AT_F, "p[5]", AT_F, "q[5]", true, false},
        {AT_F, "p[5]", AT_F, "memcpy(to,p,n);", false, false},
        {AT_F, "p[5]", OVERREAD TOP("g /a.c:3"), "q[5]", false, false},
        {AT_F, "p[5]", OVERREAD TOP("g /a.c:1"), "p[5]", true, false},
        {AT_F, "p[5]", OVERWRITE TOP("f /a.c:3"), "p[5]", false, false},
        {AT_F, "p[5]", WILD TOP("g /a.c:3"), "p[5]", false, false},

        /* Without the source. */
        {AT_F, "", OVERREAD TOP("renamed /moved/a.c:3"), "q[5]", false, true},
        {AT_F, "", OVERREAD TOP("g /a.c:4"), "", false, false},
        {AT_F, "", OVERREAD TOP("g /b.c:3"), "", false, false},

        /* Without lines. */
        {OVERREAD TOP("f (/t+0x1)"), "", OVERREAD TOP("g /a.c"), "", false, true},
        {OVERREAD TOP("f (/t+0x1)"), "", READ("unknown-crash") TOP("g (/t+0x2)"), "", false, false},
        {OVERREAD TOP("f (/t+0x1)"), "", OVERREAD TOP("g /a.c:3"), "", false, false},
        {AT_F, "p[5]", OVERREAD TOP("g (/t+0x1)"), "p[5]", false, false},

        /* A wild pointer may come near null. */
        {WILD TOP("f /a.c:3"), "", SEGV("0x8") TOP("f /a.c:3"), "", false, true},
        {WILD TOP("f /a.c:3"), "", SEGV_BY("WRITE", "0x8") TOP("f /a.c:3"), "", false, false},
        {AT_F, "", SEGV("0x8") TOP("f /a.c:3"), "", false, false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Testcase) earlier = testcase_of(cases[i].earlier);
        g_autoptr(Testcase) later = testcase_of(cases[i].later);
        text_set(&earlier->statement, cases[i].earlier_statement);
        text_set(&later->statement, cases[i].statement);
        if (crashes_are_one_bug(earlier, later, cases[i].survives) != cases[i].is_same)
            g_test_fail_printf("case %zu", i + 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/likeness/statements", statements_are_alike_after_a_small_edit_or_new_names);
    g_test_add_func("/likeness/crashes", a_bug_is_known_by_its_function_its_statement_or_its_line);
    return g_test_run();
}
