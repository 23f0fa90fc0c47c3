#include "fuzz/binary/unwind.h"

#include "fuzz/binary/registers.h"

#include <elfutils/libdwfl.h>
#include <signal.h>
#include <sys/ptrace.h>

#define MAX_FRAMES 256

typedef struct {
    Dwfl *session;
    GString *log;
    unsigned frames;
} Unwinding;

bool unwind_wild_call(GPid thread)
{
    siginfo_t fault = {0};
    ptrace(PTRACE_GETSIGINFO, thread, NULL, &fault);
    Registers registers = registers_read(thread);
    if (!registers_are_known() || fault.si_signo != SIGSEGV ||
        (guint64)fault.si_addr != registers.pc)
        return false;

    guint64 return_address = ptrace(PTRACE_PEEKDATA, thread, registers.sp, NULL);
    registers.pc = return_address - 1;
    registers.sp += sizeof return_address;
    registers_write(thread, registers);
    return true;
}

static int add_frame(Dwfl_Frame *frame, void *data)
{
    Unwinding *unwinding = data;
    Dwarf_Addr address;
    bool is_exact;
    if (!dwfl_frame_pc(frame, &address, &is_exact))
        return DWARF_CB_ABORT;

    /* A return address lies behind its call. */
    if (!is_exact)
        address--;
    g_string_append_printf(unwinding->log, "    #%u 0x%lx  ", unwinding->frames, address);
    unwinding->frames++;

    Dwfl_Module *module = dwfl_addrmodule(unwinding->session, address);
    Dwarf_Addr bias = 0;
    if (module && dwfl_module_getelf(module, &bias))
        g_string_append_printf(unwinding->log, "(%s+0x%lx)\n",
                               dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
                               address - bias);
    else
        g_string_append(unwinding->log, "(<unknown module>)\n");

    return unwinding->frames < MAX_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static bool attach(Dwfl *session, GPid process)
{
    if (dwfl_linux_proc_report(session, process) != 0)
        return false;
    if (dwfl_report_end(session, NULL, NULL) != 0)
        return false;
    return dwfl_linux_proc_attach(session, process, true) == 0;
}

void unwind_thread(GPid process, GPid thread, GString *log)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = dwfl_build_id_find_debuginfo};
    Unwinding unwinding = {.session = dwfl_begin(&callbacks), .log = log};

    if (attach(unwinding.session, process))
        dwfl_getthread_frames(unwinding.session, thread, add_frame, &unwinding);
    dwfl_end(unwinding.session);
}
