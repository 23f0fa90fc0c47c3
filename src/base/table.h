/* The one CSV reader and the one CSV writer. The reader takes tables as spreadsheets save them:
 * any of , ; tab or | between cells, title rows above the header, empty rows, any letter case. */
#pragma once

#include "base/input.h"

#define TABLE_MAX_RECORD_BYTES ((size_t)16 << 20)

typedef struct TableReader TableReader;

/* `key` is a column that marks the header; "a|b" accepts either name. */
TableReader *table_open(const char *path, const char *key, GError **error);
/* As table_open, on a borrowed input. A NULL `key` means commas and no header. */
TableReader *table_start(Input *input, const char *key, GError **error);
/* Would table_start find this header? */
bool table_has_header(const Input *input, const char *key);
void table_free(TableReader *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableReader, table_free)

/* Column names, in lower case and with _ for blanks. */
const GPtrArray *table_header(const TableReader *table);
/* The column's position or -1; "a|b" takes the first name that is there. */
int table_column(const TableReader *table, const char *names);
/* Finds the blank-separated `names`, in order. */
bool table_require(const TableReader *table, const char *names, int *columns, GError **error);
/* Stops refusing rows whose width differs from the header's. */
void table_allow_ragged(TableReader *table);

/* Moves to the next row. False at the end, or with `error` set; see table_failed. */
bool table_next(TableReader *table, GError **error);
bool table_failed(const TableReader *table);
size_t table_width(const TableReader *table);
size_t table_line(const TableReader *table);
/* "" for a column that is absent. */
const char *table_text(const TableReader *table, int column);
/* An empty cell or NA gives NaN. */
bool table_number(const TableReader *table, int column, double *number, GError **error);
/* A number that is present and not negative. */
bool table_amount(const TableReader *table, int column, double *number, GError **error);
/* A number that is not negative and as a rule whole, so 1.800 is never read as 1.8.
 * An empty cell or NA gives NaN. */
bool table_count(const TableReader *table, int column, double *number, GError **error);
/* Like table_count, but the number must be present. */
bool table_required_count(const TableReader *table, int column, double *number, GError **error);
bool table_bool(const TableReader *table, int column, bool *value, GError **error);
/* Fails with "FILE:LINE: column 'x' holds 'y'; expected ...". */
bool table_bad_cell(const TableReader *table, int column, const char *expected, GError **error);

/* Each appends one cell and a comma; table_end_row turns the last comma into a line end. */
void table_put_text(GString *out, const char *text);
/* NaN gives an empty cell. */
void table_put_number(GString *out, double number);
void table_put_rounded(GString *out, double number, int decimals);
/* Copies a cell of the current row. A number with a decimal comma gets a point, since our tables
 * separate cells by commas. */
void table_copy_cell(GString *out, const TableReader *table, int column);
void table_put_header(GString *out, const char *blank_separated_names);
void table_end_row(GString *out);
