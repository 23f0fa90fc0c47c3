#include "fuzz/steer/totals.h"

size_t places_count_distances(const Distances *distances)
{
    size_t pairs = 0;

    for (guint i = 0; i < distances->by_place->len; i++) {
        const GArray *of_place = distances->by_place->pdata[i];
        pairs += of_place->len;
    }
    return pairs;
}

size_t places_count_missing_probes(const CoverageMap *needed, const CoverageMap *present)
{
    size_t missing = 0;

    for (guint i = 0; i < needed->probes->len; i++) {
        const Probe *probe = needed->probes->pdata[i];
        if (!coverage_map_find(present, probe->file, probe->function, probe->block))
            missing++;
    }
    return missing;
}
