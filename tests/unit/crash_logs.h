/* The parts of sanitizers' reports, from which tests put one together. */
#pragma once

#include "crash/testcase.h"

#define ERROR(kind) "==1==ERROR: AddressSanitizer: " kind " on address 0x5020\n"
#define READ(kind) ERROR(kind) "READ of size 4 at 0x5020 thread T0\n"
#define OVERREAD READ("heap-buffer-overflow")
#define OVERWRITE ERROR("heap-buffer-overflow") "WRITE of size 4 at 0x5020 thread T0\n"
#define SEGV_BY(access, address)                                                                   \
    "==1==ERROR: AddressSanitizer: SEGV on unknown address " address "\n"                          \
    "==1==The signal is caused by a " access " memory access.\n"
#define SEGV(address) SEGV_BY("READ", address)
#define LEAK                                                                                       \
    "==1==ERROR: LeakSanitizer: detected memory leaks\n\nDirect leak of 4 byte(s) in 1 object(s) " \
    "allocated from:\n"
#define ABORT "==1== ERROR: libFuzzer: deadly signal\n"
#define TOP(frame) "    #0 0x1 in " frame "\n"
#define TWO(top, caller) TOP(top) "    #1 0x2 in " caller "\n"
#define THREE(top, caller, third) TWO(top, caller) "    #2 0x3 in " third "\n"
#define FOUR(top, caller, third, fourth) THREE(top, caller, third) "    #3 0x4 in " fourth "\n"
#define WILD_JUMP(offset)                                                                          \
    SEGV("0x561a68595be2")                                                                         \
    "==1==Hint: PC is at a non-executable region. Maybe a wild jump?\n    #0 0x1  (/t+" offset     \
    ")\n    #1 0x2 in g /a.c:8\n    #2 0x3 in h /a.c:9\n"
#define FREED_BY(frame)                                                                            \
    READ("heap-use-after-free")                                                                    \
    TOP("memcmp (/t+0x1)") "\nfreed by thread T0 here:\n" TWO("free (/t+0x2)", frame)

static inline Testcase *testcase_of(const char *report)
{
    g_autoptr(Crash) crash = crash_of_text(report);
    return testcase_of_crash(crash, DEFAULT_BUG_RULE);
}
