/* The memory layout that the runtime inside a target and vpfuzz outside it agree on. It is a
 * released format, which programs that are already built depend on. Needs only libc. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Environment variables that the runtime and the plug-in read. */
#define ENV_MAP "VPFUZZ_MAP"
#define ENV_REPLAY_INPUT "VPFUZZ_REPLAY_INPUT"
#define ENV_REPLAY_LOG "VPFUZZ_REPLAY_LOG"
/* When set, the plug-in cuts turns short but refuses no entry. */
#define ENV_CONTROL "VPFUZZ_CONTROL"
/* When set, it leaves most of the time to turns that it does not steer. */
#define ENV_SHARED "VPFUZZ_SHARED_TIME"

#define MODULE_SECTION "vpfuzz_modules"
#define RUNTIME_SECTION "vpfuzz_runtime"
#define LAYOUT_MAGIC UINT64_C(0x31307a7a75667076) /* "vpfuzz01" */

/* The coverage map is a sparse file of this name. Beside it, MAP_NAME.<instance> is the RankTable
 * of an AFL++ instance. */
#define MAP_NAME "map"
#define RANKED_ENTRIES ((size_t)4 << 20)
#define MAP_BYTES ((size_t)512 << 20)

/* One compiled file. In MODULE_SECTION, its list of probes and its graph follow. In the map, a
 * count for each probe and the list follow. Each part is padded to 8 bytes. */
typedef struct {
    uint64_t magic, hash;
    uint32_t probes, list_bytes, graph_bytes, unused;
} ModuleHeader;

/* The start of the coverage map. The modules follow, one after another. */
typedef struct {
    uint64_t magic;
    uint64_t used; /* bytes, this header included */
    uint64_t inputs;
} MapHeader;

/* A turn is the time that AFL++ spends on one queue entry, and the plug-in counts them. A far turn
 * went to an entry that the schedule would have refused. */
typedef struct {
    uint64_t steered, far;
} Turns;

typedef struct {
    /* By queue id: from 1 for the nearest entries up to 255, or 0 while nothing steers. */
    uint8_t ranks[RANKED_ENTRIES];
    Turns turns;
} RankTable;

static inline uint64_t padded(uint64_t bytes)
{
    return (bytes + 7) / 8 * 8;
}

static inline uint64_t bytes_in_map(const ModuleHeader *module)
{
    return sizeof *module + module->probes * sizeof(uint64_t) + padded(module->list_bytes);
}
