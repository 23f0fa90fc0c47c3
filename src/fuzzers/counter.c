#include "fuzzers/counter.h"

#include "base/files.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "binary/symbols.h"

#include <unistd.h>

/* More is no count, but a sign of another layout. */
#define LARGEST_COUNT ((guint64)1 << 44)

struct Counter {
    int memory;
    guint64 pointer, offset;
};

CounterPlaces *counter_places_new(void)
{
    return string_map_new(NULL);
}

void counter_places_free(CounterPlaces *places)
{
    g_hash_table_unref(places);
}

/* As an offset in the file, were the variable laid out like the code; or 0. */
static gsize place_in(CounterPlaces *places, const MappedCode *code, const char *symbol)
{
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %s", code->inode, code->path);
    if (!g_hash_table_contains(places, key)) {
        g_autoptr(DebugInfo) info = debug_info_open(code->path);
        guint64 address = info ? symbols_address(info, symbol) : 0;
        g_hash_table_insert(places, g_strdup(key),
                            GSIZE_TO_POINTER(address ? address - symbols_code_shift(info) : 0));
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(places, key));
}

Counter *counter_new(CounterPlaces *places, const Fuzzer *fuzzer, GPid pid)
{
    g_autofree char *target = path_resolve(fuzzer->target, NULL);
    g_autoptr(GArray) mapped = process_mapped_code(pid);

    for (guint i = 0; i < mapped->len; i++) {
        const MappedCode *code = &g_array_index(mapped, MappedCode, i);
        if (!g_str_equal(code->path, target))
            continue;

        gsize place = place_in(places, code, fuzzer->kind->counter_symbol);
        Counter *counter = g_new(Counter, 1);
        *counter = (Counter){.memory = place ? memory_open(pid, false) : -1,
                             .pointer = code->start - code->offset + place,
                             .offset = fuzzer->kind->counter_offset};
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
    gsize object = 0, count = 0;
    if (counter->memory >= 0 &&
        memory_read(counter->memory, counter->pointer, &object, sizeof object) && object)
        memory_read(counter->memory, object + counter->offset, &count, sizeof count);
    return count < LARGEST_COUNT ? count : 0;
}
