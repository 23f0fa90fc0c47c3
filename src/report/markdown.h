/* Writes Markdown in which no text can become markup, a link or a mention. */
#pragma once

#include "report/grid.h"

void markdown_text(GString *out, const char *text);
/* Each of these begins with an empty line. */
void markdown_paragraph(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
void markdown_code(GString *out, const char *language, const char *text);
/* Takes over `grid`. One without rows is left out, with its heading. */
void markdown_table(GString *out, const char *heading, Grid *grid);
