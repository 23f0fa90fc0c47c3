#include "fuzz/exec/probe_map.h"

#include "fuzz/runtime/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* A counter in the shared file, and the probe that it counts for. */
typedef struct {
    volatile uint64_t *count;
    Probe *probe;
} Slot;

struct ProbeMap {
    MapHeader *header;
    uint64_t known_bytes; /* the modules up to here have their slots */
    GArray *slots;
    CoverageMap *coverage_map;
};

/* Gives an empty file its header and its size, and maps it. MAP_FAILED with errno set otherwise. */
static MapHeader *map_empty_file(int file)
{
    MapHeader empty = {.magic = LAYOUT_MAGIC, .used = sizeof empty};
    if (write(file, &empty, sizeof empty) != sizeof empty)
        return MAP_FAILED;
    if (ftruncate(file, MAP_BYTES) != 0)
        return MAP_FAILED;
    return mmap(NULL, MAP_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

ProbeMap *probe_map_new(const char *path, GError **error)
{
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        return fail_null(error, "%s: %s", path, g_strerror(errno));

    MapHeader *header = map_empty_file(file);
    int cause = errno;
    close(file);
    if (header == MAP_FAILED)
        return fail_null(error, "%s: %s", path, g_strerror(cause));

    ProbeMap *map = g_new(ProbeMap, 1);
    *map = (ProbeMap){.header = header,
                      .known_bytes = sizeof *header,
                      .slots = g_array_new(false, false, sizeof(Slot)),
                      .coverage_map = coverage_map_new()};
    return map;
}

void probe_map_free(ProbeMap *map)
{
    if (!map)
        return;

    munmap(map->header, MAP_BYTES);
    g_array_unref(map->slots);
    coverage_map_free(map->coverage_map);
    g_free(map);
}

/* The module's list of probes follows its counts. */
static void add_slots(ProbeMap *map, const ModuleHeader *module, uint64_t *counts)
{
    g_autoptr(GPtrArray) probes =
        coverage_map_add_list(map->coverage_map, counts + module->probes, module->list_bytes);

    for (guint i = 0; i < MIN(probes->len, module->probes); i++) {
        Slot slot = {.count = &counts[i], .probe = probes->pdata[i]};
        g_array_append_val(map->slots, slot);
    }
}

/* A target with a memory error can write anything into the file, so each header is copied first
 * and then checked. */
static void add_new_modules(ProbeMap *map)
{
    uint64_t used = MIN(__atomic_load_n(&map->header->used, __ATOMIC_ACQUIRE), MAP_BYTES);

    while (map->known_bytes + sizeof(ModuleHeader) <= used) {
        char *start = (char *)map->header + map->known_bytes;
        ModuleHeader module = *(ModuleHeader *)start;
        if (module.magic != LAYOUT_MAGIC || map->known_bytes + bytes_in_map(&module) > used)
            return;

        add_slots(map, &module, (uint64_t *)(start + sizeof module));
        map->known_bytes += bytes_in_map(&module);
    }
}

CoverageMap *probe_map_read(ProbeMap *map)
{
    add_new_modules(map);

    /* One input can pass several copies of a header's function, so the highest count is taken and
     * not the sum. */
    for (guint i = 0; i < map->slots->len; i++) {
        const Slot *slot = &g_array_index(map->slots, Slot, i);
        slot->probe->inputs = MAX(slot->probe->inputs, *slot->count);
    }

    map->coverage_map->inputs = map->header->inputs;
    return map->coverage_map;
}

guint64 probe_map_inputs(const ProbeMap *map)
{
    return map->header->inputs;
}

void probe_map_clear(ProbeMap *map)
{
    add_new_modules(map);

    for (guint i = 0; i < map->slots->len; i++)
        *g_array_index(map->slots, Slot, i).count = 0;
    map->header->inputs = 0;
    coverage_map_clear_counts(map->coverage_map);
}
