/* The AFL++ plug-in; needs only libc. vpfuzz ranks the queue by distance, and this makes AFL++ pass
 * over far entries most of the time. AFL++'s own mutations run as ever. */
#include "runtime/layout.h"

#include <fcntl.h>
#include <stdbool.h>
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
    volatile RankTable *table; /* NULL until vpfuzz has written it */
    bool is_control;
    unsigned short random[3];

    unsigned limit, refusals;
    uint64_t inputs_at_draw;

    /* Of the entry that was offered last. A rank of 0 leaves its turn alone. */
    unsigned rank;
    bool was_accepted;
    double turn_start_s;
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
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;

    void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    Steering *steering = malloc(sizeof *steering);
    if (steering)
        *steering = (Steering){.map = map_file(getenv(ENV_MAP), sizeof(MapHeader)),
                               .is_control = getenv(ENV_CONTROL) != NULL,
                               .random = {1, seed, seed >> 16}};
    return steering;
}

/* The path is <instance>/queue/id:..., and each instance has a table named after it. */
static RankTable *find_table(const char *path, const char *queue)
{
    const char *instance = queue;
    while (instance > path && instance[-1] != '/')
        instance--;

    char table_path[4096];
    snprintf(table_path, sizeof table_path, "%s.%.*s", getenv(ENV_MAP), (int)(queue - instance),
             instance);
    return map_file(table_path, sizeof(RankTable));
}

static unsigned entry_rank(Steering *s, const char *path, const char *queue)
{
    /* Every entry is within the limit, and its turn is as long as that of an entry at the limit. */
    if (s->is_control)
        return s->limit;

    if (!s->table)
        s->table = find_table(path, queue);
    unsigned long id = strtoul(queue + strlen("/queue/id:"), NULL, 10);
    return s->table && id < RANKED_ENTRIES ? s->table->ranks[id] : 0;
}

static void count_turn(Steering *s)
{
    if (!s->table || !s->was_accepted || !s->rank)
        return;

    s->table->turns.steered++;
    if (s->rank > s->limit)
        s->table->turns.far++;
}

/* Half of the limits admit only the nearest 6%, and any rank has a chance. */
static void draw_limit(Steering *s)
{
    double draw = erand48(s->random);
    s->limit = 1 + (unsigned)(draw * draw * draw * draw * UINT8_MAX);
    s->inputs_at_draw = s->map->inputs;
    s->refusals = 0;
}

uint8_t afl_custom_queue_get(void *data, const char *path)
{
    Steering *s = data;
    const char *queue = strstr(path, "/queue/id");
    if (!queue || !s->map)
        return 1;

    /* AFL++ skips entries too, most of all those it has fuzzed before. So a limit holds until an
     * entry has really run. */
    if (s->map->inputs != s->inputs_at_draw) {
        count_turn(s);
        draw_limit(s);
    }

    s->rank = entry_rank(s, path, queue);
    s->was_accepted = s->rank <= s->limit || s->refusals++ > MAX_REFUSALS;
    s->turn_start_s = now_s();
    return s->was_accepted;
}

/* A size of 0 makes AFL++ drop a mutant without running it. */
size_t afl_custom_post_process(void *data, uint8_t *input, size_t size, uint8_t **output)
{
    const Steering *s = data;
    *output = input;
    if (!s->rank)
        return size;

    double turn_s = s->rank <= NEAR_RANK ? NEAR_TURN_S : FAR_TURN_S;
    return now_s() - s->turn_start_s > turn_s ? 0 : size;
}

void afl_custom_deinit(void *data)
{
    free(data);
}
