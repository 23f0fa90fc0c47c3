#include "advice/allowlist.h"

#include "base/text.h"
#include "program/function_index.h"
#include "source/flags.h"

#include <string.h>

/* clang inlines a larger function only into its sole caller. */
#define MAX_INLINED_LINES 60
/* AFL++ skips a pattern that is longer than the symbol, and each part costs a star. */
#define MAX_PARTS 3
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* A mangled name holds each part after its length. AFL++ itself puts a star before a pattern. */
static char *mangled_pattern(const char *plain)
{
    g_auto(GStrv) parts = g_strsplit(plain, "::", -1);
    guint count = g_strv_length(parts);
    GString *pattern = g_string_new(NULL);

    for (guint i = count - MIN(count, MAX_PARTS); i < count; i++) {
        bool is_constructor = i > 0 && g_str_equal(parts[i - 1], parts[i]);
        bool is_operator = g_str_has_prefix(parts[i], "operator") &&
                           !g_ascii_isalnum(parts[i][8]) && parts[i][8] != '_';
        if (!is_constructor && !is_operator && *parts[i] != '~')
            g_string_append_printf(pattern, "%zu%s*", strlen(parts[i]), parts[i]);
    }

    /* An operator outside any class has a code of two letters. */
    if (!pattern->len)
        g_string_append(pattern, "_Z[a-z]*");
    else
        g_strcanon(pattern->str, NAME_CHARACTERS "*", '?');
    return g_string_free(pattern, false);
}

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

static bool has_cpp(const Facts *facts)
{
    for (size_t row = 0; row < facts->dataset->rows; row++) {
        const RowName *name = facts_name(facts, row);
        if (file_is_cpp(name->file) || strchr(name->function, ':'))
            return true;
    }
    return false;
}

/* For each row, its callers that the compiler sees together with it. */
static GPtrArray *near_callers(const Facts *facts)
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

static GArray *with_hosts(const Facts *facts, const guint32 *rows, size_t count)
{
    g_autoptr(GPtrArray) callers = near_callers(facts);
    g_autofree bool *is_listed = g_new0(bool, callers->len);
    GArray *all = g_array_append_vals(g_array_new(false, false, sizeof(guint32)), rows, count);
    for (size_t i = 0; i < count; i++)
        is_listed[rows[i]] = true;

    for (guint i = 0; i < all->len; i++) {
        guint32 row = g_array_index(all, guint32, i);
        const GArray *hosts = callers->pdata[row];
        if (hosts->len > 1 && facts_lines(facts, row) > MAX_INLINED_LINES)
            continue;

        for (guint j = 0; j < hosts->len; j++) {
            guint32 host = g_array_index(hosts, guint32, j);
            if (!is_listed[host])
                g_array_append_val(all, host);
            is_listed[host] = true;
        }
    }
    return all;
}

GString *allowlist_write(const Facts *facts, const guint32 *rows, size_t count, size_t *hosts)
{
    g_autoptr(GArray) all = with_hosts(facts, rows, count);
    *hosts = all->len - count;

    GString *out = g_string_new(NULL);
    g_autoptr(GHashTable) listed = string_map_new(NULL);
    bool is_cpp = has_cpp(facts), is_near_harness = false;
    for (guint i = 0; i < all->len; i++) {
        guint32 row = g_array_index(all, guint32, i);
        add_function(out, listed, facts_name(facts, row), is_cpp);
        is_near_harness |= !file_is_source(facts_name(facts, row)->file) &&
                           facts_value(facts, "call_depth", row) == 1;
    }

    /* A harness has no row as a rule, but a header's functions are inlined into it too. */
    if (is_near_harness)
        add_pattern(out, listed, g_strdup("LLVMFuzzerTestOneInput"));
    return out;
}
