/* Preloaded into a target that has AFL++'s driver and MemorySanitizer. Outside afl-fuzz the driver
 * reads its input by a raw system call, so that every byte would count as uninitialized. */
#include <dlfcn.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_ARGUMENTS 6

long syscall(long number, ...)
{
    long arguments[MAX_ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);

    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long result = real(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                       arguments[5]);
    if (number != SYS_read || result <= 0)
        return result;

    void (*unpoison)(long, size_t) = (void (*)(long, size_t))dlsym(RTLD_DEFAULT, "__msan_unpoison");
    if (unpoison)
        unpoison(arguments[1], (size_t)result);
    return result;
}
