// A Vulkan driver that passes all on to Mesa's software one, but for the function $RESET_CALL.
// Once the file $RESET_FILE exists, that reports a lost device, and no more work finishes, as after a reset.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VK_ERROR_DEVICE_LOST (-4)

typedef void *(*Lookup)(void *owner, const char *name);
// Each function that is replaced takes at most four integers or pointers.
typedef int (*Call)(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static Lookup real_device_lookup;
static Call real_call;
static int (*real_progress)(void *device, uint64_t semaphore, uint64_t *value);

static void *from_mesa(const char *name) { return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name); }

static int is_reset(void) { return access(getenv("RESET_FILE"), F_OK) == 0; }

static int failing_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
    return is_reset() ? VK_ERROR_DEVICE_LOST : real_call(a, b, c, d);
}

// wgpu never waits for work that it finds finished.
static int stalling_progress(void *device, uint64_t semaphore, uint64_t *value) {
    static uint64_t reached;
    int result = real_progress(device, semaphore, value);
    if (!is_reset()) reached = *value;
    *value = reached;
    return result;
}

static void *device_lookup(void *device, const char *name) {
    void *found = real_device_lookup(device, name);
    if (found && strcmp(name, "vkGetDeviceProcAddr") == 0) return device_lookup;
    if (found && strcmp(name, "vkGetSemaphoreCounterValue") == 0) {
        real_progress = found;
        return stalling_progress;
    }
    if (found && strcmp(name, getenv("RESET_CALL")) == 0) {
        real_call = found;
        return failing_call;
    }
    return found;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    void *found = ((Lookup)from_mesa("vk_icdGetInstanceProcAddr"))(instance, name);
    if (!found || strcmp(name, "vkGetDeviceProcAddr") != 0) return found;
    real_device_lookup = found;
    return device_lookup;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    if (*version > 3) *version = 3;  // later ones need more entry points
    return ((int (*)(uint32_t *))from_mesa("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
