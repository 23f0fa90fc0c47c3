/* Linked into targets; needs only libc. A probe sets a byte. After each input the bytes are added
 * to counts in a file that vpfuzz maps too. Without VPFUZZ_MAP all this does nothing. */
#include "runtime/layout.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_MAPPING_BYTES 65536

/* Lies in the compiled file's own data, zeroed; its flags follow. */
typedef struct Module {
    struct Module *next;
    uint64_t *counts;
    uint64_t words; /* of flags */
    uint64_t flags[];
} Module;

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler's and sanitizers' own names */
void __vpfuzz_register(Module *module, const ModuleHeader *header, void *library);
void __vpfuzz_input_done(void);
void __asan_on_error(void);
int __cxa_atexit(void (*handler)(void *), void *argument, void *library);
/* NOLINTEND(bugprone-reserved-identifier) */

__attribute__((section(RUNTIME_SECTION))) static const volatile uint64_t magic = LAYOUT_MAGIC;
static MapHeader *map;
static uint64_t mapped_bytes;
static Module *modules;

/* Processes that share the map can lose a count in a race, but never a first one. */
void __vpfuzz_input_done(void)
{
    int any = 0;
    for (Module *module = modules; module; module = module->next)
        for (uint64_t i = 0; i < module->words; i++) {
            if (!module->flags[i])
                continue;
            const uint8_t *bytes = (uint8_t *)&module->flags[i];
            for (uint64_t j = 0; j < 8; j++)
                if (bytes[j])
                    module->counts[8 * i + j]++;
            module->flags[i] = 0;
            any = 1;
        }
    if (any)
        __atomic_fetch_add(&map->inputs, 1, __ATOMIC_RELAXED);
}

void __asan_on_error(void)
{
    __vpfuzz_input_done();
}

/* At exit, and when its library is unloaded. */
static void forget(void *module)
{
    __vpfuzz_input_done();
    for (Module **link = &modules; *link; link = &(*link)->next)
        if (*link == module) {
            *link = (*link)->next;
            return;
        }
}

/* A fuzzer can limit the address space, so only what is needed is mapped. Earlier mappings stay,
 * since modules point into them. */
static bool map_at_least(int file, uint64_t bytes)
{
    if (bytes <= mapped_bytes)
        return true;

    uint64_t size = FIRST_MAPPING_BYTES;
    while (size < bytes && size < MAP_BYTES)
        size *= 2;
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED)
        return false;

    map = mapping;
    mapped_bytes = size;
    return true;
}

/* Every process registers its files in the same order, so the search starts after the last find. */
static ModuleHeader *place_in_map(const ModuleHeader *header)
{
    static uint64_t after_last = sizeof(MapHeader);
    const uint64_t starts[] = {after_last, sizeof(MapHeader)};
    for (size_t i = 0; i < 2; i++)
        for (uint64_t at = starts[i]; at < map->used;) {
            ModuleHeader *known = (ModuleHeader *)((char *)map + at);
            after_last = at += bytes_in_map(known);
            if (known->hash == header->hash)
                return known;
        }
    if (map->used + bytes_in_map(header) > MAP_BYTES)
        return NULL;
    ModuleHeader *added = (ModuleHeader *)((char *)map + map->used);
    *added = *header;
    memcpy((uint64_t *)(added + 1) + header->probes, header + 1, header->list_bytes);
    __atomic_store_n(&map->used, after_last = map->used + bytes_in_map(header), __ATOMIC_RELEASE);
    return added;
}

void __vpfuzz_register(Module *module, const ModuleHeader *header, void *library)
{
    const char *path = getenv(ENV_MAP);
    int file = path && header->magic == magic ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;

    flock(file, LOCK_EX);
    bool is_mapped = map_at_least(file, sizeof *map) && map->magic == magic &&
                     map_at_least(file, map->used + bytes_in_map(header));
    ModuleHeader *place = is_mapped ? place_in_map(header) : NULL;
    /* The mapping would keep the lock after close. */
    flock(file, LOCK_UN);
    close(file);
    if (!place)
        return;
    module->next = modules;
    module->counts = (uint64_t *)(place + 1);
    module->words = padded(header->probes) / 8;
    modules = module;
    __cxa_atexit(forget, module, library);
}

static void reopen(int number, const char *path, int flags)
{
    int file = open(path, flags, 0600);
    dup2(file, number);
    close(file);
}

static void send_number(int number)
{
    if (write(STDOUT_FILENO, &number, sizeof number) != sizeof number)
        _exit(0);
}

/* Replaying forks here for each input, since starting a sanitizer costs ten times as much. The
 * answers are 0 when ready, then for each request the child's id and its wait status. */
__attribute__((constructor)) static void serve_replays(void)
{
    const char *input = getenv(ENV_REPLAY_INPUT), *log = getenv(ENV_REPLAY_LOG);
    if (!input || !log)
        return;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    send_number(0);
    for (char request; read(STDIN_FILENO, &request, 1) == 1;) {
        int status = 0, child = fork();
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            reopen(STDIN_FILENO, input, O_RDONLY);
            reopen(STDOUT_FILENO, "/dev/null", O_WRONLY);
            reopen(STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC);
            unsetenv(ENV_REPLAY_INPUT);
            return;
        }
        send_number(child);
        waitpid(child, &status, 0);
        send_number(status);
    }
    _exit(0);
}
