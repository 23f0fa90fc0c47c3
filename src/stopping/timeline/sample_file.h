/* Writes and reads the coverage.jsonl of vpfuzz. It has a line for each sample, either with all
 * counts or with those that changed. */
#pragma once

#include "base/error.h"

/* A sample, with the count of each function in the order of blocks.json. */
typedef struct {
    double time_s, inputs, cpu_s, edges; /* the last three are NaN when unknown */
    GArray *counts;                      /* guint64 */
} Sample;

Sample *sample_new(void);
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

/* Appends a FuzzTastic report. */
void sample_put_whole(GString *out, const Sample *sample);
/* Appends a line with the counts that have at least doubled since `written`, and updates that. */
void sample_put_changes(GString *out, const Sample *sample, Sample *written);

typedef bool (*SampleVisitor)(const Sample *sample, void *data, GError **error);

/* Reads `files` in order into `sample`, and calls `visit`, unless NULL, at each later time. Lines
 * that are cut off are passed over. */
bool sample_files_read(const GPtrArray *files, size_t blocks, Sample *sample, SampleVisitor visit,
                       void *data, GError **error);
/* Makes the file end with a whole line. */
void sample_file_mend_end(const char *path);
