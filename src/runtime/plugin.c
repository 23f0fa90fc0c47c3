/* The AFL++ plug-in; needs only libc. vpfuzz ranks the queue by distance, and this makes AFL++ pass
 * over far entries most of the time. AFL++'s own mutations run as ever. */
#include "runtime/layout.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Refusing every entry would make AFL++ spin. */
#define MAX_REFUSALS 50000
/* One turn of AFL++ on a slow entry can last minutes, so turns are cut short while steering. */
#define NEAR_RANK 16
#define NEAR_TURN_S 4.0
#define FAR_TURN_S 0.5

typedef struct {
    const volatile MapHeader *map;
    const volatile uint8_t *ranks;
    uint64_t inputs_at_draw;
    char ranks_path[4096]; /* known from the first turn on; the file can come later */
    unsigned long entry;   /* whose turn it is */
    double turn_start_s;
    unsigned limit, refusals;
    unsigned short random[3];
} Steering;

void *afl_custom_init(void *afl, unsigned seed);
uint8_t afl_custom_queue_get(void *data, const char *path);
size_t afl_custom_post_process(void *data, uint8_t *input, size_t size, uint8_t **output);
void afl_custom_deinit(void *data);

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *map_file(const char *path, size_t bytes)
{
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    void *mapped = mmap(NULL, bytes, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

static unsigned entry_rank(Steering *s)
{
    if (!s->ranks && *s->ranks_path)
        s->ranks = map_file(s->ranks_path, RANK_BYTES);
    return s->ranks && s->entry < RANK_BYTES ? s->ranks[s->entry] : 0;
}

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    Steering *steering = malloc(sizeof *steering);
    if (steering)
        *steering = (Steering){map_file(getenv(ENV_MAP), sizeof(MapHeader)),
                               .random = {1, seed, seed >> 16}};
    return steering;
}

/* The path is <instance>/queue/id:..., and each instance has a table named after it. */
static void find_ranks(Steering *steering, const char *path, const char *queue)
{
    const char *instance = queue;
    while (instance > path && instance[-1] != '/')
        instance--;
    snprintf(steering->ranks_path, sizeof steering->ranks_path, "%s.%.*s", getenv(ENV_MAP),
             (int)(queue - instance), instance);
}

/* AFL++ skips entries too, most of all those it has fuzzed before. So a limit holds until an entry
 * within it has really run. Half of the limits admit only the nearest 6%, and any rank has a
 * chance. */
uint8_t afl_custom_queue_get(void *data, const char *path)
{
    Steering *s = data;
    const char *queue = strstr(path, "/queue/id");
    if (!queue || !s->map)
        return 1;
    if (!s->ranks)
        find_ranks(s, path, queue);
    if (s->map->inputs != s->inputs_at_draw) {
        double draw = erand48(s->random);
        s->limit = 1 + (unsigned)(draw * draw * draw * draw * UINT8_MAX);
        s->inputs_at_draw = s->map->inputs;
        s->refusals = 0;
    }
    s->entry = strtoul(queue + strlen("/queue/id:"), NULL, 10);
    s->turn_start_s = now_s();
    return entry_rank(s) <= s->limit || s->refusals++ > MAX_REFUSALS;
}

/* A size of 0 makes AFL++ drop a mutant without running it. */
size_t afl_custom_post_process(void *data, uint8_t *input, size_t size, uint8_t **output)
{
    Steering *s = data;
    unsigned rank = entry_rank(s);
    *output = input;
    return rank && now_s() - s->turn_start_s > (rank <= NEAR_RANK ? NEAR_TURN_S : FAR_TURN_S)
               ? 0
               : size;
}

void afl_custom_deinit(void *data)
{
    free(data);
}
