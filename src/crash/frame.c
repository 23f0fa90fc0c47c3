#include "crash/frame.h"

#include "base/files.h"
#include "program/function_index.h"

#include <string.h>

#define DIGITS "0123456789"
#define RUST_HASH_DIGITS 16

void frame_clear(void *data)
{
    Frame *frame = data;
    g_free(frame->function);
    g_free(frame->file);
    g_free(frame->module);
}

/* Cuts ":line" or ":line:column" off the end, and returns the line. */
static unsigned cut_position(char *location)
{
    unsigned line = 0;

    for (int i = 0; i < 2; i++) {
        char *colon = strrchr(location, ':');
        if (!colon || !colon[1] || colon[1 + strspn(colon + 1, DIGITS)])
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
    return g_strndup(opening + 2, strlen(opening + 2) - 1);
}

/* Names and paths can both hold blanks. A name ends at the first blank after its last bracket. */
static size_t name_length(const char *text)
{
    const char *slash = strchrnul(text, '/');
    if (slash - text >= 8 && g_str_has_prefix(slash - 8, "operator"))
        slash = strchrnul(slash + 1, '/');

    const char *end = text;
    for (const char *c = text; c < slash; c++)
        if (*c == ')' || *c == '>')
            end = c + 1;

    end += strcspn(end, " ");
    while (g_str_has_prefix(end, " const ") || g_str_has_prefix(end, " & ") ||
           g_str_equal(end, " const"))
        end += 1 + strcspn(end + 1, " ");
    return end - text;
}

/* Rust's hash differs from build to build. Its and Go's names hold dots and angle brackets that
 * are no clone suffix and no template. */
static char *plain_name(char *name, const char *file)
{
    char *hash = g_strrstr(name, "::h");
    bool has_hash = hash && strlen(hash + 3) == RUST_HASH_DIGITS &&
                    strspn(hash + 3, DIGITS "abcdef") == RUST_HASH_DIGITS;
    if (has_hash)
        *hash = '\0';

    if (has_hash || g_str_has_suffix(file, ".rs") || g_str_has_suffix(file, ".go") ||
        g_str_has_suffix(file, ".zig") || g_str_has_prefix(name, "runtime."))
        return g_strdup(name);
    return function_plain_name(name);
}

/* `text` is "NAME", "NAME FILE:LINE" or, from ThreadSanitizer, "NAME <null>". */
static void read_name_and_file(char *text, bool has_file, Frame *frame)
{
    if (g_str_has_suffix(text, " <null>")) {
        text[strlen(text) - strlen(" <null>")] = '\0';
        has_file = false;
    }

    size_t length = has_file ? name_length(text) : strlen(text);
    frame->file = g_strdup(text + length + (text[length] == ' '));
    frame->line = cut_position(frame->file);

    text[length] = '\0';
    frame->is_named = *text && !g_str_equal(text, "<null>");
    if (frame->is_named)
        frame->function = plain_name(text, frame->file);
}

/* The last "#N " counts, since a prefix can hold one too, as Docker's does. */
static const char *find_number(const char *line, FrameStyle style)
{
    const char *found = NULL;

    for (const char *at = line; (at = strchr(at, '#')); at++) {
        const char *after = at + 1 + strspn(at + 1, DIGITS);
        if (after == at + 1 || *after != ' ')
            continue;
        if (style == FRAME_WITHOUT_ADDRESS || g_str_has_prefix(after + strspn(after, " "), "0x"))
            found = at + 1;
    }
    return found;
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

    *frame = (Frame){0};
    if (has_address) {
        text += strcspn(text, " ");
        text += g_str_has_prefix(text, " in ") ? strlen(" in ") : strlen(text);
    }
    read_name_and_file(text, !has_address || !module, frame);

    if (!frame->is_named)
        frame->function = g_strdup(module ? path_name(module) : "<unknown module>");
    frame->module = module ? g_strndup(module, g_strrstr(module, "+0x") - module) : g_strdup("");
    return true;
}

Frame frame_of_place(const char *place)
{
    /* A logger's prefix ends where an absolute path starts, or else at the last blank. */
    const char *prefix_end = g_strrstr(place, " /");
    if (!prefix_end && *place != '/')
        prefix_end = strrchr(place, ' ');

    Frame frame = {.file = g_strdup(prefix_end ? prefix_end + 1 : place), .module = g_strdup("")};
    frame.line = cut_position(frame.file);
    frame.function = g_strdup_printf("%s:%u", path_name(frame.file), frame.line);
    return frame;
}
