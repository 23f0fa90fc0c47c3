#include "fuzz/binary/registers.h"

#ifdef __x86_64__

#include <sys/ptrace.h>
#include <sys/user.h>

bool registers_are_known(void)
{
    return true;
}

Registers registers_read(GPid thread)
{
    struct user_regs_struct all = {0};
    ptrace(PTRACE_GETREGS, thread, NULL, &all);
    return (Registers){.pc = all.rip, .sp = all.rsp, .arguments = {all.rdi, all.rsi}};
}

void registers_write(GPid thread, Registers registers)
{
    struct user_regs_struct all = {0};
    ptrace(PTRACE_GETREGS, thread, NULL, &all);

    all.rip = registers.pc;
    all.rsp = registers.sp;
    all.rdi = registers.arguments[0];
    all.rsi = registers.arguments[1];
    ptrace(PTRACE_SETREGS, thread, NULL, &all);
}

#else

bool registers_are_known(void)
{
    return false;
}

Registers registers_read(GPid thread G_GNUC_UNUSED)
{
    return (Registers){0};
}

void registers_write(GPid thread G_GNUC_UNUSED, Registers registers G_GNUC_UNUSED)
{
}

#endif
