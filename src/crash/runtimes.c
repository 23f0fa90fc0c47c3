/* A frame's file decides where it has one, and its name only where it has none. So a project's own
 * strdup, core::parse or sysdeps/linux/proc.c stays the project's. */
#include "crash/runtimes.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>

/* No project may define these. */
static const char *const reserved_names[] = {"__asan*",
                                             "__hwasan*",
                                             "__msan*",
                                             "__lsan*",
                                             "__ubsan*",
                                             "__tsan*",
                                             "__sanitizer*",
                                             "__interceptor_*",
                                             "___interceptor_*",
                                             "__interception*",
                                             "__afl_*",
                                             "__vpfuzz_*",
                                             "__GI_*",
                                             "__clang_call_terminate",
                                             "__libc_start_*",
                                             "_start",
                                             "fuzzer::Fuzzer::*",
                                             "fuzzer::RunOneTest",
                                             "fuzzer::FuzzerDriver",
                                             "fuzztest::internal::*",
                                             "centipede::*",
                                             "std::__*",
                                             "__assert_fail*",
                                             NULL};

static const char *const runtime_names[] = {
    /* C */
    "__libc_*", "__assert_*", "__pthread_kill*", "__*_chk", "__chk_fail", "__fortify_fail",
    "__stack_chk_fail*", "__isoc99_*", "__isoc23_*", "__mem*_*", "__str*_*", "__v*printf_internal",
    "_IO_*", "_int_*", "__run_exit_handlers", "__restore_rt", "__clone*", "_nss_*",
    /* C++ */
    "std::*", "__gnu_cxx::*", "__cxxabiv1::*", "__cxa_*", "_Unwind_*", "abort_message",
    "demangling_terminate_handler", "_objc_terminate", "operator new*", "operator delete*",
    /* Rust */
    "core::*", "alloc::*", "<std::*", "<core::*", "<alloc::*", "_$LT$std..*", "_$LT$core..*",
    "_$LT$alloc..*", "__rust*", "__rdl_*", "rust_panic*", "rust_begin_unwind", "panic_abort::*",
    "panic_unwind::*", "libfuzzer_sys::*",
    /* Go, Swift, Fortran, Ada, D */
    "runtime.*", "swift_*", "_swift_*", "_gfortran_*", "__gnat_*", "_d_*",
    /* Fuzzers */
    "fuzzer::*", "centipede::*", "Honggfuzz*", "HonggFuzz*", "LLVMFuzzerRunDriver",
    "ExecuteFilesOnyByOne", NULL};

static const char libc_names[] =
    "abort raise gsignal exit _exit _start start_thread clone clone3 pthread_kill "
    "pthread_create pthread_join pthread_mutex_lock pthread_mutex_unlock pthread_mutex_destroy "
    "malloc calloc realloc reallocarray free cfree memalign aligned_alloc posix_memalign valloc "
    "malloc_printerr malloc_consolidate munmap_chunk unlink_chunk tcache_get sysmalloc "
    "memcpy mempcpy memmove memset memcmp memchr memrchr memmem bcmp bcopy bzero "
    "strlen strnlen strcpy strncpy stpcpy strcat strncat strcmp strncmp strcasecmp strncasecmp "
    "strchr strchrnul strrchr strstr strcasestr strspn strcspn strpbrk strtok strdup strndup "
    "strtol strtoll strtoul strtoull strtod strtoimax strtoumax atoi atol atoll "
    "wcslen wcsnlen wcscpy wcsncpy wcscat wcsncat wcsdup "
    "printf fprintf sprintf snprintf asprintf vprintf vfprintf vsprintf vsnprintf vasprintf "
    "scanf fscanf sscanf vsscanf printf_common scanf_common puts fputs fread fwrite fgets fclose "
    "read write pread pwrite recv send qsort qsort_r bsearch msort_with_tmp "
    "getaddrinfo MemcmpInterceptorCommon StrtolFixAndCheck";

static const char *const runtime_files[] = {
    /* Sanitizers and fuzzers */
    "*compiler-rt*/lib/*san/*", "*compiler-rt*/lib/fuzzer/*", "*/sanitizer_common/*",
    "*/libsanitizer/*", "*aflpp_driver.c", "*afl_driver.cpp", "*libhfuzz/*", "*/centipede/runner*",
    "*/fuzztest/internal/*", "*/Fuzzer/Fuzzer*.cpp", "*/lib[Ff]uzzer/*Fuzzer*.cpp",
    "*/libfuzzer-sys-*",
    /* C */
    "*/glibc-2.*", "*/eglibc-2.*", "*/../sysdeps/unix/*", "bionic/libc/*", "*/bionic/libc/*",
    "/usr/src/debug/glibc*", "../sysdeps/*", "../csu/*", "*/musl-1.*", "/usr/include/bits/*",
    "/usr/include/*-linux-*/bits/*", "*/lib/clang/*/include/*", "*/lib/gcc/*/include/*",
    "*/libgcc/unwind*",
    /* C++ */
    "*/include/c++/*", "*/libstdc++-v3/*", "*/libcxx/include/*", "*/libcxx/src/*",
    "*/libcxxabi/src/*", "*/libc++/*/include/*", "*/libc++/*/src/*", "*/libc++abi/*",
    /* Rust, Go, Swift, Zig, Fortran */
    "/rustc/*", "*library/std/src/*", "*library/core/src/*", "*library/alloc/src/*",
    "*library/panic_*/src/*", "*/go*/src/runtime/*.go", "*/go*/src/runtime/*.s", "runtime/*.go",
    "runtime/*.s", "*/stdlib/public/*", "*/lib/std/*.zig", "*/lib/zig/std/*", "*/libgfortran/*",
    NULL};

static const char *const runtime_modules[] = {
    "libc.so*",       "libc-2.*",       "libm.so*",       "libm-2.*",
    "libpthread.so*", "libpthread-2.*", "libdl.so*",      "ld-linux*",
    "ld-musl*",       "linux-vdso*",    "linux-gate*",    "?vdso?",
    "libgcc_s.so*",   "libunwind.so*",  "libstdc++.so*",  "libc++.*",
    "libc++abi.*",    "libasan.so*",    "libubsan.so*",   "liblsan.so*",
    "libtsan.so*",    "libhwasan.so*",  "libclang_rt.*",  "libsystem_*.dylib",
    "libstd-*.so",    "libswift*",      "libobjc.*",      "libgfortran.so*",
    "libgnat*",       "libgo.so*",      "libgphobos.so*", "libphobos2*",
    "libdruntime*",   "libpython3*",    "libjvm.so",      NULL};

/* Debian's debug symbols for glibc name files relative to its root. */
static const char glibc_folders[] =
    "assert csu debug dlfcn elf io libio malloc misc nptl nss posix resolv signal "
    "stdio-common stdlib string sysdeps wcsmbs";

static bool has_runtime_name(const Frame *frame)
{
    return text_matches_any(frame->function, runtime_names) ||
           text_is_one_of(frame->function, libc_names);
}

static bool is_in_glibc(const Frame *frame)
{
    const char *file = frame->file;
    while (g_str_has_prefix(file, "./"))
        file += strlen("./");

    g_autofree char *folder = g_strndup(file, strcspn(file, "/"));
    if (!text_is_one_of(folder, glibc_folders))
        return false;

    /* A project can have a string/ or a debug/ too, but seldom "." or ".." inside a path. */
    return strstr(file, "/./") || strstr(file, "/../sysdeps/") || has_runtime_name(frame) ||
           g_str_has_prefix(frame->function, "__");
}

/* Runtimes without debug information leave only the name of an object or of its source. */
static bool is_uninformative(const char *file)
{
    static const char *const sources[] = {"Fuzzer*.cpp", "*san_*.cpp", "_*san_rtl_", NULL};

    return !*file || g_str_has_suffix(file, ".o") || g_str_has_prefix(file, "??") || *file == '<' ||
           g_str_has_suffix(file, ".rcgu") || strstr(file, "-cgu.") ||
           text_matches_any(path_name(file), sources);
}

/* ClusterFuzz's symbolizer puts a module's name where it knows no function. The name has lost what
 * followed its first dot. */
static bool is_named_after_runtime(const Frame *frame)
{
    return !*frame->file && !*frame->module &&
           text_is_one_of(frame->function,
                          "libc libm libpthread libgcc_s libstdc++ libc++ libc++abi linux-gate "
                          "linux-vdso [vdso] ld-linux-x86-64");
}

bool frame_is_runtime(const Frame *frame)
{
    if (text_matches_any(frame->function, reserved_names))
        return true;
    if (text_matches_any(path_name(frame->module), runtime_modules) ||
        is_named_after_runtime(frame))
        return true;
    if (text_matches_any(frame->file, runtime_files) || is_in_glibc(frame))
        return true;

    return is_uninformative(frame->file) && has_runtime_name(frame);
}

bool frame_is_sanitizer_exit(const Frame *frame)
{
    static const char *const names[] = {"__sanitizer::Die",     "__sanitizer::Abort",
                                        "__ubsan_handle_*",     "__ubsan::ScopedReport::*",
                                        "__tsan::OutputReport", NULL};
    return text_matches_any(frame->function, names);
}

bool frame_is_reporting(const Frame *frame)
{
    static const char *const names[] = {
        /* GLib */
        "g_log", "g_logv", "g_log_structured*", "g_log_default_handler", "g_log_writer_*",
        "_g_log_*", "g_assertion_message*", "g_return_if_fail_warning", "g_warn_message",
        "g_assert_warning", "g_abort",
        /* Abseil, glog and protobuf */
        "absl::*log_internal::*", "absl::*raw_logging_internal::*",
        "absl::*internal_statusor::Throw*", "absl::*base_internal::Throw*",
        "absl::*internal_statusor::Helper::*", "google::LogMessage*",
        "google::protobuf::internal::Log*",
        /* GoogleTest */
        "testing::internal::AssertHelper::*", "testing::UnitTest::AddTestPartResult",
        "testing::internal::GTestLog::*", "*::OnTestPartResult",
        /* Swift, whose names are cut at their first dot */
        "Swift",
        /* Chromium, V8 and WebKit */
        "logging::*LogMessage*", "logging::*Error::*", "base::debug::BreakDebugger*",
        "*ImmediateCrash", "V8_Fatal", "V8_Dcheck", "v8::base::OS::Abort", "WTFCrash*", NULL};
    return text_matches_any(frame->function, names);
}

bool frame_tells_of_corruption(const Frame *frame)
{
    static const char *const names[] = {"*__fortify_fail*", "*__chk_fail", "*__stack_chk_fail*",
                                        "malloc_printerr", NULL};
    return text_matches_any(frame->function, names);
}
