#include "base/table.h"

#include "base/grouped.h"
#include "base/text.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#define HEADER_SEARCH_LINES 30

struct TableReader {
    Input *input, *owned_input;
    struct csv_parser parser;
    GPtrArray *header;
    GString *cells;  /* each ends in NUL */
    GArray *offsets; /* of each cell in `cells` */
    const char *unparsed;
    size_t unparsed_length, lines_read, row_line;
    char decimal_mark; /* as the first rows show it; 0 when they do not */
    bool row_complete, row_has_text, ragged, failed;
};

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
}

static char *column_name(const char *cell)
{
    char *name = g_strstrip(g_ascii_strdown(cell + strspn(cell, "#\" "), -1));
    return g_strdelimit(g_strchomp(g_strdelimit(name, "\"", ' ')), " -", '_');
}

static bool line_has_column(const char *line, char separator, const char *key)
{
    g_auto(GStrv) cells = g_strsplit(line, (char[]){separator, '\0'}, TABLE_MAX_COLUMNS);
    g_autofree char *names = g_strdelimit(g_strdup(key), "|", ' ');
    for (char **cell = cells; *cell; cell++) {
        g_autofree char *name = column_name(*cell);
        if (text_in(name, names))
            return true;
    }
    return false;
}

static size_t line_length(const char *text, size_t available)
{
    const char *newline = memchr(text, '\n', available);
    size_t length = newline ? (size_t)(newline - text) + 1 : available;
    const char *carriage = memchr(text, '\r', length);
    return carriage && carriage + 1 != newline ? (size_t)(carriage - text) + 1 : length;
}

/* The separator under which some early line holds `key`, or 0. */
static char find_header(const Input *input, const char *key, size_t *lines_above)
{
    size_t left;
    const char *text = input_head(input, &left);
    for (*lines_above = 0; left && *lines_above < HEADER_SEARCH_LINES; ++*lines_above) {
        size_t length = line_length(text, left);
        g_autofree char *line = g_strndup(text, length);
        for (const char *separator = ",;\t|"; *separator; separator++)
            if (line_has_column(line, *separator, key))
                return *separator;
        text += length;
        left -= length;
    }
    return 0;
}

bool table_has_header(const Input *input, const char *key)
{
    size_t lines_above;
    return find_header(input, key, &lines_above) != 0;
}

/* Like input_line, but a lone carriage return ends a line too. */
static const char *next_line(TableReader *table, size_t *length, GError **error)
{
    if (!table->unparsed_length)
        table->unparsed = input_line(table->input, &table->unparsed_length, error);
    const char *line = table->unparsed;
    if (!line)
        return NULL;
    const char *carriage = memchr(line, '\r', table->unparsed_length);
    *length =
        line_length(line, carriage ? MIN((size_t)(carriage - line) + 2, table->unparsed_length)
                                   : table->unparsed_length);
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
    table->row_has_text |= length > 0;
}

static void on_row(int terminator G_GNUC_UNUSED, void *data)
{
    ((TableReader *)data)->row_complete = true;
}

static int is_blank(unsigned char c)
{
    return c == ' ';
}

/* False at the end of the file too. */
static bool read_record(TableReader *table, GError **error)
{
    const char *path = input_path(table->input);
    g_string_truncate(table->cells, 0);
    g_array_set_size(table->offsets, 0);
    table->row_complete = table->row_has_text = false;
    for (size_t bytes = 0, length; !table->row_complete;) {
        g_autoptr(GError) cause = NULL;
        const char *line = next_line(table, &length, &cause);
        if (cause)
            return fail(error, "%s", cause->message);
        if (!line && table->parser.quoted && table->parser.pstate == 2 /* inside a field */)
            return fail(error, "%s:%zu: a quote is never closed", path, table->row_line);
        if (!line)
            return csv_fini(&table->parser, on_cell, on_row, table) == 0 && table->row_complete;
        if (bytes == 0 && (*line == '\n' || *line == '\r'))
            continue;
        if (bytes == 0)
            table->row_line = table->lines_read;
        if ((bytes += length) > TABLE_MAX_RECORD_BYTES)
            return fail(error, "%s:%zu: a row is longer than the limit of %zu MB; is a quote open?",
                        path, table->row_line, TABLE_MAX_RECORD_BYTES >> 20);
        csv_parse(&table->parser, line, length, on_cell, on_row, table);
    }
    return table->offsets->len <= TABLE_MAX_COLUMNS ||
           fail(error, "%s:%zu: more than the limit of %d columns", path, table->row_line,
                TABLE_MAX_COLUMNS);
}

static bool check_width(const TableReader *table, GError **error)
{
    size_t width = table_width(table), expected = table->header->len;
    if (table->ragged || !expected)
        return true;
    while (width > expected && !*table_text(table, (int)width - 1))
        width--;
    return width == expected ||
           fail(error, "%s:%zu: the row has %zu cells and the header has %zu; %s",
                input_path(table->input), table->row_line, table_width(table), expected,
                width < expected ? "is the file cut off?" : "quote cells that hold the separator");
}

bool table_next(TableReader *table, GError **error)
{
    GError *cause = NULL;
    while (read_record(table, &cause))
        if (table->row_has_text) {
            if (check_width(table, &cause))
                return true;
            break;
        }
    if ((table->failed = cause != NULL))
        g_propagate_error(error, cause);
    return false;
}

/* 0.5 or 1.234.567 in any of the first rows settles what 1.800 means. */
static char find_decimal_mark(const Input *input, char separator)
{
    size_t length;
    g_auto(GStrv) cells =
        g_strsplit_set(input_head(input, &length), (char[]){separator, '\r', '\n', '\0'}, -1);
    char found = 0;

    /* The last cell may be cut off. */
    for (char **cell = cells; cell[0] && cell[1]; cell++) {
        char mark = grouped_decimal_mark(g_strstrip(g_strdelimit(*cell, "\"", ' ')));
        if (mark && found && mark != found)
            return 0;
        if (mark)
            found = mark;
    }
    return found;
}

static bool read_header(TableReader *table, const char *key, GError **error)
{
    const char *path = input_path(table->input);
    size_t lines_above, length;
    input_head(table->input, &length);
    if (length == 0)
        return fail(error, "%s: the file is empty", path);
    if (!input_check_text(table->input, error))
        return false;
    char separator = find_header(table->input, key, &lines_above);
    if (!separator) {
        g_autofree char *first = g_strndup(key, strcspn(key, "|"));
        return fail(error, "%s: found no header row with the column '%s'", path, first);
    }
    csv_set_delim(&table->parser, separator);
    while (lines_above--)
        next_line(table, &length, NULL);
    if (separator != ',')
        table->decimal_mark = find_decimal_mark(table->input, separator);
    if (!table_next(table, error))
        return table->failed ? false : fail(error, "%s: the header row is malformed", path);

    size_t width = table_width(table);
    while (!*table_text(table, (int)width - 1) && width > 1)
        width--;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < width; i++) {
        char *name = column_name(table_text(table, (int)i));
        g_ptr_array_add(table->header, name);
        if (*name && !g_hash_table_add(seen, name))
            return fail(error, "%s:%zu: the column '%s' is there twice; remove one", path,
                        table->row_line, name);
    }
    return true;
}

TableReader *table_start(Input *input, const char *key, GError **error)
{
    g_autoptr(TableReader) table = g_new0(TableReader, 1);
    table->input = input;
    table->header = strings_new();
    table->cells = g_string_new(NULL);
    table->offsets = g_array_new(false, false, sizeof(guint));
    csv_init(&table->parser, 0);
    csv_set_blk_size(&table->parser, 65536);
    csv_set_space_func(&table->parser, is_blank);
    return !key || read_header(table, key, error) ? g_steal_pointer(&table) : NULL;
}

TableReader *table_open(const char *path, const char *key, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    TableReader *table = input ? table_start(input, key, error) : NULL;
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
    int column = -1;
    for (char **name = choices; *name && column < 0; name++)
        column = strings_find(table->header, *name);
    return column;
}

bool table_require(const TableReader *table, const char *names, int *columns, GError **error)
{
    g_auto(GStrv) wanted = g_strsplit(names, " ", -1);
    for (size_t i = 0; wanted[i]; i++)
        if ((columns[i] = table_column(table, wanted[i])) < 0)
            return fail(error, "%s: the column '%.*s' is missing", input_path(table->input),
                        (int)strcspn(wanted[i], "|"), wanted[i]);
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
    return text + (*text == '\'' && looks_like_formula(text));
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
    if (!mark && table->parser.delim_char == ',' && strchr(text, '.'))
        mark = '.';
    if (!mark && table->parser.delim_char == ';' && strchr(text, ','))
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
    if (!*text || !g_ascii_strcasecmp(text, "na") || !g_ascii_strcasecmp(text, "n/a"))
        return true;
    return grouped_to_number(text, ',', number) || grouped_to_number(text, '.', number) ||
           table_bad_cell(table, column, "a number", error);
}

bool table_count(const TableReader *table, int column, double *number, GError **error)
{
    if (!table_number(table, column, number, error))
        return false;

    /* 1.000 may be a thousand, even where decimals have a point. */
    if (grouped_is_ambiguous(table_text(table, column)) && *number < 1000)
        return ambiguous_cell(table, column, error);
    return !(*number < 0) || table_bad_cell(table, column, "a number, 0 or more", error);
}

bool table_time(const TableReader *table, int column, double *number, GError **error)
{
    return table_count(table, column, number, error) && table_amount(table, column, number, error);
}

bool table_amount(const TableReader *table, int column, double *number, GError **error)
{
    return table_number(table, column, number, error) &&
           (*number >= 0 || table_bad_cell(table, column, "a number, 0 or more", error));
}

bool table_bool(const TableReader *table, int column, bool *value, GError **error)
{
    return text_to_bool(table_text(table, column), value) ||
           table_bad_cell(table, column, "1 or 0 (or yes, no, true, false)", error);
}

void table_put_text(GString *out, const char *text)
{
    double number;
    size_t length = strlen(text);
    bool quoted =
        strpbrk(text, ",;\t\"\r\n") || (length && (*text == ' ' || text[length - 1] == ' '));
    if (quoted)
        g_string_append_c(out, '"');
    if (looks_like_formula(text) && !text_to_number(text, &number))
        g_string_append_c(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append(out, quoted ? "\"," : ",");
}

void table_put_number(GString *out, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (number >= 0 && number <= 9 && number == (int)number)
        g_string_append_c(out, (char)('0' + (int)number));
    else if (!isnan(number))
        g_string_append(out, g_ascii_formatd(text, sizeof text, "%.10g", number));
    g_string_append_c(out, ',');
}

void table_copy_cell(GString *out, const TableReader *table, int column)
{
    const char *text = table_text(table, column);
    double number;

    bool is_foreign = strchr(text, ',') || (table->decimal_mark == ',' && strchr(text, '.'));

    if (!is_foreign || !table_number(table, column, &number, NULL)) {
        table_put_text(out, text);
        return;
    }
    g_autofree char *pointed = g_strdelimit(g_strdup(text), ",", '.');
    double as_decimal;
    if (text_to_number(pointed, &as_decimal) && as_decimal == number)
        table_put_text(out, pointed);
    else
        table_put_number(out, number);
}

void table_put_header(GString *out, const char *blank_separated_names)
{
    g_autofree char *names = g_strdelimit(g_strdup(blank_separated_names), " ", ',');
    g_string_append_printf(out, "%s\n", names);
}

void table_end_row(GString *out)
{
    out->str[out->len - 1] = '\n';
}
