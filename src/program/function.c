#include "program/function.h"

#include <string.h>

void function_free(Function *function)
{
    if (!function)
        return;
    g_free(function->key);
    g_free(function->file);
    g_free(function->name);
    g_free(function->parameters);
    g_clear_pointer(&function->access_lines, g_array_unref);
    g_strfreev(function->callees);
    g_strfreev(function->references);
    g_free(function);
}

static GVariant *numbers_variant(const void *numbers, size_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, numbers, count, sizeof(guint32));
}

GVariant *function_to_variant(const Function *f)
{
    return g_variant_new(
        "(^ay^ay^ay^ayuuub@au@au^aay^aay)", f->key, f->file, f->name, f->parameters, f->first_line,
        f->line, f->end_line, f->is_global, numbers_variant(f->counts, N_COUNTS),
        numbers_variant(f->access_lines->data, f->access_lines->len), f->callees, f->references);
}

Function *function_from_variant(GVariant *variant)
{
    g_autoptr(Function) f = g_new0(Function, 1);
    g_autoptr(GVariant) counts = NULL;
    g_autoptr(GVariant) accesses = NULL;
    gboolean is_global;
    g_variant_get(variant, "(^ay^ay^ay^ayuuub@au@au^aay^aay)", &f->key, &f->file, &f->name,
                  &f->parameters, &f->first_line, &f->line, &f->end_line, &is_global, &counts,
                  &accesses, &f->callees, &f->references);
    f->is_global = is_global;
    gsize count;
    const guint32 *numbers = g_variant_get_fixed_array(counts, &count, sizeof(guint32));
    if (count != N_COUNTS)
        return NULL;
    memcpy(f->counts, numbers, sizeof f->counts);
    numbers = g_variant_get_fixed_array(accesses, &count, sizeof(guint32));
    f->access_lines =
        g_array_append_vals(g_array_new(false, false, sizeof(guint32)), numbers, count);
    return g_steal_pointer(&f);
}

static int compare_numbers(const void *a, const void *b)
{
    guint32 left = *(const guint32 *)a, right = *(const guint32 *)b;
    return (left > right) - (left < right);
}

void numbers_make_set(GArray *numbers)
{
    g_array_sort(numbers, compare_numbers);
    guint32 *values = (guint32 *)numbers->data;
    guint kept = 0;
    for (guint i = 0; i < numbers->len; i++)
        if (kept == 0 || values[kept - 1] != values[i])
            values[kept++] = values[i];
    g_array_set_size(numbers, kept);
}

static int compare_place(const Function *function, const char *file, guint32 line)
{
    int order = strcmp(function->file, file);
    return order ? order : compare_numbers(&function->first_line, &line);
}

static int compare_functions(const void *a, const void *b)
{
    const Function *left = *(Function *const *)a, *right = *(Function *const *)b;
    int order = compare_place(left, right->file, right->first_line);
    return order ? order : strcmp(left->key, right->key);
}

void functions_sort(GPtrArray *functions)
{
    g_ptr_array_sort(functions, compare_functions);
}

gssize functions_find_line(const GPtrArray *functions, const char *file, guint32 line)
{
    size_t low = 0, high = functions->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_place(functions->pdata[middle], file, line) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- > 0) {
        const Function *function = functions->pdata[low];
        if (!g_str_equal(function->file, file))
            break;
        if (!function->is_global)
            return function->listed && line <= function->end_line ? (gssize)low : -1;
    }
    return -1;
}
