#include "fuzz/fuzzers/counter.h"

#include "base/files.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "fuzz/binary/symbols.h"

#include <unistd.h>

/* A larger number is no count, but a sign that this fuzzer's object has another layout. */
#define LARGEST_COUNT ((guint64)1 << 44)

struct Counter {
    int memory;              /* the process's, as an open file; or -1 */
    guint64 pointer_address; /* of the global pointer to the fuzzer's object */
    guint64 count_offset;    /* within that object */
};

CounterCache *counter_cache_new(void)
{
    return string_map_new(NULL);
}

void counter_cache_free(CounterCache *cache)
{
    if (cache)
        g_hash_table_unref(cache);
}

/* The offset in the file that the symbol would have if it were mapped like the code; or 0. */
static gsize read_symbol_offset(const char *path, const char *symbol)
{
    g_autoptr(DebugInfo) info = debug_info_open(path);
    if (!info)
        return 0;

    guint64 address = symbols_address(info, symbol);
    if (!address)
        return 0;
    return address - symbols_code_shift(info);
}

static gsize cached_symbol_offset(CounterCache *cache, const MappedCode *code, const char *symbol)
{
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %s", code->inode, code->path);

    if (!g_hash_table_contains(cache, key)) {
        gsize offset = read_symbol_offset(code->path, symbol);
        g_hash_table_insert(cache, g_strdup(key), GSIZE_TO_POINTER(offset));
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(cache, key));
}

Counter *counter_new(CounterCache *cache, const Fuzzer *fuzzer, GPid pid)
{
    g_autofree char *target = path_resolve(fuzzer->target, NULL);
    g_autoptr(GArray) mapped = process_mapped_code(pid);

    for (guint i = 0; i < mapped->len; i++) {
        const MappedCode *code = &g_array_index(mapped, MappedCode, i);
        if (!g_str_equal(code->path, target))
            continue;

        gsize symbol_offset = cached_symbol_offset(cache, code, fuzzer->kind->counter_symbol);
        Counter *counter = g_new(Counter, 1);
        *counter = (Counter){.memory = -1,
                             .pointer_address = code->start - code->offset + symbol_offset,
                             .count_offset = fuzzer->kind->counter_offset};
        if (symbol_offset)
            counter->memory = memory_open(pid, false);
        return counter;
    }
    return NULL;
}

void counter_free(Counter *counter)
{
    if (counter && counter->memory >= 0)
        close(counter->memory);
    g_free(counter);
}

guint64 counter_read(const Counter *counter)
{
    if (counter->memory < 0)
        return 0;

    gsize object = 0;
    if (!memory_read(counter->memory, counter->pointer_address, &object, sizeof object) || !object)
        return 0;

    gsize count = 0;
    memory_read(counter->memory, object + counter->count_offset, &count, sizeof count);
    return count < LARGEST_COUNT ? count : 0;
}
