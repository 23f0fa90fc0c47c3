#include "predict/advice/allowlist.h"

#include "base/text.h"
#include "predict/source/flags.h"
#include "program/function_index.h"

#include <string.h>

/* clang inlines a larger function only into its sole caller. */
#define MAX_INLINED_LINES 60
/* AFL++ skips a pattern that is longer than the symbol, and each part costs a star. */
#define MAX_PARTS 3
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static bool is_operator(const char *part)
{
    if (!g_str_has_prefix(part, "operator"))
        return false;

    char next = part[strlen("operator")];
    return !g_ascii_isalnum(next) && next != '_';
}

/* A name mangled for the Itanium C++ ABI holds each part after its length, but has codes for
 * constructors, destructors and operators. AFL++ itself puts a star before a pattern. */
static char *mangled_pattern(const char *plain)
{
    g_auto(GStrv) parts = g_strsplit(plain, "::", -1);
    guint count = g_strv_length(parts);
    GString *pattern = g_string_new(NULL);

    for (guint i = count - MIN(count, MAX_PARTS); i < count; i++) {
        bool is_constructor = i > 0 && g_str_equal(parts[i - 1], parts[i]);
        bool is_destructor = parts[i][0] == '~';
        if (!is_constructor && !is_destructor && !is_operator(parts[i]))
            g_string_append_printf(pattern, "%zu%s*", strlen(parts[i]), parts[i]);
    }

    /* An operator outside any class leaves no part; its code is two small letters. */
    if (!pattern->len)
        g_string_append(pattern, "_Z[a-z]*");
    else
        g_strcanon(pattern->str, NAME_CHARACTERS "*", '?');
    return g_string_free(pattern, false);
}

/* Takes over `pattern`, and writes it unless it is listed already. */
static void add_pattern(GString *out, GHashTable *listed, char *pattern)
{
    if (g_hash_table_add(listed, pattern))
        g_string_append_printf(out, "fun: %s\n", pattern);
}

/* In C++, a name without a scope is mangled unless it is extern "C". */
static void add_function(GString *out, GHashTable *listed, const RowName *name, bool has_cpp)
{
    g_autofree char *plain = function_plain_name(name->function);
    bool is_mangled = strpbrk(name->function, ":(") != NULL;

    if (is_mangled || (has_cpp && !g_str_has_suffix(name->file, ".c")))
        add_pattern(out, listed, mangled_pattern(plain));
    if (!is_mangled)
        add_pattern(out, listed, g_strcanon(g_strdup(plain), NAME_CHARACTERS, '?'));
}

static bool table_has_cpp(const Facts *facts)
{
    for (size_t row = 0; row < facts->dataset->rows; row++) {
        const RowName *name = facts_name(facts, row);
        if (file_is_cpp(name->file) || strchr(name->function, ':'))
            return true;
    }
    return false;
}

/* For each row, the callers that the compiler sees together with it: those in the same file, or all
 * of them for a function in a header. */
static GPtrArray *callers_in_same_unit(const Facts *facts)
{
    g_autoptr(GPtrArray) links = facts_links(facts);
    GPtrArray *callers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (callers->len < links->len)
        g_ptr_array_add(callers, g_array_new(false, false, sizeof(guint32)));

    for (guint32 caller = 0; caller < links->len; caller++) {
        const GArray *callees = links->pdata[caller];

        for (guint i = 0; i < callees->len; i++) {
            guint32 callee = g_array_index(callees, guint32, i);
            const char *file = facts_name(facts, callee)->file;
            if (!file_is_source(file) || g_str_equal(file, facts_name(facts, caller)->file))
                g_array_append_val(callers->pdata[callee], caller);
        }
    }
    return callers;
}

/* `rows`, and then all functions that they may end up inlined into, directly or not. */
static GArray *with_inlining_callers(const Facts *facts, const guint32 *rows, size_t count)
{
    g_autoptr(GPtrArray) callers_of = callers_in_same_unit(facts);

    GArray *all = g_array_new(false, false, sizeof(guint32));
    g_array_append_vals(all, rows, count);
    g_autofree bool *is_listed = g_new0(bool, callers_of->len);
    for (size_t i = 0; i < count; i++)
        is_listed[rows[i]] = true;

    for (guint i = 0; i < all->len; i++) {
        guint32 row = g_array_index(all, guint32, i);
        const GArray *callers = callers_of->pdata[row];
        if (callers->len > 1 && facts_lines(facts, row) > MAX_INLINED_LINES)
            continue;

        for (guint j = 0; j < callers->len; j++) {
            guint32 caller = g_array_index(callers, guint32, j);
            if (!is_listed[caller])
                g_array_append_val(all, caller);
            is_listed[caller] = true;
        }
    }
    return all;
}

/* A harness has no row as a rule, but the functions of a header that it calls are inlined into it
 * too. */
static bool may_inline_into_harness(const Facts *facts, const GArray *rows)
{
    for (guint i = 0; i < rows->len; i++) {
        guint32 row = g_array_index(rows, guint32, i);
        bool is_in_header = !file_is_source(facts_name(facts, row)->file);
        if (is_in_header && facts_value(facts, "call_depth", row) == 1)
            return true;
    }
    return false;
}

GString *allowlist_write(const Facts *facts, const guint32 *rows, size_t count,
                         size_t *added_callers)
{
    g_autoptr(GArray) all = with_inlining_callers(facts, rows, count);
    *added_callers = all->len - count;

    GString *out = g_string_new(NULL);
    g_autoptr(GHashTable) listed = string_map_new(NULL);
    bool has_cpp = table_has_cpp(facts);
    for (guint i = 0; i < all->len; i++)
        add_function(out, listed, facts_name(facts, g_array_index(all, guint32, i)), has_cpp);

    if (may_inline_into_harness(facts, all))
        add_pattern(out, listed, g_strdup("LLVMFuzzerTestOneInput"));
    return out;
}
