#include "cover/probe_map.h"

#include "runtime/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    volatile uint64_t *count;
    Probe *probe;
} Slot;

struct ProbeMap {
    MapHeader *header;
    uint64_t known_bytes;
    GArray *slots;
    CoverageMap *coverage_map;
};

ProbeMap *probe_map_new(const char *path, GError **error)
{
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    MapHeader empty = {LAYOUT_MAGIC, sizeof empty, 0};
    bool is_made = file >= 0 && write(file, &empty, sizeof empty) == sizeof empty &&
                   ftruncate(file, MAP_BYTES) == 0;
    MapHeader *header =
        is_made ? mmap(NULL, MAP_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    int cause = errno;
    close(file);
    if (header == MAP_FAILED)
        return fail_null(error, "%s: %s", path, g_strerror(cause));
    return g_memdup2(&(ProbeMap){header, sizeof empty, g_array_new(false, false, sizeof(Slot)),
                                 coverage_map_new()},
                     sizeof(ProbeMap));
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

/* A target with a memory error can write anything here. */
static void add_new_modules(ProbeMap *map)
{
    uint64_t used = MIN(__atomic_load_n(&map->header->used, __ATOMIC_ACQUIRE), MAP_BYTES);
    while (map->known_bytes + sizeof(ModuleHeader) <= used) {
        ModuleHeader *at = (ModuleHeader *)((char *)map->header + map->known_bytes), module = *at;
        if (module.magic != LAYOUT_MAGIC || map->known_bytes + bytes_in_map(&module) > used)
            return;
        uint64_t *counts = (uint64_t *)(at + 1);
        g_autoptr(GPtrArray) probes =
            coverage_map_add_list(map->coverage_map, counts + module.probes, module.list_bytes);
        for (guint i = 0; i < MIN(probes->len, module.probes); i++)
            g_array_append_vals(map->slots, &(Slot){counts + i, probes->pdata[i]}, 1);
        map->known_bytes += bytes_in_map(&module);
    }
}

/* One input can pass several copies of a header's function, so their counts do not add up. */
CoverageMap *probe_map_read(ProbeMap *map)
{
    add_new_modules(map);
    for (Slot *slot = (Slot *)map->slots->data, *end = slot + map->slots->len; slot < end; slot++)
        slot->probe->inputs = MAX(slot->probe->inputs, *slot->count);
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
