/* Users' text stays text in Markdown, and comes back whole on a page. */
#include "report/markdown.h"
#include "report/markdown_page.h"

static void assert_paragraph(const char *text, const char *written, const char *shown)
{
    g_autoptr(GString) markdown = g_string_new(NULL);
    g_autoptr(GString) page = g_string_new(NULL);
    markdown_paragraph(markdown, "%s", text);
    page_add_markdown(page, markdown->str);

    g_assert_cmpstr(g_strstrip(markdown->str), ==, written);
    g_assert_cmpstr(page->str, ==, shown);
}

static void no_text_becomes_markup(void)
{
    assert_paragraph("std::thread::join at a.c:1", "std::<!-- -->thread::join at a.c:1",
                     "<p>std::thread::join at a.c:1</p>\n");
    assert_paragraph("http://www.a.b", "http:<!-- -->//www<!-- -->.a.b", "<p>http://www.a.b</p>\n");
    assert_paragraph("    - <b>", "\\- &#60;b&#62;", "<p>- &lt;b&gt;</p>\n");
    assert_paragraph("02:59:24 a.c:100:5", "02:59:24 a.c:<!-- -->100:5",
                     "<p>02:59:24 a.c:100:5</p>\n");
    assert_paragraph("12. a", "12\\. a", "<p>12. a</p>\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/markdown/text", no_text_becomes_markup);
    return g_test_run();
}
