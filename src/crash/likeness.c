#include "crash/likeness.h"

#include "base/files.h"

#include <string.h>

/* A shorter shape of a statement, such as "a=a;", is part of many others. */
#define TELLING_SHAPE_LENGTH 8

/* With one letter for each name in it. */
static char *shape_of(const char *statement)
{
    g_autoptr(GRegex) name = g_regex_new("\\b[A-Za-z_]\\w*", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(name, statement, -1, 0, "a", 0, NULL);
}

bool statements_are_alike(const char *one, const char *other)
{
    if (strstr(one, other) || strstr(other, one))
        return true;

    size_t length = strlen(one);
    size_t other_length = strlen(other);
    size_t head = 0;
    size_t tail = 0;
    while (one[head] == other[head])
        head++;
    while (head + tail < MIN(length, other_length) &&
           one[length - tail - 1] == other[other_length - tail - 1])
        tail++;

    g_autofree char *shape = shape_of(one);
    g_autofree char *other_shape = shape_of(other);
    if (3 * (head + tail) >= 2 * MAX(length, other_length) || g_str_equal(shape, other_shape))
        return true;
    return MIN(strlen(shape), strlen(other_shape)) >= TELLING_SHAPE_LENGTH &&
           (strstr(shape, other_shape) || strstr(other_shape, shape));
}

bool crashes_are_one_bug(const Testcase *earlier, const Testcase *later, bool survives)
{
    bool has_its_kind = g_str_equal(earlier->kind, later->kind);
    bool has_its_family =
        *earlier->family ? g_str_equal(earlier->family, later->family) : has_its_kind;

    /* Whether a wild pointer comes near null differs from build to build. */
    if (!has_its_family &&
        !(has_its_kind && earlier->access == later->access && g_str_equal(later->kind, "SEGV")))
        return false;

    bool has_its_text = *earlier->statement && g_str_equal(earlier->statement, later->statement);
    if (g_str_equal(earlier->function, later->function))
        return has_its_text ||
               (!survives && statements_are_alike(earlier->statement, later->statement));
    if (survives || earlier->size != later->size)
        return false;

    /* Without lines, as in a stripped binary, a function is an address that each build moves. */
    if (!earlier->line || !later->line)
        return has_its_kind && earlier->line == later->line;
    if (*earlier->statement && *later->statement)
        return has_its_text;
    return earlier->line == later->line &&
           g_str_equal(path_name(earlier->file), path_name(later->file));
}
