#include "ir/binary.h"

#include "runtime/layout.h"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <string.h>

/* NULL when the file is no program, or lacks the section. */
static GBytes *read_section(const char *path, const char *name)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    if (size < 4 || memcmp(g_mapped_file_get_contents(file), "\177ELF", 4) != 0)
        return NULL;
    char *message = NULL;
    GBytes *content = NULL;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(g_mapped_file_get_contents(file), size, path, false);
    LLVMBinaryRef binary = LLVMCreateBinary(buffer, NULL, &message);
    LLVMSectionIteratorRef at = binary ? LLVMObjectFileCopySectionIterator(binary) : NULL;
    for (; at && !content && !LLVMObjectFileIsSectionIteratorAtEnd(binary, at);
         LLVMMoveToNextSection(at))
        if (g_strcmp0(LLVMGetSectionName(at), name) == 0)
            content = g_bytes_new(LLVMGetSectionContents(at), LLVMGetSectionSize(at));
    LLVMDisposeSectionIterator(at);
    LLVMDisposeBinary(binary);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(buffer);
    return content;
}

bool binary_has_runtime(const char *path)
{
    g_autoptr(GBytes) marker = read_section(path, RUNTIME_SECTION);
    return marker != NULL;
}

bool binary_read(const char *path, Census *census, FlowGraph **graph, GError **error)
{
    g_autoptr(GBytes) section = read_section(path, MODULE_SECTION);
    if (!section)
        return fail(error, "%s: %s", path,
                    g_file_test(path, G_FILE_TEST_EXISTS)
                        ? "has no probes; build it with CC=\"vpfuzz cc COMPILER\""
                        : "No such file or directory");
    size_t size;
    const char *start = g_bytes_get_data(section, &size);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    for (size_t at = 0; at + sizeof(ModuleHeader) <= size;) {
        const ModuleHeader *header = (const ModuleHeader *)(start + at);
        at += sizeof *header + padded(header->list_bytes) + padded(header->graph_bytes);
        if (header->magic != LAYOUT_MAGIC || at > size)
            return fail(
                error,
                "%s: its probes are damaged, or of another version of vpfuzz; build it again",
                path);
        g_ptr_array_unref(census_add_list(census, header + 1, header->list_bytes));
        const char *part = start + at - padded(header->graph_bytes);
        g_ptr_array_add(parts, g_variant_ref_sink(g_variant_new_from_data(
                                   G_VARIANT_TYPE(GRAPH_VARIANT), part, header->graph_bytes, false,
                                   NULL, NULL)));
    }
    return !graph || (*graph = flow_graph_link(parts)) ||
           fail(error, "%s: its control-flow graph is damaged; build it again", path);
}
