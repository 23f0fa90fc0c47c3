#include "crash/frame.h"

#include "base/files.h"
#include "program/function_index.h"

#include <string.h>

#define DIGITS "0123456789"
#define RUST_HASH_MARK "::h"
#define RUST_HASH_DIGITS 16
/* ThreadSanitizer's word for a name or file that it does not know. */
#define TSAN_UNKNOWN "<null>"

void frame_clear(void *data)
{
    Frame *frame = data;

    g_free(frame->function);
    g_free(frame->file);
    g_free(frame->module);
}

static bool is_number(const char *text)
{
    return *text && text[strspn(text, DIGITS)] == '\0';
}

/* Cuts ":line" or ":line:column" off the end, and returns the line. */
static unsigned cut_position(char *location)
{
    unsigned line = 0;

    for (int i = 0; i < 2; i++) {
        char *colon = strrchr(location, ':');
        if (!colon || !is_number(colon + 1))
            break;

        line = (unsigned)g_ascii_strtoull(colon + 1, NULL, 10);
        *colon = '\0';
    }
    return line;
}

/* Cuts " (module+0x1) (BuildId: 1)" off the end, and returns "module+0x1" or NULL. */
static char *cut_module(char *text)
{
    char *build_id = strstr(text, " (BuildId: ");
    if (build_id)
        *build_id = '\0';

    char *offset = g_strrstr(text, "+0x");
    if (!offset || !g_str_has_suffix(text, ")"))
        return NULL;
    char *opening = g_strrstr_len(text, offset - text, " (");
    if (!opening)
        return NULL;

    *opening = '\0';
    const char *module = opening + strlen(" (");
    return g_strndup(module, strlen(module) - strlen(")"));
}

/* The first slash that is not that of C++'s "operator/", or else the end of the text. */
static const char *first_slash_of_path(const char *text)
{
    const char *slash = strchrnul(text, '/');
    if (!*slash)
        return slash;

    size_t before = slash - text;
    if (before >= strlen("operator") && g_str_has_prefix(slash - strlen("operator"), "operator"))
        return strchrnul(slash + 1, '/');
    return slash;
}

static bool starts_with_qualifier(const char *text)
{
    return g_str_has_prefix(text, " const ") || g_str_has_prefix(text, " & ") ||
           g_str_equal(text, " const");
}

/* Names and paths can both hold blanks. A name ends at the first blank after its last bracket. */
static size_t name_length(const char *text)
{
    /* A file such as <stdin> is no template's bracket. */
    const char *last_blank = strrchr(text, ' ');
    if (last_blank && last_blank[1] == '<')
        return last_blank - text;

    const char *slash = first_slash_of_path(text);
    const char *end = text;
    for (const char *at = text; at < slash; at++)
        if (*at == ')' || *at == '>')
            end = at + 1;

    end += strcspn(end, " ");
    while (starts_with_qualifier(end))
        end += 1 + strcspn(end + 1, " ");
    return end - text;
}

/* The hash at the end of a Rust name differs from build to build. Returns whether there was one. */
static bool cut_rust_hash(char *name)
{
    char *mark = g_strrstr(name, RUST_HASH_MARK);
    if (!mark)
        return false;

    const char *hash = mark + strlen(RUST_HASH_MARK);
    if (strlen(hash) != RUST_HASH_DIGITS || strspn(hash, DIGITS "abcdef") != RUST_HASH_DIGITS)
        return false;

    *mark = '\0';
    return true;
}

/* In Rust, Go and Zig, a name's dots and angle brackets are no clone suffix and no template. */
static char *plain_name(char *name, const char *file)
{
    bool had_hash = cut_rust_hash(name);
    bool is_rust = had_hash || g_str_has_suffix(file, ".rs");
    bool is_go = g_str_has_suffix(file, ".go") || g_str_has_prefix(name, "runtime.");
    bool is_zig = g_str_has_suffix(file, ".zig");

    if (is_rust || is_go || is_zig)
        return g_strdup(name);
    return function_plain_name(name);
}

/* `text` is "NAME", "NAME FILE:LINE" or, from ThreadSanitizer, "NAME <null>". */
static void read_name_and_file(char *text, bool has_file, Frame *frame)
{
    if (g_str_has_suffix(text, " " TSAN_UNKNOWN)) {
        text[strlen(text) - strlen(" " TSAN_UNKNOWN)] = '\0';
        has_file = false;
    }

    size_t length = has_file ? name_length(text) : strlen(text);
    const char *location = text + length;
    if (*location == ' ')
        location++;
    frame->file = g_strdup(location);
    frame->line = cut_position(frame->file);

    text[length] = '\0';
    frame->is_named = *text && !g_str_equal(text, TSAN_UNKNOWN);
    if (frame->is_named)
        frame->function = plain_name(text, frame->file);
}

/* The last "#N " counts, since a prefix can hold one too, as Docker's does. */
static const char *find_number(const char *line, FrameStyle style)
{
    const char *found = NULL;

    for (const char *mark = strchr(line, '#'); mark; mark = strchr(mark + 1, '#')) {
        const char *digits = mark + 1;
        const char *after = digits + strspn(digits, DIGITS);
        if (after == digits || *after != ' ')
            continue;

        const char *next_word = after + strspn(after, " ");
        if (style == FRAME_WITHOUT_ADDRESS || g_str_has_prefix(next_word, "0x"))
            found = digits;
    }
    return found;
}

/* What follows "0x55d1 in ", or "" for a bare address. */
static char *skip_address(char *text)
{
    char *after = text + strcspn(text, " ");

    if (g_str_has_prefix(after, " in "))
        return after + strlen(" in ");
    return after + strlen(after);
}

bool frame_parse(const char *line, FrameStyle style, unsigned *number, Frame *frame)
{
    const char *digits = find_number(line, style);
    if (!digits)
        return false;
    *number = (unsigned)g_ascii_strtoull(digits, NULL, 10);

    g_autofree char *copy = g_strdup(digits + strspn(digits, DIGITS));
    g_autofree char *module = cut_module(copy);
    char *text = copy + strspn(copy, " ");
    bool has_address = g_str_has_prefix(text, "0x");
    if (!has_address && !module)
        return false;

    *frame = (Frame){.number = *number};
    if (has_address)
        text = skip_address(text);
    /* Only ThreadSanitizer gives both a file and a module. */
    bool has_file = !has_address || !module;
    read_name_and_file(text, has_file, frame);

    if (!frame->is_named)
        frame->function = g_strdup(module ? path_name(module) : "<unknown module>");

    const char *offset = module ? g_strrstr(module, "+0x") : NULL;
    frame->module = offset ? g_strndup(module, offset - module) : g_strdup("");
    frame->offset = offset ? g_ascii_strtoull(offset + 1, NULL, 16) : 0;
    return true;
}

Frame frame_of_place(const char *place)
{
    /* A logger's prefix ends where an absolute path starts, or else at the last blank. */
    const char *prefix_end = g_strrstr(place, " /");
    if (!prefix_end && *place != '/')
        prefix_end = strrchr(place, ' ');
    const char *location = prefix_end ? prefix_end + 1 : place;

    Frame frame = {.file = g_strdup(location), .module = g_strdup("")};
    frame.line = cut_position(frame.file);
    frame.function = g_strdup_printf("%s:%u", path_name(frame.file), frame.line);
    return frame;
}
