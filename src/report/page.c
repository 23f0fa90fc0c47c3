#include "report/page.h"

#include <string.h>

static const char style[] =
    "body{font:15px/1.5 system-ui,sans-serif;color:#1d2521;background:#fff;"
    "margin:0 auto;max-width:72rem;padding:1rem}"
    "h1{font-size:1.6rem}"
    "h2{font-size:1.2rem;margin-top:2rem}"
    "p{max-width:48rem;overflow-wrap:anywhere}"

    /* Tables */
    ".scroll{overflow:auto;max-height:80vh}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "th,td{padding:.2rem .6rem;text-align:left;white-space:nowrap;border-bottom:1px solid #e1e6e3}"
    "td:last-child:not(.r){white-space:normal;min-width:17rem}"
    "th{position:sticky;top:0;background:#eef4f0}"
    "th button{all:unset;cursor:pointer}"
    "th button:focus-visible{outline:2px solid}"
    "th[aria-sort=ascending]:after{content:' \\25b2'}"
    "th[aria-sort=descending]:after{content:' \\25bc'}"
    ".r{text-align:right}"

    /* Charts */
    ".charts{display:grid;margin-bottom:1rem;gap:1rem 2rem;"
    "grid-template-columns:repeat(auto-fit,minmax(min(100%,21rem),1fr))}"
    "figure{margin:0;max-width:36rem}"
    "figcaption{font-weight:600;overflow-wrap:anywhere}"
    "svg{width:100%;font-size:12px}"
    ".key{font-size:.85rem}"
    ".key span{margin-right:.8rem;display:inline-block}"
    ".key i{display:inline-block;width:1.2rem;border-top:3px solid;margin:0 .3rem .2rem 0}"
    ".key .dashed{border-top-style:dashed}"
    ".key .dot{width:0;border:4px solid;border-radius:50%;margin-bottom:0}";

/* Sorts a table when a header is clicked: right-aligned columns as numbers, the others as text. */
static const char script[] =
    "for(const th of document.querySelectorAll('th'))th.onclick=()=>{"
    "const body=th.closest('table').tBodies[0],i=th.cellIndex,up=th.ariaSort!='ascending',"
    "key=row=>row.cells[i].textContent,number=row=>parseFloat(key(row))||0;"
    "for(const other of th.parentNode.cells)other.ariaSort=null;"
    "th.ariaSort=up?'ascending':'descending';"
    "const rows=[...body.rows].sort((a,b)=>(up?1:-1)*"
    "(th.className=='r'?number(a)-number(b):key(a).localeCompare(key(b))));"
    "body.replaceChildren();"
    "for(const row of rows)body.append(row)}";

void page_markup(GString *page, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, args);
    va_end(args);

    g_string_append(page, markup);
}

GString *page_new(const char *title)
{
    GString *page =
        g_string_new("<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">"
                     "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">");
    g_string_append_printf(page, "<style>%s</style>\n", style);
    page_markup(page, "<title>%s</title>\n<h1>%s</h1>\n", title, title);
    return page;
}

GString *page_finish(GString *page)
{
    g_string_append_printf(page, "<script>%s</script></html>\n", script);
    return page;
}

void page_heading(GString *page, const char *text)
{
    page_markup(page, "<h2>%s</h2>\n", text);
}

void page_paragraph(GString *page, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *printable = text_printable(text);
    page_markup(page, "<p>%s</p>\n", printable);
}

static void append_cell(GString *page, const char *cell, char alignment, bool is_header)
{
    g_autofree char *text = g_markup_escape_text(cell, -1);
    const char *attribute = alignment == 'r' ? " class=\"r\"" : "";

    if (is_header)
        g_string_append_printf(page, "<th%s><button>%s</button>", attribute, text);
    else
        g_string_append_printf(page, "<td%s>%s", attribute, text);
}

void page_table(GString *page, const Grid *grid)
{
    size_t columns = strlen(grid->alignments);
    g_autofree bool *is_used = g_new(bool, columns);
    for (size_t column = 0; column < columns; column++)
        is_used[column] = grid_column_is_used(grid, column);

    g_string_append(page, "<div class=\"scroll\"><table><thead>");
    for (size_t row = 0; row * columns < grid->cells->len; row++) {
        if (row == 1)
            g_string_append(page, "<tbody>");

        g_string_append(page, "<tr>");
        for (size_t column = 0; column < columns; column++)
            if (is_used[column])
                append_cell(page, grid->cells->pdata[row * columns + column],
                            grid->alignments[column], row == 0);
        g_string_append_c(page, '\n');
    }
    g_string_append(page, "</table></div>\n");
}

void page_begin_charts(GString *page)
{
    g_string_append(page, "<div class=\"charts\">\n");
}

void page_end_charts(GString *page)
{
    g_string_append(page, "</div>\n");
}
