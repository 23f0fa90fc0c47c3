#include "cli/vppredict/html.h"

#include "cli/vppredict/sections.h"
#include "report/page.h"

#define MAX_FUNCTIONS 5000

static const SectionLimits limits = {
    .functions = MAX_FUNCTIONS,
    .functions_with_coverage = MAX_FUNCTIONS,
    .harnesses = 10,
};

GString *html_page(const Ranking *ranking, const char *table, bool per_line)
{
    g_autoptr(GArray) flagged = ranking_rows(ranking, ROWS_FLAGGED);
    GString *page = page_new("Where the bugs probably are");
    page_paragraph(
        page,
        "Of %u functions in %s, %u are flagged. Risk orders functions, and assumes that "
        "half are vulnerable: most flagged functions hold no bug. Click a header to sort.",
        ranking->order->len, table, flagged->len);
    if (ranking->order->len > MAX_FUNCTIONS)
        page_paragraph(page, "A list shows at most %d functions.", MAX_FUNCTIONS);

    /* The last section goes first: its advice is short, and would be lost below the lists. */
    g_autoptr(GArray) sections = sections_new(ranking, per_line, limits);
    for (guint i = sections->len; i-- > 0;) {
        const Section *section = &g_array_index(sections, Section, i);
        page_heading(page, section->title);
        if (section->grid)
            page_table(page, section->grid);
    }
    return page_finish(page);
}
