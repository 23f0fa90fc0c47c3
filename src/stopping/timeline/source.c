#include "stopping/timeline/source.h"

void source_free(Source *source)
{
    if (!source)
        return;

    g_free(source->folder);
    g_ptr_array_unref(source->files);
    g_free(source->subject);
    g_free(source->fuzzer);
    g_free(source->trial);
    g_free(source->blocks_path);
    g_free(source);
}

Trial *source_new_trial(const Source *source)
{
    Trial *trial = trial_new(source->subject, source->fuzzer, source->trial);
    trial->min_time_s = source->min_time_s;
    trial->min_inputs = source->min_inputs;
    trial->planned_s = source->planned_s;
    trial->is_own = source->is_own;

    if (!source->is_own)
        trial->unit = UNIT_BLOCKS;
    else if (source->counts_edges)
        trial->unit = UNIT_EDGES;
    else
        trial->unit = UNIT_FUNCTIONS;
    return trial;
}
