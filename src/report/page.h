/* Writes one self-contained HTML page. Every piece of text is escaped here, and nowhere else. */
#pragma once

#include "report/grid.h"

GString *page_new(const char *title);
/* Returns `page`, complete. */
GString *page_finish(GString *page);

/* Like g_string_append_printf, with every argument escaped. */
void page_markup(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void page_heading(GString *page, const char *text);
void page_paragraph(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A click on a header sorts by its column. */
void page_table(GString *page, const Grid *grid);
/* Charts between these two flow side by side as far as there is room. */
void page_begin_charts(GString *page);
void page_end_charts(GString *page);
