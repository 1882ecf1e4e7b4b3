// Preloaded into the viewer. While a file called `full` exists, Mesa's software Vulkan driver runs out of
// large blocks of memory, as a full GPU would.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The file's length is how many more blocks are granted.
static int is_full(void) {
    struct stat file;
    return stat("full", &file) == 0 && (file.st_size == 0 || truncate("full", file.st_size - 1) != 0);
}

static int is_denied(size_t bytes, void *caller) {
    Dl_info library;
    return bytes >= 16 << 20 && dladdr(caller, &library) && strstr(library.dli_fname, "libvulkan_lvp") &&
           is_full();
}

int posix_memalign(void **block, size_t alignment, size_t bytes) {
    int (*real)(void **, size_t, size_t) = dlsym(RTLD_NEXT, "posix_memalign");
    return is_denied(bytes, __builtin_return_address(0)) ? ENOMEM : real(block, alignment, bytes);
}

void *mmap64(void *address, size_t bytes, int protection, int flags, int file, off64_t offset) {
    void *(*real)(void *, size_t, int, int, int, off64_t) = dlsym(RTLD_NEXT, "mmap64");
    if (is_denied(bytes, __builtin_return_address(0))) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    return real(address, bytes, protection, flags, file, offset);
}
