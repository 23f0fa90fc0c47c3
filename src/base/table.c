#include "base/table.h"

#include "base/grouped.h"
#include "base/table_dialect.h"
#include "base/text.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#define PARSER_BLOCK_BYTES 65536

struct TableReader {
    Input *input, *owned_input;
    struct csv_parser parser;
    char separator;
    GPtrArray *header;
    char decimal_mark; /* as the first rows show it; 0 when they do not */
    bool ragged, failed;

    /* What is left of the input's line after a lone carriage return. */
    const char *unparsed;
    size_t unparsed_length;
    size_t lines_read;

    /* The current row. */
    GString *cells;  /* each ends in NUL */
    GArray *offsets; /* of each cell in `cells` */
    size_t row_line;
    bool row_complete, row_has_text;
};

bool table_has_header(const Input *input, const char *key)
{
    size_t lines_above;
    return dialect_find_header(input, key, &lines_above) != 0;
}

/* Like input_line, but a lone carriage return ends a line too. */
static const char *next_line(TableReader *table, size_t *length, GError **error)
{
    if (!table->unparsed_length)
        table->unparsed = input_line(table->input, &table->unparsed_length, error);
    const char *line = table->unparsed;
    if (!line)
        return NULL;

    /* Searching on for a newline would take quadratic time in a file that has none. */
    size_t searched = table->unparsed_length;
    const char *carriage = memchr(line, '\r', searched);
    if (carriage)
        searched = MIN((size_t)(carriage - line) + strlen("\r\n"), searched);
    *length = dialect_line_length(line, searched);

    table->unparsed += *length;
    table->unparsed_length -= *length;
    table->lines_read++;
    return line;
}

static void on_cell(void *text, size_t length, void *data)
{
    TableReader *table = data;
    if (table->offsets->len > TABLE_MAX_COLUMNS)
        return;

    guint offset = table->cells->len;
    g_array_append_val(table->offsets, offset);
    g_string_append_len(table->cells, text ? text : "", (gssize)length);
    g_string_append_c(table->cells, '\0');
    if (length > 0)
        table->row_has_text = true;
}

static void on_row(int terminator G_GNUC_UNUSED, void *data)
{
    TableReader *table = data;
    table->row_complete = true;
}

/* By default libcsv trims tabs too. */
static int is_blank(unsigned char byte)
{
    return byte == ' ';
}

/* At the end of the file, takes in a last row that has no line end. False when there is none. */
static bool finish_last_record(TableReader *table, GError **error)
{
    /* Only with both options does csv_fini refuse an open quote. They are not set earlier, since
     * csv_parse would then refuse a stray quote inside a cell. */
    csv_set_opts(&table->parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&table->parser, on_cell, on_row, table) != 0)
        return fail(error, "%s:%zu: a quote is never closed", input_path(table->input),
                    table->row_line);
    return table->row_complete;
}

/* Reads one row, which can span lines inside quotes. False at the end of the file too. */
static bool read_record(TableReader *table, GError **error)
{
    const char *path = input_path(table->input);
    g_string_truncate(table->cells, 0);
    g_array_set_size(table->offsets, 0);
    table->row_complete = false;
    table->row_has_text = false;

    size_t record_bytes = 0;
    while (!table->row_complete) {
        g_autoptr(GError) cause = NULL;
        size_t length;
        const char *line = next_line(table, &length, &cause);
        if (cause)
            return fail(error, "%s", cause->message);
        if (!line)
            return finish_last_record(table, error);

        if (record_bytes == 0 && (*line == '\n' || *line == '\r'))
            continue;
        if (record_bytes == 0)
            table->row_line = table->lines_read;

        record_bytes += length;
        if (record_bytes > TABLE_MAX_RECORD_BYTES)
            return fail(error, "%s:%zu: a row is longer than the limit of %zu MB; is a quote open?",
                        path, table->row_line, TABLE_MAX_RECORD_BYTES >> 20);
        csv_parse(&table->parser, line, length, on_cell, on_row, table);
    }

    if (table->offsets->len > TABLE_MAX_COLUMNS)
        return fail(error, "%s:%zu: more than the limit of %d columns", path, table->row_line,
                    TABLE_MAX_COLUMNS);
    return true;
}

/* The row's width without the empty cells at its end, which are dropped only down to `least`. */
static size_t trimmed_width(const TableReader *table, size_t least)
{
    size_t width = table_width(table);
    while (width > least && !*table_text(table, (int)width - 1))
        width--;
    return width;
}

static bool check_width(const TableReader *table, GError **error)
{
    size_t expected = table->header->len;
    if (table->ragged || !expected)
        return true;

    size_t width = trimmed_width(table, expected);
    if (width == expected)
        return true;

    const char *advice =
        width < expected ? "is the file cut off?" : "quote cells that hold the separator";
    return fail(error, "%s:%zu: the row has %zu cells and the header has %zu; %s",
                input_path(table->input), table->row_line, table_width(table), expected, advice);
}

static bool read_row_with_text(TableReader *table, GError **error)
{
    while (read_record(table, error))
        if (table->row_has_text)
            return check_width(table, error);
    return false;
}

bool table_next(TableReader *table, GError **error)
{
    GError *cause = NULL;
    if (read_row_with_text(table, &cause))
        return true;

    table->failed = cause != NULL;
    if (cause)
        g_propagate_error(error, cause);
    return false;
}

/* Finds the header, passes the lines above it, and settles the separator and the decimal mark. */
static bool skip_to_header(TableReader *table, const char *key, GError **error)
{
    const char *path = input_path(table->input);
    size_t length;
    input_head(table->input, &length);
    if (length == 0)
        return fail(error, "%s: the file is empty", path);
    if (!input_check_text(table->input, error))
        return false;

    size_t lines_above;
    table->separator = dialect_find_header(table->input, key, &lines_above);
    if (!table->separator) {
        g_autofree char *first = g_strndup(key, strcspn(key, "|"));
        return fail(error, "%s: found no header row with the column '%s'", path, first);
    }
    csv_set_delim(&table->parser, table->separator);

    for (size_t i = 0; i < lines_above; i++)
        next_line(table, &length, NULL);
    if (table->separator != ',')
        table->decimal_mark = dialect_find_decimal_mark(table->input, table->separator);
    return true;
}

static bool read_header(TableReader *table, const char *key, GError **error)
{
    const char *path = input_path(table->input);
    if (!skip_to_header(table, key, error))
        return false;
    if (!table_next(table, error)) {
        if (table->failed)
            return false;
        return fail(error, "%s: the header row is malformed", path);
    }

    size_t width = trimmed_width(table, 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < width; i++) {
        char *name = dialect_column_name(table_text(table, (int)i));
        g_ptr_array_add(table->header, name);

        bool is_new = g_hash_table_add(seen, name);
        if (*name && !is_new)
            return fail(error, "%s:%zu: the column '%s' is there twice; remove one", path,
                        table->row_line, name);
    }
    return true;
}

TableReader *table_start(Input *input, const char *key, GError **error)
{
    g_autoptr(TableReader) table = g_new0(TableReader, 1);
    table->input = input;
    table->separator = ',';
    table->header = strings_new();
    table->cells = g_string_new(NULL);
    table->offsets = g_array_new(false, false, sizeof(guint));

    csv_init(&table->parser, 0);
    csv_set_blk_size(&table->parser, PARSER_BLOCK_BYTES);
    csv_set_space_func(&table->parser, is_blank);

    if (key && !read_header(table, key, error))
        return NULL;
    return g_steal_pointer(&table);
}

TableReader *table_open(const char *path, const char *key, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return NULL;

    TableReader *table = table_start(input, key, error);
    if (table)
        table->owned_input = g_steal_pointer(&input);
    return table;
}

void table_free(TableReader *table)
{
    if (!table)
        return;

    csv_free(&table->parser);
    input_free(table->owned_input);
    g_ptr_array_unref(table->header);
    g_string_free(table->cells, true);
    g_array_unref(table->offsets);
    g_free(table);
}

const GPtrArray *table_header(const TableReader *table)
{
    return table->header;
}

int table_column(const TableReader *table, const char *names)
{
    g_auto(GStrv) choices = g_strsplit(names, "|", -1);

    for (char **name = choices; *name; name++) {
        int column = strings_find(table->header, *name);
        if (column >= 0)
            return column;
    }
    return -1;
}

bool table_require(const TableReader *table, const char *names, int *columns, GError **error)
{
    g_auto(GStrv) wanted = g_strsplit(names, " ", -1);

    for (size_t i = 0; wanted[i]; i++) {
        columns[i] = table_column(table, wanted[i]);
        if (columns[i] < 0)
            return fail(error, "%s: the column '%.*s' is missing", input_path(table->input),
                        (int)strcspn(wanted[i], "|"), wanted[i]);
    }
    return true;
}

void table_allow_ragged(TableReader *table)
{
    table->ragged = true;
}

bool table_failed(const TableReader *table)
{
    return table->failed;
}

size_t table_width(const TableReader *table)
{
    return table->offsets->len;
}

size_t table_line(const TableReader *table)
{
    return table->row_line;
}

const char *table_text(const TableReader *table, int column)
{
    if (column < 0 || (size_t)column >= table_width(table))
        return "";

    const char *text = table->cells->str + g_array_index(table->offsets, guint, column);
    bool is_escaped_formula = *text == '\'' && dialect_looks_like_formula(text);
    return is_escaped_formula ? text + 1 : text;
}

bool table_bad_cell(const TableReader *table, int column, const char *expected, GError **error)
{
    return fail(error, "%s:%zu: column '%s' holds '%.60s'; expected %s", input_path(table->input),
                table->row_line, (char *)table->header->pdata[column], table_text(table, column),
                expected);
}

static bool ambiguous_cell(const TableReader *table, int column, GError **error)
{
    return table_bad_cell(table, column,
                          "a number whose mark cannot stand for both decimals and thousands; save "
                          "the table without thousands marks",
                          error);
}

static bool read_ambiguous(const TableReader *table, int column, double *number, GError **error)
{
    const char *text = table_text(table, column);
    char mark = table->decimal_mark;

    /* Commas between cells come with decimal points, and semicolons with decimal commas. */
    if (!mark && table->separator == ',' && strchr(text, '.'))
        mark = '.';
    if (!mark && table->separator == ';' && strchr(text, ','))
        mark = ',';

    if (!mark)
        return ambiguous_cell(table, column, error);
    return grouped_to_number(text, mark, number);
}

bool table_number(const TableReader *table, int column, double *number, GError **error)
{
    const char *text = table_text(table, column);
    if (grouped_is_ambiguous(text))
        return read_ambiguous(table, column, number, error);
    if (text_to_number(text, number))
        return true;

    *number = NAN;
    if (!*text || g_ascii_strcasecmp(text, "na") == 0 || g_ascii_strcasecmp(text, "n/a") == 0)
        return true;

    if (grouped_to_number(text, ',', number) || grouped_to_number(text, '.', number))
        return true;
    return table_bad_cell(table, column, "a number", error);
}

bool table_count(const TableReader *table, int column, double *number, GError **error)
{
    if (!table_number(table, column, number, error))
        return false;

    /* 1.000 may be a thousand, even where decimals have a point. */
    if (grouped_is_ambiguous(table_text(table, column)) && *number < 1000)
        return ambiguous_cell(table, column, error);
    if (*number < 0)
        return table_bad_cell(table, column, "a number, 0 or more", error);
    return true;
}

bool table_required_count(const TableReader *table, int column, double *number, GError **error)
{
    if (!table_count(table, column, number, error))
        return false;
    return table_amount(table, column, number, error);
}

bool table_amount(const TableReader *table, int column, double *number, GError **error)
{
    if (!table_number(table, column, number, error))
        return false;
    if (isnan(*number) || *number < 0)
        return table_bad_cell(table, column, "a number, 0 or more", error);
    return true;
}

bool table_bool(const TableReader *table, int column, bool *value, GError **error)
{
    if (!text_to_bool(table_text(table, column), value))
        return table_bad_cell(table, column, "1 or 0 (or yes, no, true, false)", error);
    return true;
}

void table_copy_cell(GString *out, const TableReader *table, int column)
{
    const char *text = table_text(table, column);
    bool has_other_marks = strchr(text, ',') || (table->decimal_mark == ',' && strchr(text, '.'));
    double number;
    if (!has_other_marks || !table_number(table, column, &number, NULL)) {
        table_put_text(out, text);
        return;
    }

    /* Where a point in place of the comma gives the same number, all its digits are kept. */
    g_autofree char *pointed = g_strdelimit(g_strdup(text), ",", '.');
    double as_decimal;
    if (text_to_number(pointed, &as_decimal) && as_decimal == number)
        table_put_text(out, pointed);
    else
        table_put_number(out, number);
}
