/* Text as we print it and as we read it back. */
#include "base/text.h"

static void controls_are_not_printed(void)
{
    g_autofree char *printable = text_printable("a\t\xc2\x85\xe2\x80\xae\xc3\xa4");
    g_assert_cmpstr(printable, ==, "a???\xc3\xa4");
}

static void an_escape_that_is_cut_off_is_dropped(void)
{
    g_autofree char *text = text_unescaped("a\\n\\\\\\");
    g_assert_cmpstr(text, ==, "a\n\\");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/controls", controls_are_not_printed);
    g_test_add_func("/text/escapes", an_escape_that_is_cut_off_is_dropped);
    return g_test_run();
}
